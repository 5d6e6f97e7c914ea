import { call } from "../testing/scripted-model";
import { composer, expect, expectAccessible, say, test } from "./fixtures";

test("the pane shows the turn's and the tree's diff, and a line comment reaches the model", async ({ page, open }) => {
  const box = await open({
    git: true,
    files: { "src/price list.js": "const a = 1;\nconst rate = 10;\n", "old.txt": "old\n" },
  });
  box.write("mine.txt", "<b>by hand</b>\n");
  box.model.script(
    call("edit", { path: "src/price list.js", old: "10", new: "20" }),
    call("bash", { command: "rm old.txt" }),
    "Changed.",
    "Will do.",
  );
  await page.getByRole("button", { name: "Show details" }).click();
  const pane = page.getByRole("complementary", { name: "Details" });
  await pane.getByRole("tab", { name: "Changes" }).click();
  await expect(pane.getByText("No changes")).toBeVisible();
  await say(page, "Raise the rate");

  const file = pane.getByRole("listitem", { name: "src/price list.js" });
  const marks = file.locator('span[class*="/20"]');
  await expect(marks).toHaveText(["10", "20"]);
  await expect(pane.getByRole("listitem", { name: "old.txt" })).toContainText("Deleted");
  await expect(pane.getByText("mine.txt")).toBeHidden();

  await file.getByRole("button", { name: "Comment on line 1", exact: true }).focus();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.type("Make it 15");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page.getByText("Changed.", { exact: true })).toBeVisible();
  await composer(page).press("Enter");
  await expect(page.getByText("Will do.")).toBeVisible();
  expect(box.model.requests.at(-1).userTexts.at(-1).trim()).toBe("src/price list.js:2\n> const rate = 20;\nMake it 15");

  await pane.getByRole("radio", { name: "Working tree" }).click();
  await expect(pane.getByRole("listitem", { name: "mine.txt" })).toContainText("<b>by hand</b>");
  await expect(marks).toHaveText(["10", "20"]);
  await pane.getByRole("button", { name: "List only the files" }).click();
  await expect(marks).toHaveCount(0);
  await expect(file).toBeVisible();
});

test("an older turn leads to the session's diff, where Escape keeps a comment's text", async ({ page, open }) => {
  const box = await open({ files: { "a.txt": "one\n", "b.txt": "bee\n" } });
  box.model.script(call("edit", { path: "a.txt", old: "one", new: "two" }), "First done.");
  box.model.script(call("edit", { path: "b.txt", old: "bee", new: "wasp" }), "Second done.");
  await say(page, "First");
  await expect(page.getByRole("button", { name: "Review changes" })).toBeVisible();
  await say(page, "Second");
  await expect(page.getByText("Second done.")).toBeVisible();

  const files = page.getByRole("list", { name: "Changed files" }).getByRole("listitem");
  await page.getByRole("button", { name: "Review changes" }).click();
  await expect(files).toHaveText([/b\.txt/]);
  await page.getByRole("button", { name: "Review the session" }).click();
  await expect(files).toHaveText([/a\.txt/, /b\.txt/]);

  await page.getByRole("button", { name: "Open wide" }).click();
  const dialog = page.getByRole("dialog", { name: "Changes" });
  await expect(dialog.getByRole("button", { name: "Side by side" })).toHaveAttribute("aria-pressed", "true");
  await dialog.getByRole("button", { name: "Comment on line 1", exact: true }).first().click();
  await expectAccessible(page);
  await page.keyboard.type("Make it");
  await page.keyboard.press("Escape");
  await expect(dialog.getByRole("textbox")).toBeHidden();
  await page.keyboard.press("Enter");
  await page.keyboard.type(" three\n");
  await page.keyboard.press("Escape");
  await expect(dialog).toBeHidden();
  await expect(composer(page)).toHaveValue(/^a\.txt:1\n> two\nMake it three/);
});
