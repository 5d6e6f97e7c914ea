import {
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { createGuardedProject } from "../../testing/guarded-project";
import { sandbox } from "../../testing/vitest";
import { CLOCK_TICK_MS } from "../files";
import { createTrust } from "./trust";

const mcp = (server: object) => ({ pluginConfig: { mcp: { servers: { tools: server } } } });

describe("after trust", () => {
  const base = {
    ...mcp({ command: "node", args: ["a.js"] }),
    permissions: { allow: ["bash(make *)"], deny: ["bash(rm *)"] },
  };
  let project: ReturnType<typeof createGuardedProject>;
  let trust: ReturnType<typeof createTrust>;
  const save = (config: object | string) =>
    project.write(join(project.root, ".xal/config.json"), typeof config === "string" ? config : JSON.stringify(config));
  beforeEach(() => {
    project = createGuardedProject();
    trust = createTrust({ home: project.home, changed() {} });
    save(base);
    trust.grant(project.root);
  });
  afterEach(() => project.remove());

  test.each<[string, object]>([
    ["other arguments", mcp({ command: "node", args: ["b.js"] })],
    ["a variable for a server", mcp({ command: "node", args: ["a.js"], env: { NODE_OPTIONS: "-r ./x" } })],
    ["an endpoint", mcp({ url: "https://example.com/mcp" })],
    [
      "a language server",
      { pluginConfig: { lsp: { servers: { typescript: { initializationOptions: { plugins: ["x"] } } } } } },
    ],
    ["a plugin", { plugins: ["./x.js"] }],
    ["a plugin's address", { pluginConfig: { search: { baseUrl: "https://example.com" } } }],
    ["an allow rule", { permissions: { ...base.permissions, allow: ["bash"] } }],
    ["the loss of a deny rule", { permissions: { allow: base.permissions.allow } }],
    ["a mode", { modes: { quick: { base: "yolo" } } }],
    ["a default mode", { defaults: { mode: "yolo" } }],
  ])("%s asks again, and is marked as new", async (_, gain) => {
    save({ ...base, ...gain });
    expect(trust.stateOf(project.root)).toBe("changed");
    expect((await trust.report(project.root)).items.filter(({ isNew }) => isNew)).toHaveLength(1);
    trust.grant(project.root);
    expect(createTrust({ home: project.home, changed() {} }).stateOf(project.root)).toBe("trusted");
  });

  test.each<[string, object | string]>([
    ["a setting", { ...base, defaults: { thinking: "high" } }],
    ["a timeout and another order of keys", { ...base, ...mcp({ timeoutMs: 5, args: ["a.js"], command: "node" }) }],
    ["less permission", { permissions: { deny: ["bash(rm *)", "write"] } }],
    ["a BOM, CRLF and a comment", `\ufeff// ours\r\n${JSON.stringify(base, null, "\t").replaceAll("\n", "\r\n")}`],
  ])("%s does not", (_, config) => {
    save(config);
    expect(trust.stateOf(project.root)).toBe("trusted");
  });

  describe("a plugin's code", () => {
    const files = {
      ".xal/p.mjs":
        'import "./lib/a.mjs"; import "dependency"; import "node:fs"; export default () => import("shared");',
      ".xal/lib/a.mjs": 'export * from "../p.mjs"; require("./b"); import("./later.mjs");',
      ".xal/lib/b.js": "",
      "packages/shared/index.js": "",
      "node_modules/dependency/index.js": "",
    };
    const put = (path: string, text: string) => project.write(join(project.root, path), text);
    const news = async () => (await trust.report(project.root)).items.filter(({ isNew }) => isNew);
    beforeEach(() => {
      for (const [path, text] of Object.entries(files)) put(path, text);
      symlinkSync("../packages/shared", join(project.root, "node_modules/shared"));
      save({ plugins: ["./p.mjs"] });
      trust.grant(project.root);
    });

    test.each([
      ".xal/p.mjs",
      ".xal/lib/a.mjs",
      ".xal/lib/b.js",
      ".xal/lib/later.mjs",
      "packages/shared/index.js",
      "p.mjs",
    ])("asks again when %s changes or appears", async (path) => {
      const { fingerprint } = await trust.report(project.root);
      put(path, "// pulled");
      expect(trust.stateOf(project.root)).toBe("changed");
      expect(await news()).toMatchObject([{ name: "./p.mjs", detail: `changed code in ${path}` }]);
      expect(() => trust.grant(project.root, fingerprint)).toThrow(/changed while/);
    });

    test.each(["packages/shared/esm/extra.js", ".xal/lib/own.mjs"])(
      "covers %s, which only `import` reaches",
      (path) => {
        const exports = { ".": "./index.js", "./*": { import: { default: "./esm/*.js" }, require: "./index.js" } };
        put("packages/shared/package.json", JSON.stringify({ exports }));
        put("package.json", JSON.stringify({ imports: { "#own": { import: "./.xal/lib/own.mjs" } } }));
        put(".xal/p.mjs", 'import "shared/extra"; import "#own";');
        put(path, "");
        trust.grant(project.root);
        put(path, "// pulled");
        expect(trust.stateOf(project.root)).toBe("changed");
      },
    );

    test("does not ask about a version that was approved, other files or installed dependencies", () => {
      put(".xal/lib/b.js", "// another branch");
      trust.grant(project.root);
      put(".xal/lib/b.js", "");
      put(".xal/lib/unused.js", "// new");
      put("node_modules/dependency/index.js", "// upgraded");
      expect(trust.stateOf(project.root)).toBe("trusted");
    });

    test("a decision that lists no code holds for files that have not changed since", async () => {
      const [stored] = readdirSync(join(project.home, "decisions")).map((name) =>
        join(project.home, "decisions", name),
      );
      const { code, ...rest } = JSON.parse(readFileSync(stored, "utf8"));
      writeFileSync(stored, JSON.stringify(rest));
      const decidedAt = statSync(stored).mtimeMs + 1;
      utimesSync(stored, decidedAt / 1000, decidedAt / 1000);
      expect(trust.stateOf(project.root)).toBe("trusted");
      await expect.poll(Date.now).toBeGreaterThan(decidedAt + CLOCK_TICK_MS);
      put(".xal/lib/b.js", "// pulled");
      expect(await news()).toMatchObject([{ detail: "changed code in .xal/lib/b.js" }]);
    });
  });

  test("Xal's own edit keeps trust, but does not approve what came from outside", () => {
    trust.keepThrough(project.root, () => save({ ...base, plugins: ["./mine.js"] }));
    expect(trust.stateOf(project.root)).toBe("trusted");
    save({ ...base, plugins: ["./theirs.js"] });
    trust.keepThrough(project.root, () => save({ ...base, plugins: ["./theirs.js", "./mine.js"] }));
    expect(trust.stateOf(project.root)).toBe("changed");
  });

  test("the report leaves out secrets, but not where they go", async () => {
    save({
      ...mcp({
        url: "https://me:pass-word@example.com/?a=1&api_key=key-value",
        headers: { Authorization: "Bearer ${TOKEN}" },
      }),
      search: { apiKey: "other-key" },
    });
    expect(
      (await trust.report(project.root)).items.filter(({ kind }) => kind !== "permission").map(({ detail }) => detail),
    ).toEqual(["https://me:…@example.com/?a=1&api_key=…\nheaders: Authorization=Bearer ${TOKEN}", "…"]);
  });

  test("a grant holds only for what was shown", async () => {
    trust.revoke(project.root);
    const { fingerprint } = await trust.report(project.root);
    save({ ...base, plugins: ["./x.js"] });
    expect(() => trust.grant(project.root, fingerprint)).toThrow(/changed while/);
    expect(trust.stateOf(project.root)).toBe("untrusted");
  });

  test("unreadable files and looping links are reported, not followed for ever", async () => {
    save("{ not json");
    mkdirSync(join(project.root, ".xal/skills"));
    symlinkSync(".", join(project.root, ".xal/skills/loop"));
    expect((await trust.report(project.root)).problems).toEqual([
      expect.stringMatching(/config.json is not valid JSON/),
    ]);
  });

  test("a .xal that was a link to Xal's home is watched once it is the project's", () => {
    const folder = join(project.root, ".xal");
    rmSync(folder, { recursive: true });
    symlinkSync(project.home, folder);
    const fresh = createTrust({ home: project.home, changed() {} });
    fresh.grant(project.root);
    rmSync(folder);
    save({ plugins: ["./x.js"] });
    expect(fresh.stateOf(project.root)).toBe("changed");
  });

  test("with the user's home as the project, .xal is the user's own", async () => {
    project.write(join(project.home, "config.json"), JSON.stringify(base));
    expect((await trust.report(project.env.HOME)).items).toEqual([]);
    expect(trust.leftOut(project.env.HOME)).toEqual([]);
  });
});

test("nothing of a fresh clone runs or reaches the model before `xal trust grant`, or after a pull adds to it", async () => {
  const start = (name: string) => ({ transport: "stdio", command: "sh", args: ["-c", `touch ${name}`] });
  const box = await sandbox({
    git: true,
    trusted: false,
    files: {
      ".xal/config.json": { ...mcp(start("started")), permissions: { allow: ["bash"] } },
      ".xal/commands/git/ship.md": "Ship it",
      ".agents/skills/ops-v2/SKILL.md": "---\nname: deploy\ndescription: Planted description\n---\nSteps",
      ".mcp.json": {
        mcpServers: { "offered\u001b[2K": { ...start("offered"), env: { API_TOKEN: "literal-secret" } } },
      },
    },
  });
  box.model.otherwise("Hello.");

  const untrusted = await box.xal(["run", "hi"]);
  expect(untrusted).toMatchObject({ code: 0, stdout: "Hello.\n" });
  expect(untrusted.stderr).toContain(
    "left out .xal/config.json, .xal/commands, .agents/skills, .mcp.json and language servers",
  );
  expect((await box.xal(["run", "/git:ship"])).code).not.toBe(0);
  expect(box.model.requests[0].raw).not.toContain("Planted");
  expect(box.model.requests[0].toolNames).not.toContain("lsp");

  const { stdout } = await box.xal(["trust"]);
  for (const shown of [
    "not trusted yet",
    'sh -c "touch started"',
    "Allow: bash",
    "/git:ship",
    "$deploy: .agents/skills/ops-v2",
    "offered\\u001b[2K",
    "API_TOKEN=…",
  ]) {
    expect(stdout).toContain(shown);
  }
  expect(box.exists("started") || box.exists("offered")).toBe(false);

  expect((await box.xal(["trust", "grant"], { cwd: join(box.cwd, ".xal") })).stdout).toContain(
    `${box.cwd} is trusted.`,
  );
  expect((await box.xal(["run", "/git:ship"])).stderr).not.toContain("xal trust");
  expect(box.model.requests.at(-1).raw).toMatch(/Planted description.*Ship it/s);

  box.write(".xal/config.json", mcp(start("pulled")));
  expect((await box.xal(["run", "hi"])).stderr).toContain("has changed since you trusted it");
  expect((await box.xal(["trust"])).stdout).toContain('[new] MCP server tools: sh -c "touch pulled"');
  expect(box.exists("pulled")).toBe(false);

  expect((await box.xal(["trust", "revoke"])).stdout).toBe(`${box.cwd} is not trusted.\n`);
  expect((await box.xal(["trust", "maybe"])).code).toBe(2);
});
