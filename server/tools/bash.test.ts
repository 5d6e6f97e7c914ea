import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { numbersIn, stillRunning } from "../../testing/processes";
import { toolBench } from "../../testing/tool-bench";
import { boundOutput, MAX_SAVED_BYTES } from "./output";

const SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c";

describe("bash", () => {
  test("gives both streams in order, without colours, and the exit code", async () => {
    const { call } = await toolBench();
    const command =
      "echo a; echo b >&2; echo c >/dev/stderr; echo d | tee /dev/stdout; printf '\\e[31me\\e[0m'; exit 3";
    expect(await call("bash", { command })).toMatchObject({
      output: "a\nb\nc\nd\nd\ne\n[Exit code 3]",
      isError: true,
      details: { kind: "command", exitCode: 3 },
    });
  });

  test("takes a command literally, however long, in the launch's environment and without start-up files", async () => {
    const { call, base } = await toolBench({}, { env: { FROM_LAUNCH: "yes" } });
    writeFileSync(join(base, ".bashrc"), "echo from bashrc");
    const bash = async (command) => (await call("bash", { command })).output;
    expect(await bash(`echo '$& $$ \\n' $# $FROM_LAUNCH $VITEST`)).toBe("$& $$ \\n 0 yes\n");
    expect((await bash(`wc -c <<'END'\n${"x".repeat(140_000)}\nEND`)).trim()).toBe("140001");
    expect(await bash("echo (")).toContain("syntax error");
  });

  test("returns when the shell exits, and later calls get none of what it left running", async () => {
    const { call, at } = await toolBench();
    const { output } = await call("bash", {
      command: "while :; do echo late; touch alive; sleep 0.01; done & echo ok",
    });
    expect(output).toMatch(/^ok\n.*still running/ms);
    expect((await call("bash", { command: "sleep 0.1; echo next" })).output).toBe("next\n");
    rmSync(at("alive"), { force: true });
    await expect.poll(() => existsSync(at("alive"))).toBe(true);
  });

  test("a timeout ends the command", async () => {
    const { call, text } = await toolBench({ pids: "" });
    const result = await call("bash", { command: "sleep 300 & echo $! $$ >pids; sleep 300", timeout: 0.5 });
    expect(result).toMatchObject({ isError: true, details: { timedOut: true } });
    expect(await stillRunning(numbersIn(text("pids")))).toEqual([]);
  });

  test("output shows live, and an interruption keeps it and ends even a process that ignores signals", async () => {
    const { call } = await toolBench();
    const abort = new AbortController();
    const command = "(trap '' TERM; sleep 300 & echo $!; wait) & sleep 300";
    const { output } = await call("bash", { command }, { signal: abort.signal, emit: () => abort.abort() });
    expect(output).toMatch(/^\d+\n\[Interrupted\]$/);
    expect(await stillRunning(numbersIn(output))).toEqual([]);
  });

  test.each([
    ["with", "yes 0123456789abcdefghijklmnopqrstuvwxyz"],
    ["without", "cat /dev/zero"],
  ])("700 MB %s newlines take flat memory and bounded disk", async (_, source) => {
    const { call } = await toolBench();
    const before = process.memoryUsage.rss();
    let peak = before;
    const emit = () => {
      peak = Math.max(peak, process.memoryUsage.rss());
    };
    const result = await call("bash", { command: `printf HEAD; ${source} | head -c 700000000; printf TAIL` }, { emit });
    expect(result.output).toMatch(/^HEAD.*of 700000008 bytes left out.*TAIL$/s);
    expect(Buffer.byteLength(result.output)).toBeLessThanOrEqual(30_000);
    expect(peak - before).toBeLessThan(200 * 2 ** 20);
    expect(statSync(result.overflowPath).size).toBeLessThanOrEqual(MAX_SAVED_BYTES);
    const saved = readFileSync(result.overflowPath, "latin1");
    expect(saved.slice(0, 4) + saved.slice(-4)).toBe("HEADTAIL");
  });

  test("no pager, editor or prompt waits", async () => {
    const hang = "sleep 300 #";
    const { call } = await toolBench({ f: "1" }, { env: { PAGER: hang, GIT_PAGER: hang, GIT_EDITOR: hang } });
    const git = "git -c user.name=a -c user.email=a@example.com";
    const command = `git init -q; git add f; ${git} commit; ${git} commit -qm first; git --paginate log; cat; read </dev/tty`;
    const { output, details } = await call("bash", { command, timeout: 30 });
    expect(output).toMatch(/empty commit message.*first.*\/dev\/tty/s);
    expect(details.timedOut).toBe(false);
  });

  test("a secret split across chunks reaches neither the model nor the disk", async () => {
    const { call } = await toolBench({}, { secrets: [SECRET], maxOutputBytes: 1000 });
    const command = `seq 1000; printf ${SECRET.slice(0, 9)}; sleep 0.1; printf ${SECRET.slice(9)}`;
    const { output, overflowPath } = await call("bash", { command });
    expect(output).toMatch(/1000\n\[REDACTED\]$/);
    expect(readFileSync(overflowPath, "utf8")).toMatch(/^1\n2\n.*1000\n\[REDACTED\]$/s);
    expect(statSync(overflowPath).mode & 0o777).toBe(0o600);
  });

  test("says why it cannot start", async () => {
    const gone = await toolBench();
    rmSync(gone.cwd, { recursive: true });
    expect((await gone.call("bash", { command: "true" })).output).toContain("no longer exists");
    const bare = await toolBench({}, { env: { PATH: "/nowhere" } });
    expect((await bare.call("bash", { command: "true" })).output).toContain("not on the PATH");
  });
});

