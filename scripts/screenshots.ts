// `npm run screenshots` retakes the pictures in docs/images, from the demo's scripted session and synthetic usage records.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { launchOptions } from "../testing/browser.mjs";
import { DEMO_FILES, DEMO_PROMPT, demoReply } from "../testing/demo";
import { writeYearOfUsage } from "../testing/ledger";
import { CHECKOUT, createSandbox } from "../testing/sandbox";

const pathOf = (name: string): string => join(CHECKOUT, "docs/images", `${name}.png`);
const box = await createSandbox({ files: DEMO_FILES, git: true });
const browser = await chromium.launch(launchOptions);
try {
  box.model.otherwise("Done.");
  for (const prompt of ["Explain how discounts are applied", "Add a changelog"]) await box.run(prompt);
  box.model.otherwise(demoReply);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const url = await box.pageUrl();
  await page.goto(url);
  await page.getByRole("button", { name: "Show details" }).click();
  await page.getByLabel("Message", { exact: true }).fill(DEMO_PROMPT);
  await page.getByLabel("Message", { exact: true }).press("Enter");
  await page.getByText("This reply is scripted").waitFor();
  await page.mouse.move(0, 0);
  await page.waitForTimeout(2000);
  await page.screenshot({ path: pathOf("chat") });

  writeYearOfUsage(box.home, { records: 40_000 });
  await page.goto(new URL("/usage", url).href);
  await page.waitForTimeout(4000);
  await page.screenshot({ path: pathOf("usage"), fullPage: true });
} finally {
  await browser.close();
  await box.close();
}
