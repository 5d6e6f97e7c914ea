import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT } from "../../testing/sandbox";
import { call } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";

const example = join(CHECKOUT, "examples/notes.mjs");

test("the example adds a tool, a prompt section, a command and four hooks, with its own settings", async () => {
  const box = await sandbox({ config: { plugins: [example], pluginConfig: { notes: { limit: 1 } } } });
  box.model.script(call("note", { text: "Rename $& later" }), call("note", { text: "Too many" }), "Done.", "Will do.");
  const { events } = await box.run("Work");
  expect(box.model.requests[0].system).toContain("record it with `note`");
  expect(box.model.requests[2].toolResults).toEqual([
    "Noted. Room for 0 more.",
    expect.stringContaining("holds 1 at most"),
  ]);
  expect(events.find(({ type }) => type === "info").text).toContain("Notes so far: 1");

  expect((await box.xal(["run", "--continue", "/notes"])).stdout).toBe("Rename $& later\n");
  await box.run("Now do #notes", ["--continue"]);
  expect(box.model.requests[3].userTexts.at(-1)).toBe("Now do Rename $& later");
});

test("one that fails to load adds nothing and is reported, and the others work", async () => {
  const command = (name) =>
    `commands: () => [{ name: "${name}", description: "", run: () => ({ type: "message", text: "mine" }) }]`;
  const files = {
    "syntax.mjs": "export default (",
    "throws.mjs": 'export default () => { throw new Error("no licence"); }',
    "typo.mjs": `export default () => ({ ${command("typo")}, hooks: { afterTools() {} } })`,
    "badtool.mjs": 'export default () => ({ tools: () => [{ name: "has space" }] })',
    "node_modules/good/index.js": `module.exports = () => ({ ${command("good")} })`,
    ".xal/usurper.mjs": `export default () => ({ ${command("undo")} })`,
    ".xal/config.json": {
      plugins: [
        "./missing.mjs",
        "./syntax.mjs",
        "./throws.mjs",
        "./typo.mjs",
        "./badtool.mjs",
        "good",
        "./usurper.mjs",
        example,
      ],
      pluginConfig: { notes: { limit: "many" } },
    },
  };
  const box = await sandbox({ files });
  box.model.otherwise("Hello.");
  const { code, stderr } = await box.xal(["run", "Hi"]);
  expect(code).toBe(0);
  for (const cause of [
    "there is no file",
    "./syntax.mjs was not loaded",
    "no licence",
    "afterTools",
    "expected number",
    "tools of plugin badtool",
  ])
    expect(stderr).toContain(cause);
  expect(box.model.requests[0].toolNames).not.toContain("note");
  expect((await box.xal(["run", "/good"])).stdout).toBe("mine\n");
  expect((await box.xal(["run", "/typo"])).code).toBe(1);
  expect((await box.xal(["run", "/undo"])).stderr).toContain("nothing to undo");
});

test("a project's plugin runs only once it is trusted, and so does each change to it", async () => {
  const plugin = (text) =>
    `import fs from "node:fs"; export default ({ root }) => (fs.writeFileSync(root + "/ran", "${text}"), {})`;
  const box = await sandbox({
    trusted: false,
    files: { ".xal/config.json": { plugins: ["./p.mjs"] }, "p.mjs": plugin("first") },
  });
  box.model.otherwise("Hello.");
  await box.run("Hi");
  expect(box.exists("ran")).toBe(false);
  await box.xal(["trust", "grant"]);
  await box.run("Hi");
  expect(box.read("ran")).toBe("first");
  box.write("p.mjs", plugin("second"));
  expect((await box.xal(["run", "Hi"])).stderr).toContain("plugin code has changed since you trusted it");
  expect(box.read("ran")).toBe("first");
  expect((await box.xal(["trust"])).stdout).toContain("[new] ./p.mjs: changed code in p.mjs");
  await box.xal(["trust", "grant"]);
  await box.run("Hi");
  expect(box.read("ran")).toBe("second");
});
