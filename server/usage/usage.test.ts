import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { appendToLedger, writeYearOfUsage } from "../../testing/ledger";
import { sandbox } from "../../testing/vitest";
import { toCsv } from "./csv";

const bare = { connected: false, trusted: false };

test("xal usage --json uses the caller's time zone, and its arguments come in either order", async () => {
  const box = await sandbox(bare);
  appendToLedger(box.home, "a.jsonl", [
    { at: "2026-03-01T18:20:00Z", provider: "openai" },
    { at: "2026-03-01T18:40:00Z", provider: "openai-chatgpt" },
    { at: "2026-03-01T18:40:00Z", provider: "google" },
  ]);
  const json = async (TZ, ...args) => JSON.parse((await box.xal(["usage", "--json", ...args], { env: { TZ } })).stdout);
  const one = { total: 135, uncached: 55, requests: 1 };
  expect((await json("Asia/Kolkata", "openai", "week")).days).toEqual([
    { date: "2026-03-01", ...one },
    { date: "2026-03-02", ...one },
  ]);
  expect((await json("Asia/Kathmandu", "daily", "chatgpt")).days).toEqual([{ date: "2026-03-02", ...one }]);
  expect((await json("America/New_York")).lifetime).toEqual({ total: 405, uncached: 165, requests: 3 });

  for (const args of [["daily", "weekly"], ["nobody"]]) {
    expect(await box.xal(["usage", ...args])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining(args[0]),
    });
  }
  const { api } = await box.server();
  await expect(api.call("GET /usage", { query: { timeZone: "Mars/Olympus" } })).rejects.toThrow("timeZone: expected");
  await expect(api.call("GET /usage", { query: { day: "2026-02-30" } })).rejects.toThrow("day: expected");
});

test("xal usage draws the figures, and names stay text", async () => {
  const box = await sandbox(bare);
  expect((await box.xal(["usage"])).stdout).toContain("No usage yet");
  writeYearOfUsage(box.home, { records: 2000 });
  appendToLedger(box.home, "a.jsonl", [{ model: "\x1b[2Jwiped" }]);
  writeFileSync(join(box.home, "usage", "torn.jsonl"), "{");

  const { stdout } = await box.xal(["usage"]);
  expect(stdout).toMatch(/^Mon +[·░▒▓█]{52}$/m);
  expect(stdout).toMatch(/^Lifetime +[\d.]+M +[\d.]+M +2,001$/m);
  expect(stdout).toMatch(/^gpt-5-codex \(ChatGPT\) .* Subscription$/m);
  expect(stdout).toContain("Skipped 1 damaged line. See usage/torn.jsonl.");
  expect(stdout).not.toContain("\x1b");
  expect((await box.xal(["usage", "cumulative", "--uncached"])).stdout).toMatch(/Cumulative uncached tokens.*\n.*█$/m);
});

test("a long reading gives the same figures, which new records and a restart build on", async () => {
  const box = await sandbox(bare);
  const lifetime = async () => JSON.parse((await box.xal(["usage", "--json"])).stdout).lifetime;
  appendToLedger(box.home, "a.jsonl", [{ id: "first" }]);
  await lifetime();
  await box.xal(["stop"]);
  const total = writeYearOfUsage(box.home, { records: 25_000 });
  expect(await lifetime()).toMatchObject({ total: total + 135, requests: 25_001 });
  appendToLedger(box.home, "b.jsonl", [{ id: "first" }, {}]);
  expect(await lifetime()).toMatchObject({ total: total + 270, requests: 25_002 });
  await box.xal(["stop"]);
  expect(await lifetime()).toMatchObject({ total: total + 270, requests: 25_002 });
});

test("a session counts its own requests, a fork does not count them again, and /usage names its view", async () => {
  const box = await sandbox();
  box.model.otherwise({ text: "Done.", usage: { input: 1000, cached: 600, output: 50 } });
  const first = await box.chat();
  await first.say("One");
  await first.say("Two");
  const fork = await box.chat({ id: (await first.send("/fork")).sessionId });
  await fork.send("Three");
  await expect
    .poll(async () => (await fork.api.call("GET /usage", { query: { sessionId: fork.id } })).session)
    .toEqual({ total: 1050, uncached: 450, requests: 1 });
  expect(box.model.requests.at(-1).userTexts.join()).toContain("Two");
  expect(await first.api.call("GET /usage", { query: { sessionId: first.id } })).toMatchObject({
    session: { total: 2100, uncached: 900, requests: 2 },
    lifetime: { total: 3150, requests: 3 },
  });
  expect(await first.send("/usage ChatGPT week")).toEqual({ type: "view", view: "usage", args: ["weekly", "chatgpt"] });
  await expect(first.send("/usage weakly")).rejects.toThrow('"weakly" is neither');
});

test("runs that share a server write a file each", async () => {
  const box = await sandbox();
  box.model.otherwise("Hello.");
  await Promise.all([box.run("One"), box.run("Two"), box.xal(["models"])]);
  expect(readdirSync(join(box.home, "usage"))).toHaveLength(2);
});

test("cached tokens that a stream reports at both ends count once", async () => {
  const usage = { input_tokens: 100, cache_read_input_tokens: 9000, cache_creation_input_tokens: 400 };
  const events = [
    { type: "message_start", message: { id: "m", role: "assistant", usage: { ...usage, output_tokens: 1 } } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Done." } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { ...usage, output_tokens: 20 } },
    { type: "message_stop" },
  ];
  const provider = createServer((request, response) => {
    request.resume();
    if (request.method === "GET") return response.writeHead(404).end();
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(provider.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => provider.close().closeAllConnections());
  const env = { ANTHROPIC_API_KEY: "made-up-key", ANTHROPIC_BASE_URL: `http://127.0.0.1:${provider.address().port}` };
  const box = await sandbox({ ...bare, env });

  const flags = ["--provider", "anthropic", "--model", "claude-sonnet-4-5"];
  expect(await box.xal(["run", ...flags, "Hello"])).toMatchObject({ code: 0, stdout: "Done.\n", stderr: "" });
  const { lifetime, breakdown } = JSON.parse((await box.xal(["usage", "--json"])).stdout);
  expect(lifetime).toEqual({ total: 9520, uncached: 520, requests: 1 });
  expect(breakdown.all).toMatchObject({ cacheRead: 9000, cacheWrite: 400, unpricedRequests: 0 });
});

test.each([
  ["=1+1", `"'=1+1"`],
  ["@cf/meta/llama", `"'@cf/meta/llama"`],
  ["\t-2", `"'\t'-2"`],
  ["3-5", `"'3-5"`],
  ["a;=1", `"a;'=1"`],
  ['a,"b"', '"a,""b"""'],
])("CSV keeps the name %j as text", (model, cell) => {
  const row = { date: "2026-03-01", provider: "acme", model, phase: "turn", estimatedCost: null, estimatedSavings: -1 };
  const counts = { requests: 1, total: 2, uncached: 2, input: 1, cacheRead: 0, cacheWrite: 0, output: 1 };
  const csv = toCsv([{ ...row, ...counts, unpricedRequests: 1, subscriptionRequests: 0 }]);
  expect(csv.split("\r\n")[1]).toBe(`2026-03-01,"acme",${cell},"turn",1,2,2,1,0,0,1,,-1,1,0`);
});
