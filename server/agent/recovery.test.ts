import { spawn } from "node:child_process";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { scriptAgents, task } from "../../testing/agents";
import { until } from "../../testing/chat";
import { killAtRandom } from "../../testing/kill-test";
import { XAL_BIN } from "../../testing/sandbox";
import { call, stalling } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";

test("nothing is lost when the server is killed at random moments", { timeout: 120_000 }, async () => {
  expect((await killAtRandom({ kills: 6, seed: 11 })).messages).toBeGreaterThanOrEqual(6);
});

test("a crash keeps the streamed text and the queue, and `xal run` says what happened", async () => {
  const box = await sandbox();
  box.model.script(stalling("Saved words. "), "Resumed.");
  const { output, finished } = box.start(["run", "--format", "jsonl", "Go"]);
  await until(() => output.stdout.includes("Saved words"));
  const { id } = JSON.parse(output.stdout.split("\n")[0]);
  await (await box.chat({ id })).send("Queued");
  const db = new Database(join(box.home, "xal.db"), { readonly: true });
  await until(() => db.prepare("select text from open_turns").pluck().get());
  db.close();
  await box.crash();
  expect(await finished).toMatchObject({ code: 1, stderr: expect.stringContaining("stopped answering") });

  await box.run("Go on", ["--continue"]);
  expect(box.model.requests[1].body.messages.slice(1).map(({ content }) => content)).toEqual([
    "Go",
    "Saved words. ",
    "Queued",
    "Go on",
  ]);
});

test("a disk that takes no more fails the turn clearly and corrupts nothing", async () => {
  const box = await sandbox({ contextWindow: 100_000_000, keepRequests: false });
  await box.xal(["stop"]);
  // A limit on file size makes writes fail as a full disk does, and needs no privileges.
  const limited = spawn(
    "bash",
    ["-c", 'ulimit -f 1500; exec "$@"', "bash", process.execPath, XAL_BIN, "serve", "--no-open"],
    { env: box.env, cwd: box.cwd, stdio: "ignore" },
  );
  await until(() => box.exists(join(box.home, "server.json")));
  box.model.otherwise(call("bash", { command: "seq 5000" }));
  const { code, events } = await box.run("Fill it");
  expect([code, events.at(-1)]).toMatchObject([1, { type: "turn_failed", error: expect.stringContaining("disk") }]);
  await box.xal(["stop"]);
  await until(() => limited.exitCode !== null);

  box.model.otherwise("Recovered.");
  expect((await box.run("Go on", ["--continue"])).code).toBe(0);
  const stored = await (await box.chat({ id: events[0].id })).events();
  expect(stored.filter(({ type, status }) => type === "tool_finished" && status === "ok").length).toBe(
    events.filter(({ type }) => type === "tool_finished").length,
  );
  const db = new Database(join(box.home, "xal.db"), { readonly: true });
  expect(db.pragma("integrity_check", { simple: true })).toBe("ok");
  db.close();
});

test("a !command that a crash cut off is undone by itself", async () => {
  const box = await sandbox();
  box.model.script(call("write", { path: "a.txt", content: "a" }), "Done.");
  const chat = await box.chat();
  await chat.say("Write");
  await chat.send("!echo b > b.txt; sleep 60");
  await until(() => box.exists("b.txt"));
  await box.crash();
  await box.run("/undo overwrite", ["--continue"]);
  expect([box.exists("a.txt"), box.exists("b.txt")]).toEqual([true, false]);
});

test("after a crash, what waited for the user is known not to have run, and what they approved is not", async () => {
  const box = await sandbox({ config: { permissions: { ask: ["bash(touch *)"] } } });
  const [waiting, approved, planning] = [await box.chat(), await box.chat(), await box.chat({ mode: "plan" })];
  box.model.script(
    call("bash", { command: "touch never" }),
    call("bash", { command: "touch begun; sleep 60" }),
    call("submit_plan", { plan: "# The plan" }),
  );
  for (const chat of [waiting, approved, planning]) await chat.send("Go").then(chat.asked);
  await approved.answer({ kind: "approval", choice: "once" });
  await until(() => box.exists("begun"));
  await box.crash();

  const resultOf = async ({ id }) => (await (await box.chat({ id })).events()).at(-2);
  expect([await resultOf(waiting), await resultOf(approved), await resultOf(planning)]).toMatchObject([
    { status: "interrupted", output: expect.stringContaining("It did not run.") },
    { status: "interrupted", output: expect.stringContaining("It may have run in part") },
    { output: expect.stringContaining("not approved"), details: { text: "# The plan" } },
  ]);
  expect([box.exists("never"), box.model.requests.length]).toEqual([false, 3]);
});

test("after a crash the jobs are listed as ended, and a goal that waited for them is suspended", async () => {
  const box = await sandbox();
  const background = (command) => call("bash", { command, background: true });
  const seen = scriptAgents(box, {
    parent: [background("echo listening; sleep 60"), task("Scout"), "Started."],
    Scout: [stalling("…")],
  });
  const { id, say } = await box.chat({ mode: "yolo" });
  await say("/goal it is found");
  const db = new Database(join(box.home, "xal.db"), { readonly: true });
  await until(() => seen.Scout[0] && db.prepare("select 1 from jobs where output like '%listening%'").get());
  db.close();
  await box.crash();

  const { api, state } = await box.chat({ id });
  expect(await state()).toMatchObject({ status: "idle", goal: { status: "suspended", reason: "The server stopped." } });
  const jobs = await api.call("GET /jobs", { query: { sessionId: id } });
  const ended = { state: "stopped", detail: "The server ended unexpectedly", endedAt: expect.any(Number) };
  expect(jobs).toMatchObject([
    { ...ended, title: "Scout", agentSessionId: expect.any(String) },
    { ...ended, title: "echo listening; sleep 60" },
  ]);
  const output = (after) => api.call("GET /jobs/:id/output", { param: { id: jobs[1].id }, query: { after } });
  expect([(await output(0)).text, (await output(6)).text]).toEqual(["listening\n", "ing\n"]);
  expect([seen.parent.length, seen.Scout.length]).toEqual([3, 1]);
  await api.call("DELETE /sessions/:id", { param: { id } });
  expect(await api.call("GET /jobs", { query: {} })).toEqual([]);
});
