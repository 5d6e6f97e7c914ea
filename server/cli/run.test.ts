import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../../testing/chat";
import { call, SCRIPTED_MODEL, stalling } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";

test("text puts the answer on stdout and progress on stderr, and reads a prompt from standard input", async () => {
  const box = await sandbox({ files: { "a.txt": "one\n" } });
  box.model.script(
    { text: "Looking.", calls: [{ name: "read", input: { path: "a.txt" } }] },
    call("bash", { command: "exit 3" }),
    "It says one.",
  );
  const { code, stdout, stderr } = await box.xal(["run"], { input: "\uFEFFWhat does it say?\r\n" });
  expect({ code, stdout }).toEqual({ code: 0, stdout: "It says one.\n" });
  expect(stderr).toBe("Looking.\n→ read a.txt\n→ bash exit 3\n✗ bash exit 3: exit 3\n");
  expect(box.model.requests[0].userTexts[0].trim()).toBe("What does it say?");
});

test("json is one result, with the usage of every request", async () => {
  const box = await sandbox();
  const usage = { input: 100, cached: 40, output: 7 };
  box.model.script({ ...call("glob", { pattern: "*" }), usage }, { text: "None.", usage });
  const { stdout } = await box.xal(["run", "--format", "json", "List files"]);
  expect(JSON.parse(stdout)).toEqual({
    status: "completed",
    response: "None.",
    usage: { totalInputTokens: 200, cacheReadInputTokens: 80, cacheWriteInputTokens: 0, outputTokens: 14 },
    sessionId: expect.any(String),
    provider: "openai-compatible",
    model: SCRIPTED_MODEL,
  });
});

test("jsonl opens with the session, closes with the turn, and shows retries", async () => {
  const box = await sandbox();
  box.model.script({ error: { status: 429, headers: { "retry-after": "0" } } }, call("bash", { command: "echo hi" }), {
    text: ["Hel", "lo."],
  });
  const { events } = await box.run("Go", ["--mode", "yolo"]);
  expect(events[0]).toEqual({
    type: "session_started",
    id: expect.any(String),
    cwd: box.cwd,
    provider: "openai-compatible",
    model: SCRIPTED_MODEL,
    mode: "yolo",
  });
  const ofType = (type) => events.filter((event) => event.type === type);
  expect(ofType("retry_scheduled")).toHaveLength(1);
  expect(ofType("tool_started")).toMatchObject([{ name: "bash", input: { command: "echo hi" } }]);
  expect(ofType("tool_finished")).toMatchObject([{ status: "ok", output: expect.stringContaining("hi") }]);
  expect(
    ofType("text_delta")
      .map(({ text }) => text)
      .join(""),
  ).toBe("Hello.");
  expect(events.slice(-2)).toMatchObject([{ type: "assistant_message", text: "Hello." }, { type: "turn_ended" }]);
});

test("wrong usage exits with 2, and a failure with 1 in every format", async () => {
  const box = await sandbox();
  const wrong = [
    ["run"],
    ["run", "--format", "xml", "x"],
    ["run", "--mode", "nope", "x"],
    ["run", "--continue", "--session", "a", "x"],
    ["run", "--output-schema", "missing.json", "x"],
    ["statsu"],
    ["status", "extra"],
    [".", "."],
    ["sessions", "remove"],
  ];
  for (const args of wrong) expect({ args, code: (await box.xal(args)).code }).toEqual({ args, code: 2 });
  expect((await box.xal(["rnu", "x"])).stderr).toContain("Did you mean run?");
  expect((await box.xal(["fix the test"])).stderr).toContain("xal run PROMPT");
  expect((await box.xal(["mcp", "add", "x"])).stderr).toContain("Its commands are: list, reconnect");
  expect((await box.xal(["help", "run"])).stdout).toContain("--output-schema");
  expect((await box.xal(["connect"])).stderr).toContain("ollama");
  expect((await box.xal(["run", "--continue", "x"])).stderr).toContain("no session to continue");

  box.model.otherwise({ error: { status: 400, message: "No such model." } });
  const json = await box.xal(["run", "--format", "json", "x"]);
  expect([json.code, JSON.parse(json.stdout)]).toMatchObject([
    1,
    { status: "failed", error: expect.stringContaining("No such model") },
  ]);
  const { code, events } = await box.run("/udno");
  expect([code, events.at(-1)]).toMatchObject([
    1,
    { type: "turn_failed", error: expect.stringContaining("Did you mean /undo?") },
  ]);
});

