import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT } from "../testing/sandbox";
import { runScript } from "../testing/scripts";
import { sandbox } from "../testing/vitest";

const budget = async (box, ...flags) =>
  JSON.parse((await runScript(box, "scripts/prompt-budget.ts", ["--json", ...flags])).stdout);

test("the headless budget is what a run sends", async () => {
  const skill = "---\nname: ship\ndescription: Ships a release\n---\nShip it.";
  const config = { plugins: [join(CHECKOUT, "examples/notes.mjs")] };
  const box = await sandbox({ config, files: { "AGENTS.md": "Use tabs.", ".xal/skills/ship/SKILL.md": skill } });
  const measured = await budget(box, "--headless");
  expect(box.model.requests).toEqual([]);
  box.model.script("Fine.");
  await box.run("Go");
  const [{ system, body }] = box.model.requests;
  expect(measured.systemCharacters).toBe(system.length);
  expect(measured.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["skill", "note"]));
  const sizeOf = ({ function: { name, description, parameters } }) =>
    JSON.stringify({ name, description, schema: parameters }).length;
  expect(measured.tools.map(({ characters }) => characters)).toEqual(body.tools.map(sizeOf));
});

test("it needs no connection, and leaves the open launch and the sessions as they were", async () => {
  const box = await sandbox({ connected: false });
  await box.pageUrl("--profile");
  const { api } = await box.server();
  const before = await api.call("GET /workspaces");
  const [primary, agent] = await Promise.all([budget(box, "--mode", "plan"), budget(box, "--kind", "subagent")]);
  expect(primary.modeGuidanceCharacters).toBeGreaterThan(0);
  expect(primary.tools.map(({ name }) => name)).toContain("task");
  expect(agent.tools.map(({ name }) => name)).not.toContain("task");
  expect(agent.sections.map(({ name }) => name)).toContain("Task agent");
  expect(await api.call("GET /workspaces")).toEqual(before);
  expect((await api.call("GET /workspaces/:id", { param: { id: before[0].id } })).profilePath).toBeDefined();
  expect(await api.call("GET /sessions")).toEqual([]);
});
