import { join } from "node:path";
import { expect, test } from "vitest";
import { stillRunning } from "../../../testing/processes";
import { CHECKOUT } from "../../../testing/sandbox";
import { call } from "../../../testing/scripted-model";
import { sandbox } from "../../../testing/vitest";
import type { LspRoutes } from "./routes";

const withServers = (servers) => ({ pluginConfig: { lsp: { servers } } });
const typescript = { command: join(CHECKOUT, "node_modules/typescript/bin/tsc"), args: ["--lsp", "--stdio"] };
const files = {
  "tsconfig.json": { compilerOptions: { lib: ["es5"] } },
  "area.ts": "export const area = (side: number) => side * side;\n",
  "main.ts": 'import { area } from "./area";\nexport const total = area(2);\n',
};

test("a model queries, edits and runs the shell, and the server is shared, listed and restarted", async () => {
  const box = await sandbox({ files, config: withServers({ typescript, python: { enabled: false } }) });
  const diagnostics = call("lsp", { operation: "diagnostics", path: "main.ts" });
  box.model.script(
    call("lsp", { operation: "definition", path: "main.ts", line: 2, symbol: "area" }),
    call("edit", { path: "area.ts", old: "side: number", new: "side: number, more: number" }),
    diagnostics,
    call("bash", { command: "echo 'export const area = (n: number) => n;' > area.ts" }),
    diagnostics,
    "Done.",
  );
  const { code, events } = await box.run("Go", ["--mode", "yolo"]);
  expect(code).toBe(0);
  const [definition, edit, broken, , mended] = box.model.requests.at(-1).toolResults;
  expect(definition).toBe(`1 definition:\narea.ts:1:14 ${files["area.ts"].trim()}`);
  expect(edit).toMatch(/introduced 1 error:\nmain.ts:2:22 error: Expected 2 arguments|not checked this change yet/);
  expect(broken).toContain("main.ts:2:22 error: Expected 2 arguments");
  expect(mended).toBe("No problems found.");
  expect(events.find(({ type }) => type === "tool_finished").details.locations).toMatchObject([
    { path: "area.ts", line: 1, column: 14 },
  ]);

  const fromElsewhere = await box.xal(["lsp"], { env: { OTHER: "terminal" } });
  expect(fromElsewhere.stdout).toMatch(new RegExp(`^typescript +ready .*\n +${box.cwd} \\(ready\\)\npython +disabled`));
  expect((await box.xal(["run", "/lsp"])).stdout).toContain("(ready)");
  expect(await box.xal(["lsp", "restart", "nope"])).toMatchObject({ code: 1, stderr: expect.stringContaining("nope") });
  expect((await box.xal(["lsp", "restart", "typescript"])).stdout).toContain("Closed 1 typescript language server");
  expect(JSON.parse((await box.xal(["lsp", "list", "--json"])).stdout)[0]).toMatchObject({ state: "idle" });
});

test("launches share a server, which ends with Xal", async () => {
  const args = [join(CHECKOUT, "testing/toy-language-server.mjs"), "--log", "heard.jsonl"];
  const toy = { command: "node", args, fileTypes: { ".toy": "toy" } };
  const box = await sandbox({ files: { "a.toy": "word" }, config: withServers({ toy }) });
  for (const prompt of ["One", "Two"]) {
    box.model.script(call("lsp", { operation: "hover", path: "a.toy", symbol: "word" }), "Done.");
    await box.run(prompt);
    expect(box.model.requests.at(-1).toolResults).toEqual(["word"]);
  }
  await box.xal(["stop"]);
  const heard = box.read("heard.jsonl").trim().split("\n").map(JSON.parse);
  expect(heard.filter(({ method }) => method === "initialize")).toHaveLength(1);
  expect(heard.map(({ method }) => method)).toContain("shutdown");
  expect(await stillRunning([heard[0].pid])).toEqual([]);
});

test("a mistake in the configuration stops the launch, naming file and field", async () => {
  const box = await sandbox();
  box.write(join(box.home, "config.json"), withServers({ lua: { command: "bin/lua" } }));
  const { code, stderr } = await box.xal(["lsp"]);
  expect(code).toBe(1);
  expect(stderr).toContain(`${box.home}/config.json: pluginConfig.lsp.servers.lua.command`);
});

test("a check starts each installed server, tells which cannot start, and leaves none running", async () => {
  const broken = { command: "sh", args: ["-c", "echo not installed >&2; exit 1"], fileTypes: { ".x": "x" } };
  const box = await sandbox({ files, config: withServers({ typescript, broken }) });
  const { api, workspace } = await box.chat();
  const routes = api.plugin<LspRoutes>(workspace.id, "lsp");
  const named = (servers) => Object.fromEntries(servers.map((server) => [server.name, server]));
  expect(named(await routes("POST /check"))).toMatchObject({
    typescript: { state: "ready" },
    broken: { state: "failed", instances: [{ log: expect.stringContaining("not installed") }] },
  });
  expect(named(await routes("GET /servers")).typescript).toMatchObject({ state: "idle", instances: [] });
});
