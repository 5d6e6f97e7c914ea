import { join } from "node:path";
import { stalling } from "../testing/scripted-model";
import { composer, expect, expectAccessible, say, test } from "./fixtures";

const skill = (description: string) => `---\ndescription: ${description}\n---\nSKILL BODY`;
const files = {
  ".xal/commands/release.md": "---\ndescription: Ship it: now\nargument-hint: <version> [channel]\n---\nShip $1 to $2.",
  ".xal/skills/review-changes/SKILL.md": skill("Review the diff"),
  ".xal/skills/write-tests/SKILL.md": skill("Add tests"),
  ".gitignore": "dist\n",
  "src/cart-total.ts": "",
  "dist/cart-total.js": "",
  "my docs/notes.md": "",
};

async function ready(page, open, options = { files }) {
  const box = await open(options);
  box.model.otherwise("Done.");
  await expect(composer(page)).toBeFocused();
  const sent = () => expect.poll(() => box.model.requests.at(-1)?.userTexts.at(-1));
  return { box, sent, keys: page.keyboard, selected: page.getByRole("option", { selected: true }) };
}

function paste(page, text: string) {
  return composer(page).evaluate((box, data) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", data);
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

test("the command palette, by keyboard alone", async ({ page, open }) => {
  const { box, sent, keys, selected } = await ready(page, open);
  await keys.type("/");
  await expect(selected).toContainText("/new");
  await keys.press("ArrowDown");
  await expect(selected).toContainText("/resume");
  await expectAccessible(page);
  await keys.type("rlse");
  await expect(selected).toHaveText("/releaseShip it: now<version> [channel]project");
  await keys.press("Enter");
  await expect(composer(page)).toHaveValue("/release ");
  await keys.type('2.0 "early access"\n');
  await sent().toBe("Ship 2.0 to early access.");
  await expect(page.getByText("Done.")).toBeVisible();

  box.write(".xal/commands/fresh.md", "Just written.");
  await keys.type("/frsh\n");
  await sent().toBe("Just written.");

  await keys.type("/think\n");
  await expect(page.getByRole("combobox", { name: "Thinking" })).toBeFocused();
  await keys.type("high\n");
  await expect(page.getByRole("button", { name: "Thinking: High" })).toBeVisible();
  await expect(composer(page)).toBeFocused();

  await keys.type("/relaese 1\n");
  await expect(page.getByText("Did you mean /release?")).toBeVisible();
  await expect(composer(page)).toHaveValue("/relaese 1");
});

test("skill completion, by keyboard alone", async ({ page, open }) => {
  const { sent, keys, selected } = await ready(page, open);
  for (const key of ["Tab", "ArrowRight", "Enter"]) {
    await keys.type("$rev");
    await expect(selected).toContainText("$review-changes");
    await keys.press(key);
    await keys.type("& ");
  }
  await expect(composer(page)).toHaveValue("$review-changes & ".repeat(3));

  await composer(page).fill("$review-changes, $wr, $wr and $HOME");
  for (const _ of ", $wr and $HOME") await keys.press("ArrowLeft");
  await expect(selected).toContainText("$write-tests");
  await keys.press("Tab");
  await expect(composer(page)).toHaveValue("$review-changes, $write-tests, $wr and $HOME");
  await expect(page.locator("mark")).toHaveText(["$review-changes", "$write-tests"]);

  await keys.press("End");
  await keys.press("Enter");
  await sent().toMatch(/SKILL BODY.*\$write-tests, \$wr and \$HOME$/s);
  await expect(composer(page)).toHaveValue("");
  await expect(page.locator("mark")).toHaveText(["$review-changes", "$write-tests"]);
  await expect(page.getByText("SKILL BODY")).toHaveCount(0);
});

test("file search, by keyboard alone", async ({ page, open }) => {
  const { box, sent, keys, selected } = await ready(page, open);
  await keys.type("Fix @crttot");
  await expect(page.getByRole("option")).toHaveText(["cart-total.tssrc"]);
  await keys.press("Enter");
  await keys.type("per @mydo");
  await expect(selected).toHaveText("my docs/");
  await keys.press("Tab");
  await expect(selected).toContainText("notes.md");
  await keys.press("Tab");

  box.write("src/brand-new.ts", "");
  await keys.type("@brandnew");
  await expect(selected).toContainText("brand-new.ts");
  await keys.press("Escape");
  await expect(selected).toHaveCount(0);
  await keys.press("Enter");
  await sent().toBe('Fix @src/cart-total.ts per @"my docs/notes.md" @brandnew');
});

test("keys during IME composition belong to the input method, also in a menu", async ({ page, open }) => {
  const { box, sent, keys, selected } = await ready(page, open, { files: { "資料.md": "", "資格.md": "" } });
  const ime = await page.context().newCDPSession(page);
  const compose = (text: string) =>
    ime.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  const press = (key: string) =>
    ime.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key, windowsVirtualKeyCode: 229 });

  await compose("これ");
  await press("Enter");
  await keys.insertText("これ");
  await keys.type("@");
  await compose("資");
  await expect(page.getByRole("option")).toHaveCount(2);
  const first = await selected.innerText();
  for (const key of ["ArrowDown", "Escape", "Enter"]) await press(key);
  await expect(selected).toHaveText(first, { useInnerText: true });
  await keys.insertText("資料");
  await keys.press("Enter");
  await expect(composer(page)).toHaveValue("これ@資料.md ");
  await keys.press("Enter");
  await sent().toBe("これ@資料.md");
  expect(box.model.requests).toHaveLength(1);
});

