import { join } from "node:path";
import type { SessionEvent } from "../lib/protocol/events";
import { openDatabase } from "../server/sessions/database";
import { createLogs } from "../server/sessions/log";
import { CHECKOUT, type Sandbox } from "./sandbox";

const usage = { totalInputTokens: 12_000, cacheReadInputTokens: 11_000, cacheWriteInputTokens: 0, outputTokens: 300 };

export const answerOf = (turn: number): string =>
  `Answer ${turn}.\n\n- It is **fixed** in \`src/cart.ts\`\n- The tests pass\n\n\`\`\`ts\nconst turn = ${turn};\n\`\`\``;

/** Turn `n` asks "Question n", runs a command, and says "Answer n" with some Markdown. Each is two messages. */
export function* ordinaryTurns(count: number): Generator<SessionEvent> {
  for (let turn = 1; turn <= count; turn++) {
    const call = { callId: `call-${turn}`, name: "bash" };
    yield { type: "user_message", clientId: `client-${turn}`, text: `Question ${turn}.` };
    yield { type: "turn_started" };
    yield { type: "assistant_message", parts: [{ type: "tool_call", ...call, input: { command: "npm test" } }] };
    yield { type: "tool_started", ...call, subject: "npm test", readOnly: false };
    yield { type: "tool_finished", ...call, status: "ok", output: "ok\n".repeat(40), durationMs: 900 };
    yield { type: "assistant_message", parts: [{ type: "text", text: answerOf(turn) }] };
    yield { type: "turn_ended", usage, durationMs: 4000 };
  }
}

/** Makes one session for each list of events, stopping the server to write them, and returns their ids. */
export async function seedSessions(box: Sandbox, ...logs: Iterable<SessionEvent>[]): Promise<string[]> {
  const ids: string[] = [];
  for (const index of logs.keys()) {
    const chat = await box.chat();
    box.model.script("Ready.");
    await chat.say(`Seeded session ${index + 1}`);
    ids.push(chat.id);
  }
  await box.xal(["stop"]);
  const db = openDatabase(join(box.home, "xal.db"), join(CHECKOUT, "dist", "migrations"));
  for (const [index, id] of ids.entries()) {
    const log = createLogs(db)(id);
    log.atomically(() => {
      for (const event of logs[index] ?? []) log.append(event);
    });
  }
  db.close();
  return ids;
}

/** The signed-in address of a session's page. */
export async function sessionUrl(box: Sandbox, id: string): Promise<string> {
  const { origin, hash } = new URL(await box.pageUrl());
  return `${origin}/s/${id}${hash}`;
}
