import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createConfig } from "../../workspace/config";
import { meterEvents } from "./bounded-fetch";
import { configuredServers, SERVER_NAME } from "./config";
import { renderToolResult } from "./content";
import { createDeadline } from "./deadline";
import { aliasOf, toolNameOf } from "./names";
import { readEntries } from "./project-file";
import { splitLines } from "./stdio-transport";

const check = (property) => fc.assert(property, { seed: 5 });
const ROOT = "${XAL_PROJECT_ROOT}";

function serversIn(...layers) {
  const scopes = ["user", "project"];
  const data = (servers) => ({ pluginConfig: { mcp: { servers } } });
  return configuredServers(
    createConfig(layers.map((servers, index) => ({ scope: scopes[index], path: scopes[index], data: data(servers) }))),
  );
}

describe("pluginConfig.mcp", () => {
  const stdio = { transport: "stdio", command: "x", args: ["y"] };

  test.each([
    [{ Upper: stdio }, "lower-case letter"],
    [{ a: { command: "x" } }, '"transport"'],
    [{ a: { transport: "sse", url: "x" } }, "a.transport"],
    [{ a: { transport: "http" } }, 'needs "url"'],
    [{ a: { ...stdio, autoApprove: [] } }, "a.autoApprove"],
    [{ a: { ...stdio, url: "x" } }, "a.url: it does not apply"],
    [{ a: { ...stdio, timeoutMs: 0 } }, "a.timeoutMs"],
    [{ a: { ...stdio, env: { PORT: 1 } } }, "a.env.PORT"],
  ])("refuses %j", (servers, message) => expect(() => serversIn(servers)).toThrow(message));

  test("a changed transport ignores what it inherited", () => {
    const http = { transport: "http", url: "http://localhost/mcp" };
    const [{ definition, layer }] = serversIn({ a: { ...stdio, timeoutMs: 5 } }, { a: http });
    expect([definition, layer.scope]).toEqual([{ ...http, timeoutMs: 5 }, "project"]);
  });
});

describe(".mcp.json", () => {
  const read = (entry) => readEntries({ mcpServers: { a: entry } }, ".mcp.json")[0];

  test.each([
    [{ url: "u", note: "" }, { transport: "http", url: "u" }, ["note"]],
    [{ type: "SSE", serverUrl: "u", args: null }, { transport: "http", url: "u" }, []],
    [{ type: "streamable-http", url: "u", disabled: true }, { transport: "http", url: "u", enabled: false }, []],
    [
      { command: "c", args: [80, "${workspaceFolder}/a"], cwd: "./b", env: { K: "${env:K}" }, alwaysAllow: ["t"] },
      { transport: "stdio", command: "c", args: ["80", `${ROOT}/a`], cwd: `${ROOT}/b`, env: { K: "${K}" } },
      ["alwaysAllow"],
    ],
    [{ command: "c", disabledTools: ["t"] }, { transport: "stdio", command: "c", cwd: ROOT, disabledTools: ["t"] }, []],
    [
      { Command: "c", cwd: "${DIR:-web}", disabled_tools: ["t"] },
      { transport: "stdio", command: "c", cwd: `${ROOT}/\${DIR:-web}`, disabledTools: ["t"] },
      [],
    ],
  ])("accepts %j", (entry, definition, unusedFields) => {
    expect(read(entry)).toEqual({ name: "a", originalName: "a", definition, unusedFields });
  });

  test.each([
    [{ command: "c", args: "a b" }, "args: must be a list"],
    [{ command: "c", disabled: "yes" }, "disabled"],
    [{ command: "c", url: "u" }, "both"],
    [{ type: "ws", url: "u" }, '"ws" is not supported'],
    [{ url: "${input:address}" }, "editor"],
    ["c", "must be an object"],
  ])("refuses %j", (entry, reason) => expect(read(entry).refusal).toContain(reason));

  test("needs no wrapper", () => {
    const entries = readEntries({ $schema: "s", "2D Plots": { command: "c" } }, ".mcp.json");
    expect(entries).toMatchObject([{ name: "mcp-2d-plots", originalName: "2D Plots" }]);
  });

  test("whatever it holds, what is offered has unique names and is valid configuration", () => {
    const field = fc.constantFrom("type", "command", "url", "args", "env", "cwd", "headers", "enabled", "oauth", "x");
    const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom("stdio", "http", ["a"], { K: "v" }));
    const name = fc.oneof(fc.string({ unit: "grapheme", maxLength: 60 }), fc.constantFrom("a", "A", "a-2", "A "));
    check(
      fc.property(fc.dictionary(name, fc.dictionary(field, value, { maxKeys: 3 })), (mcpServers) => {
        const entries = readEntries({ mcpServers }, ".mcp.json");
        expect(new Set(entries.map((entry) => entry.name)).size).toBe(entries.length);
        for (const { name, definition } of entries) {
          expect(name).toMatch(SERVER_NAME);
          if (definition) expect(serversIn({ [name]: definition })).toHaveLength(1);
        }
      }),
    );
  });
});

