import { expect, test } from "vitest";
import { filler, isSummaryRequest, tokensOf } from "../../../testing/compaction";
import { call, type SeenRequest } from "../../../testing/scripted-model";
import { sandbox } from "../../../testing/vitest";

const contextWindow = 8000;
const ROUNDS = 16;

test("a long AGENTS.md in a small window stays whole, and work goes on through compactions", async () => {
  const rules = filler("rule", 3000);
  const box = await sandbox({ contextWindow, files: { "AGENTS.md": rules } });
  for (let round = 0; round < ROUNDS; round++) box.write(`${round}.txt`, filler(`file ${round}`, 300));
  let round = 0;
  box.model.otherwise((request) => {
    if (isSummaryRequest(request)) return filler("summary", 400);
    return round < ROUNDS ? call("read", { path: `${round++}.txt` }) : "Done.";
  });
  const { code, events } = await box.run("Read them all");
  expect(code).toBe(0);
  const compactions = events.filter(({ type }) => type === "compacted").length;
  expect(compactions).toBeGreaterThan(1);
  expect(compactions).toBeLessThanOrEqual(ROUNDS / 3);
  for (const request of box.model.requests.filter((each) => !isSummaryRequest(each))) {
    expect(request.system).toContain(rules);
    expect(request.userTexts.join()).toContain("Read them all");
    expect(tokensOf(request)).toBeLessThan(contextWindow);
  }
});

/** As a local model counts: a token for each digit and for what separates them. */
function denseTokensOf({ body }: SeenRequest): number {
  const text = JSON.stringify(body).replace(/\\[nt]/g, " ");
  const dense = text.match(/\d[, ]?/g)?.join("").length ?? 0;
  return dense + Math.ceil((text.length - dense) / 4);
}

const table = (seed: number, rows: number): string =>
  Array.from({ length: rows }, (_, row) => [1, 2, 3, 4].map((cell) => (seed + row + 11) * 7919 * cell)).join("\n");

test.each([{ reportsUsage: false }, { reportsUsage: true }])(
  "tables of numbers never overflow a small window (usage reported: $reportsUsage)",
  async ({ reportsUsage }) => {
    const box = await sandbox({ contextWindow });
    for (let round = 0; round < ROUNDS; round++) box.write(`${round}.csv`, table(round, round % 2 ? 130 : 90));
    let round = 0;
    box.model.otherwise((request) => {
      const usage = reportsUsage ? { input: denseTokensOf(request) } : null;
      if (isSummaryRequest(request)) return { text: "Summary", usage };
      return { ...(round < ROUNDS ? call("read", { path: `${round++}.csv` }) : { text: "Done." }), usage };
    });
    expect((await box.run(`Compare the files with this:\n${table(99, 40)}`)).code).toBe(0);
    expect((await box.run(`And with this:\n${table(98, 250)}`, ["--continue"])).code).toBe(0);
    expect(Math.max(...box.model.requests.map(denseTokensOf))).toBeLessThan(contextWindow);
  },
);

test("a model that goes round one large file is stopped, however it pages, but not one that gets on", async () => {
  const box = await sandbox({ contextWindow, files: { "big.txt": filler("big", 30_000) } });
  async function run(inputOf: (round: number) => object, rounds = 200) {
    let round = 0;
    box.model.otherwise((request) => {
      if (isSummaryRequest(request)) return "Read big.txt.";
      return round < rounds ? call("read", { path: "big.txt", ...inputOf(round++) }) : "Done.";
    });
    const { events } = await box.run("Study big.txt");
    return { end: events.at(-1), compactions: events.filter(({ type }) => type === "compacted").length };
  }
  const stopped = { type: "turn_failed", error: expect.stringContaining("the same large results") };
  expect(await run(() => ({}))).toMatchObject({ end: stopped, compactions: 3 });
  expect(await run((round) => ({ limit: 1000 + round }))).toMatchObject({ end: stopped, compactions: 3 });
  expect(await run((round) => ({ offset: 1 + ((round * 31) % 500), limit: 35 }))).toMatchObject({ end: stopped });
  const onward = await run((round) => ({ offset: 1 + round * 50 }), 29);
  expect(onward.end.type).toBe("turn_ended");
  expect(onward.compactions).toBeGreaterThan(4);
});
