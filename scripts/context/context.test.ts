import { copyFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filler } from "../../testing/compaction";
import { CHECKOUT } from "../../testing/sandbox";
import { call } from "../../testing/scripted-model";
import { runScript } from "../../testing/scripts";
import { sandbox } from "../../testing/vitest";
import { readJson } from "../read-json";
import { compare } from "./compare";
import { fixtureSchema } from "./fixture";
import { generateFixture } from "./generate";
import { replay, replayAll } from "./replay";

const benchmark = (box, ...args) => runScript(box, "scripts/context/main.ts", args);

test("each policy compacts at its own size and keeps its own items", () => {
  const round = [
    ["user", 100],
    ["request", 1000],
    ["toolCall", 100],
    ["toolResult", 2200],
  ];
  const workload = { name: "w", events: Array(5).fill(round).flat() };
  const setting = { contextWindow: 10_000, summary: { tokens: 500, instructionTokens: 200, historyShare: 1 } };
  const sum = (...sizes) => sizes.reduce((a, b) => a + b);
  expect(replay(workload, setting, "current")).toEqual({
    ...{ requests: 6, compactions: 1, largestRequest: 7500 },
    inputTokens: sum(1100, 3500, 5900, 7500, 1900, 4300),
  });
  expect(replay(workload, setting, "legacy")).toEqual({
    ...{ requests: 6, compactions: 1, largestRequest: 9900 },
    inputTokens: sum(1100, 3500, 5900, 8300, 9900, 4000),
  });
  expect(() => replay(workload, { contextWindow: 10_000 }, "legacy")).toThrow("summary's size");
});

test("the committed fixture gives its baseline, and today's policy sends less", () => {
  const fixture = readJson(join(CHECKOUT, "scripts/fixtures/context-efficiency-v1.json"), fixtureSchema, "a fixture");
  expect(replayAll(fixture, "legacy")).toEqual(fixture.legacyBaseline);
  expect(replayAll(fixture, "current").inputTokens).toBeLessThan(fixture.legacyBaseline.inputTokens);
});

test("a generated fixture holds numbers alone, and its replay agrees with what the product sent", async () => {
  const box = await sandbox({ contextWindow: 16_000, files: { "marker.log": filler("marker", 1500) } });
  let served = 0;
  box.model.otherwise(({ toolNames }) => {
    if (toolNames.length === 0) return "marker summary";
    return ++served % 10 ? call("read", { path: "marker.log", offset: served }) : "marker reply";
  });
  const { events } = await box.run("marker one", ["--profile"]);
  for (const prompt of ["/compact", "marker two", "marker three"]) await box.run(prompt, ["--profile", "--continue"]);
  const profiler = join(box.home, "profiler");
  const flags = ["--profiler", profiler, "--sessions", box.home, "--context-window", "16,000", "--output", "out.json"];
  expect(await benchmark(box, "--generate", ...flags)).toMatchObject({ code: 0, stderr: "" });
  expect(box.read("out.json")).not.toContain("marker");
  const fixture = JSON.parse(box.read("out.json"));
  const [{ observed }] = fixture.workloads;
  expect(observed.requests).toBe(box.model.requests.length);
  expect(observed.compactions).toBeGreaterThan(2);
  const { results } = JSON.parse(
    (await benchmark(box, "--fixture", "out.json", "--policy", "current", "--json")).stdout,
  );
  expect(Math.abs(results[0].inputTokens / observed.inputTokens - 1)).toBeLessThan(0.1);

  const { stdout } = await box.xal(["sessions", "export", events[0].id, "--format", "jsonl"]);
  box.write("exports/a.jsonl", stdout);
  const generate = () => generateFixture({ profiler, sessions: join(box.cwd, "exports"), contextWindow: 16_000 });
  expect(generate()).toEqual(fixture);
  const copy = box.write("exports/b.jsonl", stdout);
  expect(generate).toThrow(/matches both .*a.jsonl and .*b.jsonl/);
  rmSync(copy);
  const first = join(profiler, readdirSync(profiler).sort()[0]);
  copyFileSync(first, `${first}.jsonl`);
  expect(generate).toThrow("and another profile both match");
  for (const path of [first, `${first}.jsonl`]) rmSync(path);
  expect(generate).toThrow("No profile matches step 1");
  box.write("exports/a.jsonl", '{"type":"session"}\n');
  expect(generate).toThrow("matches no session");
});

test("a live run is anonymous, leaves no session, and refuses a baseline of another configuration", async () => {
  const box = await sandbox();
  box.model.otherwise(({ toolNames, body, raw }) => {
    const { role, content } = body.messages.at(-1);
    const path = role === "user" && toolNames.length > 0 && /^Read .*?(\S+\.(?:js|txt))/.exec(content)?.[1];
    return path ? call("read", { path }) : `Known: ${/heron-\d+|otter-\d+/.exec(raw)}`;
  });
  const live = (...flags) => benchmark(box, "--live", "--runs", "1", ...flags);
  expect(await live("--output", "a.json")).toMatchObject({ code: 0 });
  const { scenarios } = JSON.parse(box.read("a.json"));
  const reported = box.model.requests.reduce((sum, { raw }) => sum + Math.ceil(raw.length / 4), 0);
  expect(scenarios.map(({ continued }) => continued)).toEqual([true, true]);
  expect(scenarios[0].totalInputTokens + scenarios[1].totalInputTokens).toBe(reported);
  expect(box.read("a.json")).not.toMatch(/scripted|openai/);
  expect((await box.xal(["sessions"])).stdout).toBe("No sessions.\n");

  const sent = box.model.requests.length;
  const refused = await live("--output", "b.json", "--baseline", "a.json", "--thinking", "high");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("another connection, model or thinking") });
  expect(box.model.requests).toHaveLength(sent);
});

test("a comparison gates summed input without cache credit, and each scenario's latency and continuation", () => {
  const figures = { totalInputTokens: 1000, cacheAdjustedInputTokens: 500, latencyMs: 100, continued: true };
  const scenario = (name, changes = {}) => ({ name, workloadFingerprint: name, ...figures, ...changes });
  const result = (...scenarios) => ({ configurationFingerprint: "same", scenarios });
  const failures = (...scenarios) =>
    compare(result(scenario("a"), scenario("b")), result(...scenarios), { maxInputRatio: 1, maxLatencyRatio: 1.25 })
      .filter(({ passed }) => passed === false)
      .map(({ text }) => text.slice(0, 12));

  const uncached = scenario("a", { totalInputTokens: 1200, cacheAdjustedInputTokens: 1200 });
  expect(failures(uncached, scenario("b", { totalInputTokens: 800 }), scenario("extra"))).toEqual([]);
  const cached = scenario("a", { totalInputTokens: 1200, cacheAdjustedInputTokens: 1 });
  expect(failures(cached, scenario("b"))).toEqual(["Input tokens"]);
  const [slow, lost] = [scenario("a", { latencyMs: 130 }), scenario("b", { latencyMs: 1, continued: false })];
  expect(failures(slow, lost)).toEqual(["a: latency, ", "b: continues"]);
  expect(() => failures(scenario("a"))).toThrow('"b" is missing');
  expect(() => failures(scenario("a"), scenario("b", { workloadFingerprint: "new" }))).toThrow('"b" has changed');
});
