import { call, stalling } from "../testing/scripted-model";
import { composer, expect, expectAccessible, say, test } from "./fixtures";

test("a line comment outlives its dialog, a reload and its line", async ({ page, open }) => {
  const box = await open({ git: true, files: { "a.txt": "one\n" } });
  box.write("a.txt", "two\n");
  const dialog = page.getByRole("dialog", { name: "Changes" });
  async function openChanges() {
    await say(page, "/diff ");
    await dialog.getByRole("radio", { name: "Working tree" }).click();
  }
  await openChanges();
  await dialog.getByRole("button", { name: "Comment on line 1", exact: true }).click();
  await page.keyboard.type("Make it");
  await dialog.getByRole("button", { name: "Close" }).click();

  await page.reload();
  await openChanges();
  await expect(dialog.getByText("1 unsent comment")).toBeVisible();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Make it Unsent" }).click();
  await page.keyboard.type(" three");
  await dialog.getByRole("button", { name: "Close" }).click();

  box.write("a.txt", "one\n");
  await openChanges();
  await dialog.getByRole("button", { name: "Add it to your message" }).click();
  await expect(dialog.getByText("unsent")).toBeHidden();
  await page.keyboard.press("Escape");
  await expect(composer(page)).toHaveValue("a.txt:1\n> two\nMake it three");
});

test("a note and an edit outlive a reload, and reach the composer if they come too late", async ({ page, open }) => {
  const box = await open({ files: { ".env": "A=1\n" } });
  let finish = (_rest: string) => {};
  box.model.script({
    ...stalling("Working", new Promise((resolve) => (finish = resolve))),
    ...call("bash", { command: "true" }),
  });
  box.model.script(call("read", { path: ".env" }), call("read", { path: ".env" }));
  await say(page, "Start");
  await expect(page.getByRole("article", { name: "Xal's message" })).toBeVisible();
  await say(page, "Next");
  await page.getByRole("button", { name: "Edit", exact: true }).click();
  await page.keyboard.type(", edited");
  await page.reload();
  await expect(page.getByLabel("Queued text")).toHaveValue("Next, edited");
  finish(".");
  await expect(composer(page)).toHaveValue("Next, edited");

  const note = page.getByLabel("Note for the model");
  await page.getByRole("button", { name: "Deny…" }).click();
  await note.fill("This one is sent");
  await note.press("Enter");
  await page.getByRole("button", { name: "Deny…" }).click();
  await note.fill("Read the example");
  await page.reload();
  await expect(note).toHaveValue("Read the example");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(composer(page)).toHaveValue("Next, edited\n\nRead the example");
});

/** Resolves once the page's earlier writes of attachments are done, and then optionally drops them. */
const settleAttachments = (page, drop = false) =>
  page.evaluate(
    (drop) =>
      new Promise((resolve) => {
        indexedDB.open("xal-drafts").onsuccess = ({ target }) => {
          const store = target.result.transaction("attachments", "readwrite").objectStore("attachments");
          if (drop) store.clear();
          store.transaction.oncomplete = () => resolve(target.result.close());
        };
      }),
    drop,
  );

test("a draft says so when its pasted text was not kept", async ({ page, open }) => {
  const box = await open();
  await page.locator("input[type=file]").setInputFiles(box.write("log.txt", "A long log"));
  await expect(composer(page)).toHaveValue("[Pasted text 1]");
  await settleAttachments(page, true);
  await page.reload();
  await expect(page.getByText("did not keep what was pasted").first()).toBeVisible();
});

test("the draft of a new chat outlives its tab", async ({ page, context, open }) => {
  const box = await open();
  await page.locator("input[type=file]").setInputFiles(box.write("log.txt", "A long log"));
  await expect(composer(page)).toHaveValue("[Pasted text 1]");
  await page.keyboard.type(" explains it");
  const address = page.url();
  await settleAttachments(page);
  await page.close();

  const next = await context.newPage();
  await next.goto(address);
  await expect(composer(next)).toHaveValue("[Pasted text 1] explains it");
  box.model.script("It does.");
  await composer(next).press("Enter");
  await expect(next.getByText("It does.")).toBeVisible();
  expect(box.model.requests[0].userTexts.at(-1)).toContain("A long log explains it");

  await composer(next).fill("For this session only");
  await next.getByRole("button", { name: "New chat", exact: true }).click();
  await expect(next.getByText("What shall we do")).toBeVisible();
  await expect(composer(next)).toHaveValue("");
});
