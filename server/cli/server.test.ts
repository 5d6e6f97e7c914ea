import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { until } from "../../testing/chat";
import { CHECKOUT, XAL_BIN } from "../../testing/sandbox";
import { call, stalling } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";

const statusOf = async (box) => JSON.parse((await box.xal(["status", "--json"])).stdout);

test("ten commands at once share one server, also after a crash", async () => {
  const box = await sandbox();
  box.model.otherwise("Hello.");
  const before = await box.server();
  await box.crash();
  expect((await statusOf(box)).running).toBe(false);

  const runs = await Promise.all(Array.from({ length: 10 }, () => box.run("Hi")));
  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(Array(10).fill([0, ""]));
  expect(readdirSync(join(box.home, "usage"))).toHaveLength(10);
  const after = await box.server();
  expect([after.url, after.token]).toEqual([before.url, before.token]);
});

test("stop returns once the server has gone, and succeeds if there was none", async () => {
  const box = await sandbox();
  box.model.script(stalling("Working. "));
  const running = box.run("Go");
  await until(() => box.model.requests.length > 0);
  const { url } = await box.server();
  expect((await box.xal(["stop"])).code).toBe(0);
  await expect(fetch(url)).rejects.toThrow();
  expect(box.exists(join(box.home, "server.json"))).toBe(false);
  expect((await running).events.at(-1)).toMatchObject({ type: "turn_interrupted", reason: "shutdown" });
  expect((await box.xal(["stop"])).code).toBe(0);
});

test("a server that cannot start says why, to a command that started it and in the foreground", async () => {
  const box = await sandbox({ connected: false, trusted: false });
  box.write(join(box.home, "xal.db"), "This is not a database, and long enough for SQLite to tell. ".repeat(5));
  for (const args of [["sessions"], ["run", "Hi"], ["serve", "--no-open"]])
    expect(await box.xal(args)).toMatchObject({ code: 1, stderr: expect.stringContaining("not a database") });
  expect((await statusOf(box)).running).toBe(false);
});

test("a run that is refused for its usage leaves nothing in the way of the next", async () => {
  const box = await sandbox();
  await box.xal(["stop"]);
  expect((await box.xal(["run", "--format", "xml", "Hi"])).code).toBe(2);
  expect(box.exists(join(box.home, "server.starting"))).toBe(false);
  box.model.otherwise("Hello.");
  expect((await box.xal(["run", "Hi"])).stdout).toBe("Hello.\n");
});

test("a run whose server is stopped while it waits for its prompt starts another", async () => {
  const box = await sandbox();
  await box.xal(["stop"]);
  box.model.otherwise("Hello.");
  const running = promisify(execFile)(process.execPath, [XAL_BIN, "run"], { cwd: box.cwd, env: box.env });
  await until(() => box.exists(join(box.home, "server.json")));
  await box.xal(["stop"]);
  running.child.stdin.end("Hi");
  expect((await running).stdout).toBe("Hello.\n");
});

test("a background server leaves when idle", async () => {
  const box = await sandbox({ env: { XAL_IDLE_SECONDS: "1" } });
  await until(() => !box.exists(join(box.home, "server.json")));
  expect((await statusOf(box)).running).toBe(false);
});

test("serve takes over from an idle background server, and refuses to run twice", async () => {
  const box = await sandbox();
  const { child, output, finished } = box.start(["serve", "--port", "0", "--no-open"]);
  await until(() => /^http:\/\/127\.0\.0\.1:\d+\//.test(output.stdout));
  expect(await statusOf(box)).toMatchObject({ pid: child.pid, background: false });
  expect(await box.xal(["serve", "--no-open"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("already running"),
  });
  child.kill("SIGINT");
  expect((await finished).code).toBe(0);
});

test("after an upgrade the old server is replaced, but never in the middle of a turn", async () => {
  const box = await sandbox();
  const upgraded = join(box.root, "upgraded");
  cpSync(join(CHECKOUT, "dist"), join(upgraded, "dist"), { recursive: true });
  cpSync(join(CHECKOUT, "package.json"), join(upgraded, "package.json"));
  symlinkSync(join(CHECKOUT, "node_modules"), join(upgraded, "node_modules"));
  const { build, pid } = await statusOf(box);
  for (const name of readdirSync(join(upgraded, "dist"), { recursive: true }).filter((file) => file.endsWith("js"))) {
    const path = join(upgraded, "dist", name);
    writeFileSync(path, readFileSync(path, "utf8").replaceAll(build, "newer"));
  }
  const newer = () =>
    promisify(execFile)(process.execPath, [join(upgraded, "dist/xal.cjs"), "sessions"], { env: box.env });

  box.model.script(stalling("Working. "));
  const chat = await box.chat();
  await chat.send("Long job");
  await expect(newer()).rejects.toThrow("still working");
  expect((await statusOf(box)).pid).toBe(pid);
  await chat.interrupt();
  expect((await newer()).stdout).toContain("Long job");
  expect((await statusOf(box)).build).toBe("newer");

  rmSync(join(upgraded, "dist"), { recursive: true });
  box.model.script(call("bash", { command: "echo still $((1+1))" }), "Done.");
  await (await box.chat()).say("Its files are gone");
  expect(JSON.stringify(box.model.requests.at(-1).body)).toContain("still 2");
});

test("everything in the home is the user's alone", async () => {
  const box = await sandbox();
  box.model.script(call("bash", { command: "seq 100000; node -e 'fs.writeFileSync(`x`, ``)'" }), "Done.");
  await box.run("Go", ["--mode", "yolo", "--profile"]);
  await box.xal(["usage"]);
  const entries = ["", ...readdirSync(box.home, { recursive: true })];
  expect(entries).toContain("outputs");
  expect(entries.filter((entry) => statSync(join(box.home, entry)).mode & 0o077)).toEqual([]);
});

test("sessions are listed, searched, renamed, exported and deleted", async () => {
  const box = await sandbox();
  box.model.script(call("bash", { command: "echo '```'" }), "The Größe is 42.", "日本語 here.");
  const [{ id }] = (await box.run('Measure "it" 100%')).events;
  await box.run("Other");
  const found = async (words) =>
    JSON.parse((await box.xal(["sessions", "--json", "--search", words])).stdout).map(({ title }) => title);
  for (const words of ["GRÖßE", "42", '"it"', "100%", "easur"])
    expect(await found(words)).toEqual(['Measure "it" 100%']);
  expect([await found("本語"), await found("a OR b*"), await found("%%")]).toEqual([["Other"], [], []]);

  const { api } = await box.server();
  await api.call("PATCH /sessions/:id", { param: { id }, json: { title: "Renamed" } });
  const markdown = (await box.xal(["sessions", "export", id])).stdout;
  expect(markdown).toMatch(/^# Renamed\n[\s\S]*````\n```\n````[\s\S]*The Größe is 42\./);
  const lines = (await box.xal(["sessions", "export", id, "--format", "jsonl"])).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([lines[0].type, lines.at(-1).type]).toEqual(["session", "turn_ended"]);

  await box.xal(["sessions", "delete", id]);
  expect(await found("Größe")).toEqual([]);
  expect((await box.xal(["sessions"])).stdout).not.toContain("Renamed");
});