test("tool names are valid everywhere, differ, and keep their server's prefix", () => {
  const server = fc.constantFrom("a", "a_", "a__b", "s".repeat(48), "s".repeat(49), "s".repeat(200));
  const tool = fc.string({ unit: fc.constantFrom("b", "_", ".", "é", "b__", "x".repeat(30)), minLength: 1 });
  check(
    fc.property(fc.uniqueArray(fc.tuple(server, tool), { selector: String, maxLength: 50 }), (pairs) => {
      const names = pairs.map((pair) => toolNameOf(...pair));
      expect(new Set(names).size).toBe(pairs.length);
      for (const [index, name] of names.entries()) {
        expect(name).toMatch(/^[\w-]{1,64}$/);
        expect((aliasOf(pairs[index][0], name) ?? name).startsWith(`mcp__${pairs[index][0]}__`)).toBe(true);
      }
    }),
  );
});

function chunksOf(text, size) {
  const bytes = Buffer.from(text);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
}
const words = fc.array(fc.string({ unit: fc.constantFrom("a", "é", "😀"), minLength: 1 }));
const chunkSize = fc.integer({ min: 1, max: 9 });

test("lines survive any chunking", () => {
  check(
    fc.property(words, fc.constantFrom("\n", "\r\n", "\n\n"), chunkSize, (lines, ending, size) => {
      const seen = [];
      const push = splitLines(100, (line) => seen.push(line));
      expect(chunksOf(lines.map((line) => line + ending).join(""), size).every(push)).toBe(true);
      expect(seen).toEqual(lines);
    }),
  );
});

test("the bound holds for each event of a stream, over all of its lines", () => {
  check(
    fc.property(fc.array(words), fc.constantFrom("\n", "\r\n", "\r"), chunkSize, (events, ending, size) => {
      const stream = events.map((lines) => lines.join(ending) + ending + ending).join("");
      const fits = events.every((lines) => Buffer.byteLength(lines.join("")) <= 100);
      expect(chunksOf(stream, size).every(meterEvents(100))).toBe(fits);
    }),
  );
});

test("structured content is shown unless the text already says it", () => {
  const render = (text, structuredContent) =>
    renderToolResult({ content: [{ type: "text", text }], structuredContent });
  expect(render('{\n  "a": 1\n}', { a: 1 })).toBe('{\n  "a": 1\n}');
  expect(render("two\nlines", { content: "two\nlines" })).toBe("two\nlines");
  expect(render("Found it.", { id: 7 })).toBe('Found it.\n{"id":7}');
});

test("a deadline waits while a form is open", async () => {
  let looks = 0;
  const { signal } = createDeadline(1, [], () => ++looks < 3);
  await expect.poll(() => signal.aborted).toBe(true);
  expect([looks, signal.reason.message]).toEqual([3, expect.stringContaining("timeoutMs")]);
});