test("without a connection it says how to make one", async () => {
  const box = await sandbox({ connected: false });
  expect(await box.xal(["run", "x"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("xal connect"),
  });
});

test.each(["SIGINT", "SIGTERM"])("%s interrupts the turn and exits with 130", async (signal) => {
  const box = await sandbox();
  box.model.script(stalling("So far. "));
  const { child, output, finished } = box.start(["run", "--format", "jsonl", "Go"]);
  await until(() => output.stdout.includes("text_delta"));
  child.kill(signal);
  const { code, stdout } = await finished;
  expect(code).toBe(130);
  expect(JSON.parse(stdout.trim().split("\n").at(-1)).type).toBe("turn_interrupted");
});

test("--continue takes this folder's latest session, and --session any, without passing on yolo", async () => {
  const box = await sandbox();
  const elsewhere = join(box.root, "elsewhere");
  mkdirSync(elsewhere);
  box.model.otherwise("Yes.");
  const [{ id }] = (await box.run("Here", ["--mode", "yolo"])).events;
  const [other] = (await box.run("There", [], { cwd: elsewhere })).events;

  expect((await box.run("Again", ["--continue"])).events[0]).toMatchObject({ id, mode: "normal" });
  expect((await box.run("Far", ["--session", other.id.slice(0, 8)])).events[0]).toMatchObject({
    id: other.id,
    cwd: elsewhere,
  });
  expect(box.model.requests.at(-1).userTexts).toEqual(["There", "Far"]);
  rmSync(elsewhere, { recursive: true });
  expect((await box.run("Moved", ["--session", other.id])).events[0]).toMatchObject({ id: other.id, cwd: box.cwd });
});

test("--output-schema corrects a wrong answer, and gives up after three", async () => {
  const schema = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };
  const box = await sandbox({
    files: { "schema.json": `\uFEFF${JSON.stringify(schema)}\r\n`, "bad.json": { type: "nonsense" } },
  });
  const run = (file) => box.xal(["run", "--format", "json", "--output-schema", file, "Count"]);
  box.model.script('{"count": "three"}', '```json\n{"count": 3}\n```');
  expect(JSON.parse((await run("schema.json")).stdout).response).toEqual({ count: 3 });
  expect(box.model.requests[1].userTexts.at(-1)).toContain("must be integer");

  box.model.otherwise("Three.");
  expect(await run("schema.json")).toMatchObject({ code: 1, stderr: expect.stringContaining("not JSON") });
  expect(await run("bad.json")).toMatchObject({ code: 1, stderr: expect.stringContaining("not a valid JSON Schema") });
  expect(box.model.requests).toHaveLength(5);
});

test("commands get the environment of their own launch, and nothing of the server's", async () => {
  const box = await sandbox();
  await box.xal(["stop"]);
  await box.xal(["sessions"], { env: { STARTER: "leaked" } });
  await fetch(await box.pageUrl());
  box.model.script(call("bash", { command: 'echo "[$STARTER|$MINE|$NODE_ENV]"' }), "Done.");
  await box.run("Go", [], { env: { MINE: "mine" } });
  expect(box.model.requests[1].toolResults[0]).toContain("[|mine|]");
});

test("a ledger that cannot be written fails the run, though its answer is printed", async () => {
  const box = await sandbox();
  box.write(join(box.home, "usage"), "in the way");
  box.model.script("Answer.");
  expect(await box.xal(["run", "Go"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Answer[\s\S]*ledger could not be written/),
  });
  expect((await box.xal(["stop"])).code).toBe(1);
});
