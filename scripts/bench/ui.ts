import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Page } from "@playwright/test";
import { launchOptions } from "../../testing/browser.mjs";
import { type BenchOptions, median } from "./lib/figures";
import { memoryOfHome } from "./lib/memory";
import { opencode } from "./race/entrants";
import { startOpencode, startXal, type WebUi } from "./ui/pages";

const RUNS = 7;
const FRAME_MS = 1000 / 60;
const CODE_LINES = 500;
const DELTAS_PER_SECOND = 200;
const DELTAS_PER_LINE = 4;

async function typical(work: () => Promise<number>): Promise<number> {
  const values: number[] = [];
  while (values.length < RUNS) values.push(await work());
  return median(values);
}

/** Runs in the page from its start, and notes the first frame with a composer and the first with the wanted text. */
const stopwatch = ({ composer, showsWanted }: WebUi): string => `(function look() {
  if (document.querySelector("${composer}")) window.composerAt ??= performance.now();
  if (window.wanted && ${showsWanted}) window.shownAt ??= performance.now();
  requestAnimationFrame(look);
})()`;

async function read(page: Page, name: string): Promise<number> {
  return Number(
    await (await page.waitForFunction((key) => Reflect.get(window, key), name, { polling: 100 })).jsonValue(),
  );
}

function scriptKilobytes(page: Page): Promise<number> {
  return page.evaluate(() => {
    const entries = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
    return (
      entries.filter(({ name }) => name.includes(".js")).reduce((sum, entry) => sum + entry.transferSize, 0) / 1000
    );
  });
}

async function* codeDeltas(): AsyncGenerator<string> {
  const start = performance.now();
  let sent = 0;
  yield "```ts\n";
  for (let line = 0; line < CODE_LINES; line++) {
    const code = `export const value${line} = await compute(items[${line}], { label: "row ${line}" }); // note\n`;
    const size = Math.ceil(code.length / DELTAS_PER_LINE);
    for (let from = 0; from < code.length; from += size) {
      await sleep(Math.max(0, start + (1000 * sent++) / DELTAS_PER_SECOND - performance.now()));
      yield code.slice(from, from + size);
    }
  }
  yield "```";
}

const COUNT_FRAMES = `{
  const start = performance.now();
  let frames = 0;
  (function count() { frames++; requestAnimationFrame(count); })();
  window.framesSoFar = () => [frames - 1, performance.now() - start];
}`;

/** From the first delta to the last. */
async function droppedFrames(page: Page, { box, composer }: WebUi): Promise<number> {
  const counted = new Promise<[number, number]>((resolve) => {
    async function* watched(): AsyncGenerator<string> {
      await page.evaluate(COUNT_FRAMES);
      yield* codeDeltas();
      resolve(page.evaluate("framesSoFar()"));
    }
    box.model.otherwise(({ raw }) => (raw.includes('"parameters"') ? { text: watched() } : "A title"));
  });
  await page.locator(composer).fill("Write it out");
  await page.keyboard.press("Enter");
  const [frames, elapsed] = await counted;
  await page
    .getByText(`value${CODE_LINES - 1}`)
    .first()
    .waitFor({ state: "attached" });
  return Math.max(0, 100 * (1 - frames / (elapsed / FRAME_MS)));
}

async function measureUi(ui: WebUi): Promise<Record<string, number>> {
  const browser = await chromium.launch(launchOptions);
  try {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
    const page = await context.newPage();
    await page.addInitScript(stopwatch(ui));
    await page.goto(ui.firstPage);
    const firstLoad = await read(page, "composerAt");
    await sleep(500);
    const figures: Record<string, number> = {
      "JavaScript at first load, KB": await scriptKilobytes(page),
      "composer, server's first page and empty cache, ms": firstLoad,
    };
    figures["navigation to usable composer, ms"] = await typical(async () => {
      await page.evaluate("sessionStorage.clear()");
      await page.goto(ui.newChat);
      return read(page, "composerAt");
    });
    figures["JavaScript at a later load, KB"] = await scriptKilobytes(page);

    for (const { turns, address, link } of ui.sessions) {
      const messages = (2 * turns).toLocaleString("en");
      const wanted = `window.wanted = "Answer ${turns}."`;
      figures[`load a page of ${messages} messages, ms`] = await typical(async () => {
        await page.goto(address, { waitUntil: "commit" });
        await page.evaluate(wanted);
        return read(page, "shownAt");
      });
      if (!link) continue;
      figures[`open ${messages} messages from the sidebar, ms`] = await typical(async () => {
        await page.goto(ui.newChat);
        await read(page, "composerAt");
        const clickedAt = await page.evaluate(
          `${wanted}; { const now = performance.now(); document.querySelector('${link}').click(); now }`,
        );
        return (await read(page, "shownAt")) - Number(clickedAt);
      });
    }

    // A page without the stopwatch, which reads the whole transcript at each frame.
    await page.close();
    const plain = await context.newPage();
    await plain.goto(ui.newChat);
    figures["frames dropped while 500 lines of code stream, %"] = await droppedFrames(plain, ui);
    figures["server memory, MiB"] = await memoryOfHome(ui.box.userHome);
    return figures;
  } finally {
    await browser.close();
    await ui.close();
  }
}

export async function measure(options: BenchOptions): Promise<Record<string, Record<string, number>>> {
  const ours = await measureUi(await startXal());
  const hasPeer = options.peers && existsSync(opencode.command(options)[0] ?? "");
  const theirs = hasPeer ? await measureUi(await startOpencode(options)) : {};
  return Object.fromEntries(
    Object.entries(ours).map(([label, xal]) => [label, { xal, ...(label in theirs && { opencode: theirs[label] }) }]),
  );
}