describe("a background command", () => {
  test("can be followed, and wakes the session with its result", async () => {
    const { call, jobs, notices, put } = await toolBench();
    const command = "echo one; until [ -e go ]; do sleep 0.02; done; echo two; exit 4";
    const { details, overflowPath } = await call("bash", { command, background: true });
    const get = async (path) => (await jobs.routes.request(path)).json();
    await expect.poll(() => get(`/jobs/${details.jobId}/output`)).toEqual({ text: "one\n", cursor: 4, skipped: false });
    expect((await call("read", { path: overflowPath })).output).toBe("1\tone");
    put("go", "");
    await expect.poll(() => notices).toMatchObject([{ text: expect.stringMatching(/code 4.*one\ntwo/s), wake: true }]);
    expect((await get(`/jobs/${details.jobId}/output?after=4`)).text).toBe("two\n");
    expect(await get("/jobs?sessionId=session")).toMatchObject([{ title: command, state: "failed" }]);
    expect(await get("/jobs?sessionId=other")).toEqual([]);
  });

  test.each(["sleep 300 & echo $!; wait", "sleep 300 & echo $!"])("%j is stopped by the user", async (command) => {
    const { call, jobs, notices } = await toolBench();
    const { jobId } = (await call("bash", { command, background: true })).details;
    await expect.poll(() => jobs.output(jobId, 0).text).toMatch(/\d\n/);
    const response = await jobs.routes.request(`/jobs/${jobId}/stop`, { method: "POST" });
    expect(await response.json()).toMatchObject({ state: "stopped" });
    expect(await stillRunning(numbersIn(jobs.output(jobId, 0).text))).toEqual([]);
    expect(notices).toMatchObject([{ text: expect.stringContaining("by the user"), wake: false }]);
  });

  test("is stopped by the command that the model is given", async () => {
    const { call, jobs } = await toolBench();
    const { output } = await call("bash", { command: "sleep 300", background: true });
    await call("bash", { command: /kill .*/.exec(output)[0] });
    await expect.poll(() => jobs.list()).toMatchObject([{ state: "stopped" }]);
  });

  test("obeys a timeout only if it is given one", async () => {
    const { call, jobs } = await toolBench();
    await call("bash", { command: "sleep 300", background: true, timeout: 0.05 });
    await expect.poll(() => jobs.list()).toMatchObject([{ state: "failed", detail: "Timed out after 0.05 s" }]);
  });
});

test("bounded output fits, keeps whole characters at both ends, and saves all of it", async () => {
  const overflowPath = (await toolBench()).at("saved/output.txt");
  const texts = fc.array(fc.constantFrom("word ", "\n", "é", "😀", "語"), { minLength: 800, maxLength: 2000 });
  const property = fc.property(texts, fc.integer({ min: 400, max: 799 }), (pieces, maxOutputBytes) => {
    const text = pieces.join("");
    const bounded = boundOutput(text, { maxOutputBytes, overflowPath });
    const [head, omitted, tail] = bounded.split(/\n\[… (\d+) .* …\]\n/);
    expect(Buffer.byteLength(bounded)).toBeLessThanOrEqual(maxOutputBytes);
    expect(bounded.isWellFormed() && text.startsWith(head) && text.endsWith(tail)).toBe(true);
    expect(Buffer.byteLength(head + tail) + Number(omitted)).toBe(Buffer.byteLength(text));
    expect(readFileSync(overflowPath, "utf8")).toBe(text);
  });
  fc.assert(property, { seed: 7 });
});
