import { call } from "../testing/scripted-model";
import { composer, expect, expectAccessible, say, test } from "./fixtures";

const files = { "a.txt": "one\n", "b.txt": "bee\n" };
const edits = [
  call("edit", { path: "a.txt", old: "one", new: "two" }),
  call("edit", { path: "b.txt", old: "bee", new: "wasp" }),
];

test("undo shows what it would do, leaves a conflict alone unless told, and can be redone", async ({ page, open }) => {
  const box = await open({ files });
  box.model.script(...edits, "Both changed.");
  await say(page, "Change both");
  await expect(page.getByText("Both changed.")).toBeVisible();
  box.write("a.txt", "mine\n");

  await say(page, "/undo ");
  const dialog = page.getByRole("dialog", { name: "Undo" });
  await expect(
    dialog.getByRole("group", { name: /changed since/ }).getByRole("checkbox", { name: /a\.txt/ }),
  ).not.toBeChecked();
  await dialog.getByRole("button", { name: "Show what changes in b.txt" }).click();
  await expect(dialog.getByText("wasp")).toBeVisible();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Include all 2 files" }).click();
  await dialog.getByRole("button", { name: "Undo with 2 files" }).click();

  await expect(page.getByRole("region", { name: "Notifications" }).getByText(/Rescue copies are in/)).toBeVisible();
  await expect(composer(page)).toHaveValue("Change both");
  await expect(page.getByText("Both changed.")).toBeHidden();
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["one\n", "bee\n"]);

  await say(page, "/redo ");
  await expect(page.getByText("Both changed.")).toBeVisible();
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["two\n", "wasp\n"]);
});

test("files that changed during a slow command are ticked together", async ({ page, open }) => {
  const box = await open({
    files: {
      ...files,
      "tidy.js":
        'for (const f of ["a", "b"]) require("fs").writeFileSync(f + ".txt", "tidy"); setTimeout(() => {}, 1100);',
    },
  });
  box.model.script(call("bash", { command: "node tidy.js" }), "Tidied.");
  await say(page, "Tidy");
  await expect(page.getByText("Tidied.")).toBeVisible();

  await say(page, "/undo ");
  const group = page.getByRole("group", { name: /may be your own work.*node tidy\.js/ });
  await group.getByRole("checkbox", { name: "These 2 files" }).check();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Undo with 2 files" }).click();
  await expect(composer(page)).toHaveValue("Tidy");
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["one\n", "bee\n"]);
});

test("any message can be rewound to, or forked from", async ({ page, open }) => {
  const box = await open({ files });
  box.model.script("Hello.", edits[0], "First done.", edits[1], "Second done.");
  for (const [prompt, reply] of [
    ["Greet", "Hello."],
    ["First", "First done."],
    ["Second", "Second done."],
  ]) {
    await say(page, prompt);
    await expect(page.getByText(reply)).toBeVisible();
  }
  const original = page.url();

  const second = page.getByRole("article", { name: "Your message" }).last();
  await second.hover();
  await second.getByRole("button", { name: "Fork from here" }).click();
  await page.getByRole("button", { name: "Fork with 1 file" }).click();
  await expect(page).not.toHaveURL(original);
  await expect(composer(page)).toHaveValue("Second");
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["two\n", "bee\n"]);

  await say(page, "/rewind ");
  await page.getByRole("option", { name: /First/ }).click();
  await page.getByRole("button", { name: "Rewind with 1 file" }).click();
  await expect(page.getByText("First done.")).toBeHidden();
  await expect(page.getByText("Hello.")).toBeVisible();
  expect(box.read("a.txt")).toBe("one\n");

  await page.goto(original);
  await expect(page.getByText("Second done.")).toBeVisible();
});
