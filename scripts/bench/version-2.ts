import { join } from "node:path";
import { createSandbox } from "../../testing/sandbox";
import { serviceLog, sourceFile } from "../context/material";
import { timedWithStalls } from "./lib/stalls";

const FILES = 3000;

function sessionFile(id: string, cwd: string, turns: number): string {
  const items = Array.from({ length: turns }, (_, turn) => [
    { type: "user_message", messageId: `m${turn}`, text: `Look at module ${turn}.` },
    { type: "tool_call", callId: `c${turn}`, name: "read", args: { path: `module-${turn}.js` } },
    { type: "tool_result", callId: `c${turn}`, output: sourceFile(turn, 20) },
    { type: "assistant_message", text: serviceLog(turn, 5) },
  ]);
  const lines = [
    { type: "meta", meta: { version: 2, id, cwd } },
    ...items.flat().map((item) => ({ type: "item", item })),
  ];
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

/** 3,000 files of 55 KB and one of 55 MB. */
export async function measure(): Promise<Record<string, Record<string, number>>> {
  const box = await createSandbox();
  const figures: Record<string, Record<string, number>> = {};
  try {
    const { api } = await box.server();
    const save = (id: string, turns: number): string =>
      box.write(join(box.home, "sessions", "project", `${id}.jsonl`), sessionFile(id, box.cwd, turns));
    save("large", 10_000);
    for (let index = 0; index < FILES; index++) save(`small-${index}`, 10);

    async function time(name: string, work: () => Promise<unknown>): Promise<void> {
      figures[name] = await timedWithStalls(box, work);
    }
    const page = (): Promise<unknown> => api.call("GET /sessions", { query: { limit: 30 } });
    await time("first page", page);
    await time("open the large file", () => api.call("GET /sessions/:id", { param: { id: "large" } }));
    for (const [name, q] of Object.entries({ "a word in none": "nowhere", "a word in all": "module" }))
      await time(`search for ${name}`, () => api.call("GET /sessions/search", { query: { q } }));
    await time("later page", page);
    return figures;
  } finally {
    await box.close();
  }
}
