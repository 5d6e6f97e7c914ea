import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { chromium, type Page } from "@playwright/test";
import type { ReviewRoutes, UndoRoutes } from "../../lib/routes";
import type { Connection } from "../../server/cli/transport";
import { openDatabase } from "../../server/sessions/database";
import { createStore } from "../../server/sessions/store";
import { launchOptions } from "../../testing/browser.mjs";
import { CHECKOUT, createSandbox, type Sandbox, type SandboxOptions } from "../../testing/sandbox";
import { call } from "../../testing/scripted-model";
import { ordinaryTurns, seedSessions, sessionUrl } from "../../testing/seeded-session";
import type { BenchOptions } from "./lib/figures";
import { timedWithStalls } from "./lib/stalls";

type Figures = Record<string, Record<string, number>>;

interface Stage {
  box: Sandbox;
  page: Page;
  /** Times `work`, and notes the longest that another client's request waited meanwhile. */
  time(label: string, work: () => Promise<unknown>): Promise<void>;
}

async function succeed(box: Sandbox, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await box.xal(args);
  assert.equal(code, 0, stderr);
  return stdout;
}

async function type(page: Page, text: string): Promise<void> {
  const composer = page.getByRole("textbox", { name: "Message" }).or(page.getByRole("combobox", { name: "Message" }));
  await composer.fill(text);
  await composer.press("Enter");
}

const firstMessageOf = (stream: Connection["stream"], path: string): Promise<unknown> =>
  new Promise((resolve, reject) => stream(path, resolve).catch(reject));

async function manySessions({ box, page, time }: Stage): Promise<void> {
  const [first = ""] = await seedSessions(box, []);
  const db = openDatabase(join(box.home, "xal.db"), join(CHECKOUT, "dist", "migrations"));
  const store = createStore(db);
  const model = store.get(first);
  assert.ok(model);
  db.transaction(() => {
    for (let count = 0; count < 10_000; count++) {
      const id = randomUUID();
      store.insert({ ...model, id, title: `Task ${count}`, updatedAt: model.updatedAt - count });
      const log = store.logOf(id);
      for (const event of ordinaryTurns(5)) log.append(event);
      log.append({ type: "user_message", clientId: "last", text: `Look into ticket-${count}-x` });
    }
  })();
  db.close();

  const { api } = await box.server();
  const url = await box.pageUrl();
  await page.goto(url);
  await time("10,000 sessions: API, newest 200", () => api.call("GET /sessions", { query: {} }));
  await time("  CLI, list all", () => succeed(box, "sessions"));
  for (const [label, q] of [
    ["a rare word", "ticket-7777-"],
    ["a word in all", "tests"],
    ["two letters", "zq"],
  ] as const) {
    await time(`  API, search for ${label}`, () => api.call("GET /sessions/search", { query: { q } }));
  }
  await time("  CLI, search", () => succeed(box, "sessions", "--search", "tests"));
  await time("  CLI, export by the start of an id", () => succeed(box, "sessions", "export", first.slice(0, 8)));
  await time("  API, prompt history", () =>
    api.call("GET /workspaces/:id/prompts", { param: { id: model.workspaceId } }),
  );
  await time("  page, load to session list", async () => {
    await page.reload();
    await page.getByText("Task 1", { exact: true }).waitFor();
  });
  await time("  page, search", async () => {
    await page.getByRole("button", { name: /^Search/ }).click();
    await page.getByPlaceholder("Search sessions").fill("ticket-7777-");
    await page.getByRole("option", { name: /Task 7777/ }).waitFor();
  });
}

async function longSession({ box, page, time }: Stage): Promise<void> {
  const [id = ""] = await seedSessions(box, ordinaryTurns(10_000));
  const { api, stream } = await box.server();
  const param = { id };
  const url = await sessionUrl(box, id);
  await page.goto(await box.pageUrl());
  await page.getByText("Seeded session 1").first().waitFor();
  await time("20,000 messages: page, open after a restart", async () => {
    const meter = page.waitForResponse(/\/size$/);
    await page.goto(url);
    await Promise.all([page.getByText("Answer 10000.").waitFor(), meter]);
  });
  await time("  page, undo", async () => {
    await type(page, "/undo ");
    await page.getByText("Answer 9999.").waitFor();
    await page.getByText("Answer 10000.").waitFor({ state: "hidden" });
  });
  await time("  page, export", async () => {
    await type(page, "/export ");
    await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download" }).click()]);
  });
  await time("  page, fork", async () => {
    await type(page, "/fork ");
    await page.waitForURL((address) => !address.pathname.includes(id));
    await page.getByText("Answer 9999.").waitFor();
  });
  await page.goto("about:blank");

  const { workspaceId } = await api.call("GET /sessions/:id", { param });
  const undo = api.plugin<UndoRoutes>(workspaceId, "undo");
  await time("  API, search", () => api.call("GET /sessions/search", { query: { q: "answer" } }));
  await time("  API, export", () => api.call("GET /sessions/:id/export", { param, query: { format: "jsonl" } }));
  await time("  API, every event as a stream", () => firstMessageOf(stream, `/sessions/${id}/events?after=0`));
  await time("  API, the points to undo to", () => undo("GET /sessions/:id/points", { param }));
  await time("  API, undo all of it", () => undo("POST /sessions/:id/move", { param, json: { seq: 10 } }));
  await time("  API, redo all of it", () => undo("POST /sessions/:id/move", { param, json: { direction: "redo" } }));
  await time("  API, fork", () => undo("POST /sessions/:id/fork", { param, json: {} }));

  await succeed(box, "stop");
  box.model.otherwise("Done.");
  await time("  CLI, first turn after a restart", () => succeed(box, "run", "--session", id, "Go on"));
  await time("  CLI, next turn", () => succeed(box, "run", "--session", id, "Go on"));
  for (const command of ["/undo", "/redo", "/fork"])
    await time(`  CLI, ${command}`, () => succeed(box, "run", "--session", id, command));
  await time("  CLI, export", () => succeed(box, "sessions", "export", id));
  await time("  CLI, delete", () => succeed(box, "sessions", "delete", id));
}

