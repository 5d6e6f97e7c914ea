import { join } from "node:path";
import { reference, search, TOY_MCP, toy, withServers } from "../testing/mcp";
import { startToy } from "../testing/mcp-http.mjs";
import { numbersIn, stillRunning } from "../testing/processes";
import { call } from "../testing/scripted-model";
import { composer, expect, expectAccessible, say, test } from "./fixtures";

const SECRET = "open-sesame-123";
const project = {
  env: { NOTES_KEY: SECRET },
  files: {
    ".mcp.json": {
      mcpServers: {
        "My Notes": {
          command: "node",
          args: [TOY_MCP, '{"pids":"pids"}'],
          env: { KEY: "${NOTES_KEY}" },
          autoApprove: [],
        },
        faulty: { command: "node", args: "main.js" },
      },
    },
  },
};

// The last case starts untrusted, to show that the dialog follows the question of trust.
for (const { choice, savedIn, starts } of [
  { choice: "Use for this session", starts: true },
  { choice: "Add to this project", savedIn: "project", starts: true },
  { choice: "Add globally", savedIn: "user", starts: true },
  { choice: "Do not use", starts: false },
]) {
  test(`.mcp.json: ${choice}`, async ({ page, open }) => {
    const box = await open({ ...project, trusted: starts });
    if (!starts) await page.getByRole("button", { name: /^Trust/ }).click();
    const dialog = page.getByRole("dialog", { name: /MCP servers\?/ });
    for (const text of ["my-notes", TOY_MCP, "KEY=${NOTES_KEY}", "autoApprove", "args: must be a list"]) {
      await expect(dialog).toContainText(text);
    }
    await expect(dialog).not.toContainText(SECRET);
    if (!starts) await expectAccessible(page);
    expect(box.exists("pids")).toBe(false);

    await dialog.getByRole("button", { name: choice }).click();
    await expect(composer(page)).toBeFocused();
    await say(page, "/mcp");
    await expect(page.getByRole("dialog")).toContainText(starts ? /my-notes.*Connected.*6 tools/ : "No MCP servers");
    expect(box.exists("pids")).toBe(starts);
    for (const [scope, path] of Object.entries({ project: ".xal/config.json", user: join(box.home, "config.json") })) {
      const saved = box.exists(path) ? box.read(path) : "";
      expect(saved.includes("${NOTES_KEY}")).toBe(scope === savedIn);
      expect(saved).not.toContain(SECRET);
    }

    await page.goto("about:blank");
    await page.goto(await box.pageUrl());
    if (savedIn) await expect(composer(page)).toBeFocused();
    else await expect(dialog).toBeVisible();
  });
}

test("/mcp searches, reconnects, signs in and deletes after asking", async ({ page, open }) => {
  const remote = await startToy({ oauth: true });
  const local = toy({ pids: "pids", stderr: "warming up", tools: [{ name: "fine" }, { name: "odd", inputSchema: 1 }] });
  const box = await open({ config: withServers({ local, remote: { transport: "http", url: remote.url } }) });
  await say(page, "/mcp");
  await page.getByRole("option", { name: /remote.*Needs sign-in/ }).click();
  const opening = page.context().waitForEvent("page");
  await page.getByRole("button", { name: "Sign in" }).click();
  const tab = await opening;
  await expect(tab.getByText("Signed in.")).toBeVisible();
  await tab.close();
  await expect(page.getByRole("region", { name: "Tools" })).toContainText("mcp__remote__echo");
  await page.getByRole("button", { name: "All servers" }).click();

  await page.getByPlaceholder("Search servers").fill("fine");
  await expect(page.getByRole("option")).toHaveText([/local.*Connected.*stdio · 1 tool · 1 skipped/]);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Recent output" })).toHaveText("warming up");
  await expect(page.getByRole("region", { name: "Skipped" })).toContainText("odd");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Reconnect" }).click();
  await expect.poll(() => numbersIn(box.read("pids"))).toHaveLength(2);

  const configured = () => Object.keys(JSON.parse(box.read(join(box.home, "config.json"))).pluginConfig.mcp.servers);
  const confirm = page.getByRole("dialog", { name: "Delete local?" });
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(confirm).toContainText(join(box.home, "config.json"));
  await confirm.getByRole("button", { name: "Cancel" }).click();
  expect(configured()).toEqual(["local", "remote"]);
  await page.getByRole("button", { name: "Delete" }).click();
  await confirm.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("option")).toHaveText([/remote/]);
  expect(configured()).toEqual(["remote"]);
  await expect.poll(() => stillRunning(numbersIn(box.read("pids")))).toEqual([]);
  remote.close();
});

test("a server's form is checked, and its values arrive typed", async ({ page, open }) => {
  const box = await open({ config: withServers({ demo: reference("everything") }) });
  box.model.script(search("trigger-elicitation-request"), call("mcp__demo__trigger-elicitation-request"), "Thanks.");
  await say(page, "Ask me");
  const form = page.getByRole("form", { name: "Form from demo" });
  await form.getByRole("button", { name: "Submit" }).click();
  await expect(form.locator("[name=name]:invalid")).toBeFocused();
  await expectAccessible(page);
  await form.locator("[name=name]").fill("Ada");
  await form.locator("[name=integer]").fill("7");
  await form.locator("[name=check]").check();
  await form.getByRole("checkbox", { name: "Piano" }).check();
  await page.reload();
  await form.getByRole("button", { name: "Submit" }).click();
  await expect(page.getByText("Thanks.")).toBeVisible();
  const { content } = JSON.parse(box.model.requests.at(-1).toolResults.at(-1).split("Raw result:")[1]);
  expect(content).toMatchObject({
    name: "Ada",
    integer: 7,
    check: true,
    untitledMultipleSelectEnum: ["Guitar", "Piano"],
  });
});