test("a draft with a folded paste and an oversized image survives a reload, and is sent whole", async ({
  page,
  open,
}) => {
  const { box, sent, keys } = await ready(page, open);
  const log = Array.from({ length: 40 }, (_, line) => `line ${line} costs $& $1`).join("\n");
  await keys.type("Before ");
  await paste(page, log);
  await keys.type(" after");
  await paste(page, `${log}\nunwanted`);
  await keys.press("Backspace");
  await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(4000, 1000);
    canvas.getContext("2d").fillRect(0, 0, 10, 10);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([await canvas.convertToBlob()], "wide.png", { type: "image/png" }));
    dataTransfer.items.add(new File(["not a picture"], "broken.png", { type: "image/png" }));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  });
  await expect(page.getByText("broken.png cannot be read as an image")).toBeVisible();
  await expectAccessible(page);

  await page.reload();
  await expect(composer(page)).toHaveValue("Before [Pasted text 1] after");
  await page.getByRole("button", { name: "Pasted text 1 40 lines" }).click();
  await expect(page.getByRole("textbox", { name: "Pasted text 1" })).toHaveValue(log);
  await keys.press("Escape");
  await composer(page).press("Enter");
  await sent().toBe(`Before ${log} after`);
  const png = Buffer.from(/base64,([^"]+)/.exec(box.model.requests[0].raw)[1], "base64");
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([2000, 500]);
  await expect(page.getByRole("list", { name: "Attachments" })).toHaveCount(0);
});

test("a message whose answer was lost comes back and runs once; Up and /undo bring back earlier ones", async ({
  page,
  open,
}) => {
  const { box, sent, keys } = await ready(page, open);
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await say(page, "First");
  await expect(page.getByRole("alert").filter({ hasText: "cannot be reached" })).toBeVisible();
  await expect(composer(page)).toHaveValue("First");
  await expect(page.getByText("Done.")).toBeVisible();
  await keys.press("Enter");
  await say(page, "!echo from-$((1+1))");
  await expect(page.getByText("from-2")).toBeVisible();
  await say(page, "Second");
  await sent().toBe("Second");
  expect(box.model.requests.at(-1).userTexts.filter((text) => text === "First")).toHaveLength(1);

  await keys.press("ArrowUp");
  await expect(composer(page)).toHaveValue("Second");
  await keys.press("ArrowDown");
  await expect(composer(page)).toHaveValue("");
  await keys.type("Mine");
  await keys.press("ArrowUp");
  await expect(composer(page)).toHaveValue("Mine");

  await expect(page.getByText("Done.")).toHaveCount(2);
  await expect(page.getByRole("button", { name: "Send", exact: true })).toBeVisible();
  await say(page, "/undo");
  await expect(composer(page)).toHaveValue("Second");
});

test("queued messages can be edited and withdrawn, and wait after an interruption", async ({ page, open }) => {
  const { box, sent, keys } = await ready(page, open);
  box.model.script(stalling("Working on it"));
  await say(page, "Start");
  await expect(page.getByText("Working on it")).toBeVisible();
  await keys.type("Drop me\nKeep me\n");
  const queue = page.getByRole("region", { name: "Queued messages" });
  await expect(queue.getByRole("listitem")).toHaveText(["Drop me", "Keep me"]);
  await queue.getByRole("button", { name: "Withdraw" }).first().click();
  await expect(queue.getByRole("listitem")).toHaveCount(1);
  await queue.getByRole("button", { name: "Edit" }).click();
  await keys.type(", edited\n");
  await expect(queue.getByRole("listitem")).toHaveText(["Keep me, edited"]);
  await expectAccessible(page);

  await keys.press("Escape");
  await queue.getByRole("button", { name: "Send now" }).click();
  await sent().toBe("Keep me, edited");
  expect(box.model.requests.at(-1).raw).not.toContain("Drop me");
});

test("the settings list what was found, what it overrides and what was skipped, and follow the disk", async ({
  page,
  open,
}) => {
  const { box } = await ready(page, open);
  const own = box.write(join(box.home, "commands/release.md"), "Mine.");
  await say(page, "/config library");
  await expect(page.getByRole("list", { name: "Commands" })).toContainText(`Overrides ${own}`);
  box.write("AGENTS.md", "Use tabs.");
  box.write(".xal/skills/broken/SKILL.md", "No frontmatter.");
  await expect(page.getByRole("list", { name: "Instructions" })).toContainText("AGENTS.md9 bytesproject");
  await expect(page.getByRole("dialog")).toContainText(".xal/skills/broken/SKILL.mdSkipped: it has no frontmatter");
  await expect(page.getByRole("list", { name: "Skills" }).getByRole("listitem")).toHaveCount(2);
  await expectAccessible(page);
});

test("a long menu follows the arrow keys, and a row can be clicked", async ({ page, open }) => {
  const many = Array.from({ length: 30 }, (_, index) => [`.xal/skills/s${index + 10}/SKILL.md`, skill("One of many")]);
  const { keys, selected } = await ready(page, open, { files: Object.fromEntries(many) });
  await page.getByRole("button", { name: "Skills" }).click();
  await expect(selected).toContainText("$s10");
  await keys.press("ArrowUp");
  await expect(selected).toContainText("$s39");
  await expect(selected).toBeInViewport({ ratio: 1 });
  await keys.type("s");
  await expect(selected).toHaveAttribute("aria-posinset", "1");
  await expect(selected).toBeInViewport({ ratio: 1 });
  await keys.type("2");
  await page.getByRole("option", { name: "$s23" }).click();
  await expect(composer(page)).toHaveValue("$s23 ");
  await keys.press("ControlOrMeta+z");
  await expect(composer(page)).not.toHaveValue(/s23/);
});
