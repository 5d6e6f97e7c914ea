import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { until } from "../../../testing/chat";
import { createSandbox, type Sandbox } from "../../../testing/sandbox";
import { answerOf, ordinaryTurns, seedSessions, sessionUrl } from "../../../testing/seeded-session";
import type { BenchOptions } from "../lib/figures";
import { opencode } from "../race/entrants";

/** An agent's web UI, running, with sessions whose last answer starts "Answer TURNS." */
export interface WebUi {
  box: Sandbox;
  firstPage: string;
  newChat: string;
  composer: string;
  /** An expression that is true once the page shows `window.wanted`. */
  showsWanted: string;
  sessions: { turns: number; address: string; link?: string }[];
  close(): Promise<void>;
}

export async function startXal(): Promise<WebUi> {
  const box = await createSandbox({ keepRequests: false });
  const sizes = [1000, 10_000];
  const ids = await seedSessions(box, ...sizes.map(ordinaryTurns));
  const unsigned = (url: string): string => url.split("#")[0] ?? "";
  const sessions: WebUi["sessions"] = [];
  for (const [index, id] of ids.entries())
    sessions.push({ turns: sizes[index] ?? 0, address: unsigned(await sessionUrl(box, id)), link: `a[href$="${id}"]` });
  const firstPage = await box.pageUrl();
  return {
    ...{ box, firstPage, sessions, newChat: unsigned(firstPage), composer: "#composer", close: box.close },
    showsWanted: `((list) => list && list.textContent.includes(window.wanted) &&
      list.scrollHeight - list.scrollTop - list.clientHeight < 2)(document.querySelector("[aria-label=Transcript]"))`,
  };
}

/** Repeats the one turn of an exported session. Its ids sort by time, so each copy's begin with its number. */
function repeatTurn(exported: string, turns: number): object {
  const { info, messages } = JSON.parse(exported);
  const turn = JSON.stringify(messages);
  const copies = Array.from({ length: turns }, (_, index) =>
    turn
      .replace(/"(msg|prt)_/g, `$&${String(index).padStart(6, "0")}`)
      .replace(/(?<="(?:created|completed)":)\d+/g, (time) => String(Number(time) - 10_000 * (turns - index)))
      .replace("Answer 1.", `Answer ${index + 1}.`),
  );
  return JSON.parse(
    JSON.stringify({ info, messages: copies.flatMap((copy) => JSON.parse(copy)) }).replaceAll(info.id, `${info.id}x`),
  );
}

export async function startOpencode(options: BenchOptions): Promise<WebUi> {
  const box = await createSandbox({ git: true, connected: false, trusted: false, keepRequests: false });
  const env = { ...box.env, PWD: box.cwd, ...(await opencode.configure(box)) } as unknown as NodeJS.ProcessEnv;
  const [program = ""] = opencode.command(options);
  const start = (...args: string[]) => spawn(program, args, { cwd: box.cwd, env, stdio: ["ignore", "pipe", "ignore"] });
  async function run(...args: string[]): Promise<string> {
    const child = start(...args);
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, "exit")]);
    assert.equal(code, 0, `opencode ${args[0]} failed`);
    return output;
  }

  const turns = 1000;
  box.model.script("A title", opencode.shell("yes ok | head -40"), answerOf(1));
  const [firstEvent = ""] = (await run(...opencode.headless, "Question")).split("\n");
  const id = JSON.parse(firstEvent).sessionID;
  await run("import", box.write(join(box.root, "session.json"), repeatTurn(await run("export", id), turns)));

  const server = start("serve", "--hostname", "127.0.0.1");
  let printed = "";
  server.stdout.on("data", (chunk) => (printed += chunk));
  const url = await until(() => /http:\S+(?=\n)/.exec(printed)?.[0]);
  const newChat = `${url}/${Buffer.from(box.cwd).toString("base64url")}/session`;
  return {
    ...{ box, newChat, firstPage: newChat, composer: "[data-component=prompt-input]" },
    showsWanted: "document.body?.textContent.includes(window.wanted)",
    sessions: [{ turns, address: `${newChat}/${id}x` }],
    async close() {
      if (server.kill()) await once(server, "exit");
      await box.close();
    },
  };
}
