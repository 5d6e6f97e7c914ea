import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { createSandbox, type Sandbox, type SandboxOptions } from "../testing/sandbox";

export { expect };

export const test = base.extend<{
  /** Makes a sandbox that is closed after the test. */
  sandbox(options?: SandboxOptions): Promise<Sandbox>;
  /** The same, with its workspace open in `page`. */
  open(options?: SandboxOptions): Promise<Sandbox>;
}>({
  async sandbox({ page }, use) {
    const boxes: Sandbox[] = [];
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await use(async (options) => {
      const box = await createSandbox(options);
      boxes.push(box);
      return box;
    });
    // What a page throws because its server has just gone says nothing about the test.
    const thrown = [...errors];
    await Promise.all(boxes.map((box) => box.close()));
    expect(thrown).toEqual([]);
  },
  async open({ page, sandbox }, use) {
    await use(async (options) => {
      const box = await sandbox(options);
      await page.goto(await box.pageUrl());
      return box;
    });
  },
});

export const composer = (page: Page) =>
  page.getByRole("textbox", { name: "Message" }).or(page.getByRole("combobox", { name: "Message" }));

export async function say(page: Page, text: string): Promise<void> {
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(() =>
    Promise.allSettled(
      document
        .getAnimations()
        .filter((each) => each.effect?.getTiming().iterations === 1)
        .map((each) => each.finished),
    ),
  );
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(" | ")}`)).toEqual([]);
}
