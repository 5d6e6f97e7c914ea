import { spawnSync } from "node:child_process";
import { chmodSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { toolBench } from "../../testing/tool-bench";
import { applySplices, splicesBetween, viewOf } from "./splice";

const SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c";
const latin1 = (text) => Buffer.from(text, "latin1");

describe("edit", () => {
  test.each([
    ["CRLF", "\ta\r\n\tb\r\n", "\ta\n\tb", "\ta\n\tx\n\tb", "\ta\r\n\tx\r\n\tb\r\n"],
    ["CRLF typed against LF", "a\nb\n", "a\r\nb", "a\r\nx\r\nb", "a\nx\nb\n"],
    ["mixed line ends", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", "A\r\nb\nc\r\nD\n"],
    ["no final newline", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
    ["a BOM", "\xef\xbb\xbfone\n", "one", "two", "\xef\xbb\xbftwo\n"],
    ["bytes that are not UTF-8", "caf\xe9 = 1; \xff\n", "caf\ufffd = 1", "caf\ufffd = 2", "caf\xe9 = 2; \xff\n"],
    ["replacement patterns", "x", "x", "$& $$ $1 $`", "$& $$ $1 $`"],
    ["emoji that share a half", "\xf0\x9f\x98\x80", "😀", "😁", "\xf0\x9f\x98\x81"],
  ])("keeps all else with %s", async (_, before, old, replacement, after) => {
    const { call, text } = await toolBench({ f: latin1(before) });
    expect((await call("edit", { path: "f", old, new: replacement })).isError).toBeFalsy();
    expect(text("f", "latin1")).toBe(after);
  });

  test("keeps modes, symbolic links and hard links", async () => {
    const { call, at, text } = await toolBench({ "run.sh": "echo 1\n", shared: "long old text\n" });
    chmodSync(at("run.sh"), 0o775);
    symlinkSync("run.sh", at("link"));
    linkSync(at("shared"), at("twin"));
    await call("edit", { path: "link", old: "1", new: "2" });
    await call("edit", { path: "shared", old: "long old", new: "new" });
    expect(lstatSync(at("link")).isSymbolicLink()).toBe(true);
    expect([text("run.sh"), text("twin")]).toEqual(["echo 2\n", "new text\n"]);
    expect(statSync(at("run.sh")).mode & 0o777).toBe(0o775);
  });

  test("names the lines of an ambiguous match, and replaces them all when asked", async () => {
    const { call, text } = await toolBench({ f: "x\r\ny\r\nx\r\n" });
    expect((await call("edit", { path: "f", old: "x", new: "z" })).output).toContain("2 times in f (lines 1, 3)");
    const { details } = await call("edit", { path: "f", old: "x", new: "é\nz", all: true });
    expect(text("f")).toBe("é\r\nz\r\ny\r\né\r\nz\r\n");
    expect(details).toMatchObject({ kind: "diff", path: "f", added: 4, removed: 2, created: false });
  });

  test("edits the middle of a long file, and does not search it for a hint", async () => {
    const long = Array.from({ length: 200_000 }, (_, index) => `line ${index} here\n`).join("");
    const { call, text } = await toolBench({ f: long });
    expect((await call("edit", { path: "f", old: "line  7 here", new: "" })).output).toContain("Read the file");
    const { details } = await call("edit", { path: "f", old: "line 99999 here", new: "x" });
    expect(details.patch).toMatch(/^@@ -99997,7 \+99997,7 @@\n( .*\n){3}-line 99999 here\n\+x\n/);
    expect(text("f") === long.replace("line 99999 here", "x")).toBe(true);
  });

  test("shows the closest lines when only the spacing differs, and changes nothing", async () => {
    const { call, text } = await toolBench({ f: "top\nif (ready) {\n\tstart();\n}\n" });
    const result = await call("edit", { path: "f", old: "if (ready) {\n  start();", new: "" });
    expect(result.output).toContain("2\tif (ready) {\n3\t\tstart();");
    expect(text("f")).toContain("start");
  });

  test("refuses to write a placeholder for an undecodable byte", async () => {
    const { call, text } = await toolBench({ f: latin1("a \xe9 b") });
    expect((await call("edit", { path: "f", old: "a \ufffd b", new: "c \ufffd d" })).output).toContain("not UTF-8");
    expect(text("f", "latin1")).toBe("a \xe9 b");
  });
});

describe("write", () => {
  test("creates folders, and follows a link to a file that does not exist yet", async () => {
    const { call, at, text } = await toolBench();
    expect((await call("write", { path: "a/b/c", content: "1\n" })).details).toMatchObject({
      created: true,
      patch: "@@ -0,0 +1,1 @@\n+1",
    });
    symlinkSync("target", at("link"));
    await call("write", { path: "link", content: "2" });
    expect([text("a/b/c"), text("target")]).toEqual(["1\n", "2"]);
  });

  test("overwrites only what the model has seen as it is now", async () => {
    const { call, put, at, text } = await toolBench({ f: "one\n" });
    const overwrite = async () => (await call("write", { path: "f", content: "model\n" })).output;
    expect(await overwrite()).toContain("Read it before");
    await call("read", { path: "f" });
    put("f", "one\nuser\n");
    expect(await overwrite()).toContain("changed since you read it");
    expect((await call("edit", { path: "f", old: "one", new: "two" })).output).toContain("other changes");
    expect(await overwrite()).toContain("changed since you read it");
    expect(text("f")).toBe("two\nuser\n");
    await call("read", { path: "f" });
    await call("edit", { path: "f", old: "two", new: "three" });
    utimesSync(at("f"), 1, 1);
    expect(await overwrite()).toContain("Changed f");
  });

  test("keeps the byte-order mark and line ends, which the model cannot see", async () => {
    const { call, text } = await toolBench({ f: "\ufeffa\r\nb\r\n" });
    await call("read", { path: "f" });
    await call("write", { path: "f", content: "x\nb\nc\n" });
    expect(text("f")).toBe("\ufeffx\r\nb\r\nc\r\n");
  });

  test("a write that runs out of room leaves the file whole, with or without hard links", async () => {
    const { at, cwd, text } = await toolBench({ plain: "precious", linked: "precious" });
    linkSync(at("linked"), at("twin"));
    const script = `const { saveFile } = require(${JSON.stringify(`${import.meta.dirname}/save.ts`)});
      for (const path of process.argv.slice(1)) {
        try { saveFile(path, Buffer.alloc(4e6), require("fs").statSync(path)); } catch (error) { console.log(error.code); }
      }`;
    const node = [process.execPath, "--require", "tsx/cjs", "-e", script, at("plain"), at("linked")];
    const { stdout } = spawnSync("/bin/sh", ["-c", 'ulimit -f 2000; exec "$@"', "sh", ...node], { env: {} });
    expect(String(stdout)).toBe("EFBIG\nEFBIG\n");
    expect([text("plain"), text("linked")]).toEqual(["precious", "precious"]);
    expect(readdirSync(cwd).sort()).toEqual(["linked", "plain", "twin"]);
  });
});

test("the redaction marker never takes a secret's place", async () => {
  const { call, text } = await toolBench({ f: `key=${SECRET}\nport=1\n` }, { secrets: [SECRET] });
  expect((await call("read", { path: "f" })).output).toBe("1\tkey=[REDACTED]\n2\tport=1");
  for (const [name, input] of [
    ["write", { content: "key=[REDACTED]\nport=2\n" }],
    ["edit", { old: "key=[REDACTED]\nport=1", new: "key=[REDACTED]\nport=2" }],
    ["edit", { old: "port=1", new: "copy=[REDACTED]" }],
    ["write", { path: "moved", content: "key=[REDACTED]\nport=1\n" }],
  ]) {
    expect((await call(name, { path: "f", ...input })).output).toContain("stands for a secret");
  }
  const { details } = await call("edit", { path: "f", old: "port=1", new: "port=2" });
  expect(details.patch).toBe("@@ -1,2 +1,2 @@\n key=[REDACTED]\n-port=1\n+port=2");
  expect(text("f")).toBe(`key=${SECRET}\nport=2\n`);
  expect((await call("write", { path: "log.js", content: 'hide("[REDACTED]")' })).output).toContain("Created");
});

describe("for any text", () => {
  const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((all) => all.join(""));
  const typed = textOf("a", "b", "\n", "\n", "é", "😀", "😁");
  const stored = textOf("a", "b", "\n", "\r\n", "\xc3\xa9", "\xf0\x9f\x98\x80", "\xe9", "\xf0\x9f", "\xff").map(latin1);
  const options = { seed: 7, numRuns: 2000 };

  test("splices give the wanted text", () => {
    const property = fc.property(stored, typed, (bytes, wanted) => {
      expect(viewOf(applySplices(bytes, splicesBetween(viewOf(bytes), wanted)))).toBe(wanted);
    });
    fc.assert(property, options);
  });

  test("a splice keeps the bytes on both sides", () => {
    const property = fc.property(stored, stored, (left, right) => {
      const around = (middle) => Buffer.concat([left, Buffer.from(middle), right]);
      const [before, after] = [around("<old>"), around("<new>")];
      const from = viewOf(before).indexOf("old");
      expect(applySplices(before, [{ from, to: from + 3, text: "new" }])).toEqual(after);
    });
    fc.assert(property, options);
  });
});