async function manyFiles({ box, time }: Stage): Promise<void> {
  for (let count = 0; count < 100_000; count++) box.write(`dir${count % 1000}/file${count}.txt`, `content ${count}\n`);
  const chat = await box.chat({ mode: "yolo" });
  const turn = (name: string, input: object) => (): Promise<unknown> => {
    box.model.script(call(name, input), "Done.");
    return chat.say("Go");
  };
  // Encoded, so that nothing can be told from the command's text.
  const unknown = (line: string) => turn("bash", { command: `echo ${btoa(line)} | base64 -d | sh` });
  const undo = (): Promise<unknown> =>
    chat.api.plugin<UndoRoutes>(chat.workspace.id, "undo")("POST /sessions/:id/move", {
      param: { id: chat.id },
      json: {},
    });
  await time("100,000 files: turn with grep", turn("grep", { pattern: "content 99999" }));
  await time("  turn with an edit", turn("edit", { path: "dir1/file1.txt", old: "content", new: "changed" }));
  await time("  first turn with an unknown command", unknown("touch one"));
  await time("  next such turn", unknown("touch two"));
  await time("  API, undo it", undo);
  await time("  turn that deletes 10,000", unknown("rm -r dir1??"));
  await time("  API, undo that", undo);
  assert.ok(box.exists("dir150/file150.txt"));
}

async function largeDiff({ box, page, time }: Stage): Promise<void> {
  const source = (name: string): string =>
    Array.from({ length: 100_000 }, (_, line) => `const ${line % 2 ? name : "same"}${line} = ${line};\n`).join("");
  box.write("large.js", source("before"));
  box.write("../next.js", source("after"));
  const chat = await box.chat({ mode: "yolo" });
  box.model.script(call("bash", { command: "cp ../next.js large.js" }), "Done.");
  await time("100,000-line diff: the turn", () => chat.say("Rewrite it"));
  const review = chat.api.plugin<ReviewRoutes>(chat.workspace.id, "review");
  await time("  API, the diff", () =>
    review("GET /sessions/:id/diff", { param: { id: chat.id }, query: { path: "large.js" } }),
  );
  await page.goto(await sessionUrl(box, chat.id));
  await page.getByRole("button", { name: "Show details" }).waitFor();
  await time("  page, Changes pane", async () => {
    await page.getByRole("button", { name: "Show details" }).click();
    await page.getByRole("button", { name: /^Show more/ }).waitFor();
  });
}

async function manyRuns({ box, time }: Stage): Promise<void> {
  box.model.otherwise(({ toolResults }) => (toolResults.length < 5 ? call("bash", { command: "echo step" }) : "Done."));
  await time("50 runs at once, 5 commands each", () =>
    Promise.all(Array.from({ length: 50 }, () => succeed(box, "run", "Go"))),
  );
}

const STAGES: Record<string, (stage: Stage) => Promise<void>> = {
  sessions: manySessions,
  messages: longSession,
  files: manyFiles,
  diff: largeDiff,
  runs: manyRuns,
};
const OPTIONS: SandboxOptions = { contextWindow: 100_000_000, keepRequests: false };

/** Each feature at ten times its usual size, once. */
export async function measure({ scenarios }: BenchOptions): Promise<Figures> {
  const figures: Figures = {};
  const browser = await chromium.launch(launchOptions);
  for (const [, play] of Object.entries(STAGES).filter(([name]) => !scenarios || scenarios.includes(name))) {
    const box = await createSandbox(OPTIONS);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    async function time(label: string, work: () => Promise<unknown>): Promise<void> {
      figures[label] = await timedWithStalls(box, work);
    }
    await play({ box, page, time }).finally(() => Promise.all([page.close(), box.close()]));
  }
  await browser.close();
  return figures;
}
