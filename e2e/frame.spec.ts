import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { call } from "../testing/scripted-model";
import { composer, expect, expectAccessible, say, test } from "./fixtures";

test("sessions are renamed, exported, resumed and deleted, and another folder opens", async ({ page, open }) => {
  const box = await open();
  box.model.script("The capital is Lisbon.");
  await say(page, "About Portugal");
  await expect(page.getByText(/% cached/)).toBeVisible();
  const address = page.url();
  async function choose(action: string) {
    await page.getByRole("button", { name: "Actions for this session" }).click();
    await page.getByRole("menuitem", { name: action }).click();
    await expect(page.getByRole("dialog")).toBeVisible();
    await expectAccessible(page);
  }

  await choose("Rename");
  await page.keyboard.type("Geo <b>quiz</b>\n");
  await expect(page.getByRole("link", { name: "Geo <b>quiz</b>" })).toBeVisible();
  await choose("Export");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  expect(download.suggestedFilename()).toBe("geo-b-quiz-b.md");
  expect(readFileSync(await download.path(), "utf8")).toContain("The capital is Lisbon.");

  await say(page, "/new ");
  await expect(page.getByRole("heading", { name: "What shall we do in project?" })).toBeVisible();
  await say(page, "/resume lisbon");
  await expect(page.getByRole("option", { name: "The capital is Lisbon." })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("article", { name: "Xal's message" })).toHaveText("The capital is Lisbon.");
  await choose("Delete");
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("No sessions yet")).toBeVisible();
  await page.goto(address);
  await expect(page.getByText("This session does not exist")).toBeVisible();

  await page.getByRole("button", { name: "Open a folder" }).click();
  await page.getByLabel("Path").fill(join(box.root, "other"));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("other");
  await page.getByLabel("Path").fill(dirname(box.write("../other/a.txt", "")));
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Continue untrusted" }).click();
  await expect(page.getByRole("heading", { name: "What shall we do in other?" })).toBeVisible();
  await page.getByRole("button", { name: "Actions for other" }).click();
  await page.getByRole("menuitem", { name: "Remove from the list" }).click();
  await expect(page.getByRole("heading", { name: "What shall we do in project?" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Actions for other" })).toBeHidden();
});

test("a page without the token, and a workspace that cannot open, say what to do", async ({ page, sandbox }) => {
  const box = await sandbox({ files: { ".xal/skills/broken/SKILL.md": "---\nname: [\n" } });
  const address = new URL(await box.pageUrl());
  for (const fragment of ["", "#token=wrong"]) {
    await page.goto(`${address.origin}/${address.search}${fragment}`);
    await expect(page.getByText("This browser is not signed in")).toBeVisible();
  }
  await expectAccessible(page);

  const configPath = join(box.home, "config.json");
  const config = box.read(configPath);
  box.write(configPath, { defaults: { thinking: "sideways" } });
  await page.goto(address.href);
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/config\.json.*thinking/s);
  await expectAccessible(page);
  box.write(configPath, config);
  await page.getByRole("button", { name: "Try again" }).click();
  await page.getByRole("button", { name: "1 warning" }).click();
  await expect(page.getByRole("dialog")).toContainText("SKILL.md");
  await expectAccessible(page);

  await page.goto(`${address.origin}/#token=wrong`);
  await expect(composer(page)).toBeVisible();
  expect((await page.request.post(address.origin)).status()).toBe(405);
  expect((await page.request.get(`${address.origin}/_next/image?url=/icon.svg`)).status()).toBe(404);
  expect((await page.request.get(`${address.origin}/icon.svg`)).headers()["content-type"]).toContain("image/svg+xml");
  expect((await page.goto(`${address.origin}/nowhere`)).status()).toBe(404);
  await expect(page.getByText("There is no page at this address")).toBeVisible();
});

test("on a phone: the drawer, settings, help, the pane and a notification", async ({ page, open }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.addInitScript(() => {
    document.hasFocus = () => false;
    window.notified = [];
    window.Notification = class {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(title) {
        window.notified.push(title);
      }
    };
  });
  const box = await open();
  await composer(page).fill("A draft");
  await page.getByRole("button", { name: "Show sidebar" }).click();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Settings" }).click();
  await expect(page.getByRole("tab", { name: "Library" })).toBeInViewport({ ratio: 1 });
  await page.getByRole("dialog").getByLabel("Mode").selectOption("plan");
  await page.getByRole("switch", { name: "Notifications" }).click();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: /Plan/i })).toBeVisible();
  expect(JSON.parse(box.read(join(box.home, "config.json"))).defaults.mode).toBe("plan");

  await page.reload();
  await expect(composer(page)).toHaveValue("A draft");
  box.model.script(call("read", { path: `${"long/".repeat(40)}name.txt` }), async () => {
    await expect(page).toHaveTitle(/^Working/);
    return "x".repeat(400);
  });
  await composer(page).press("Enter");
  await expect(page).toHaveTitle("Done · A draft · Xal");
  expect(await page.evaluate(() => window.notified)).toEqual(["Xal: Done"]);
  const overflow = await page
    .getByRole("region", { name: "Transcript" })
    .evaluate((element) => element.scrollWidth - element.clientWidth);
  expect(overflow).toBe(0);

  await page.keyboard.press("ControlOrMeta+/");
  await expect(page.getByRole("dialog")).toContainText("/export");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Show details" }).click();
  await expect(page.getByRole("tab", { name: "Jobs" })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("tab", { name: "Jobs" })).toBeHidden();
});
