import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { launchOptions } from "../../testing/browser.mjs";
import { appendToLedger, writeYearOfUsage } from "../../testing/ledger";
import { createSandbox, type Sandbox } from "../../testing/sandbox";
import { measureCcusage } from "./lib/ccusage";
import { type BenchOptions, median, timed } from "./lib/figures";

const RECORDS = 1_000_000;
/** Each launch leaves a file, so a year of scripted runs is many small ones. */
const SMALL_FILES = 30_000;
const ZONES = ["UTC", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe", "Europe/Berlin"];

/** Over one run in each zone. */
async function overZones(run: (zone: string) => Promise<number>): Promise<number> {
  const times: number[] = [];
  for (const zone of ZONES) times.push(await run(zone));
  return median(times);
}

const residentMiB = (pid: number): number => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

async function usage(box: Sandbox, args: string[], TZ = "UTC"): Promise<string> {
  const { code, stdout, stderr } = await box.xal(["usage", ...args], { env: { TZ } });
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

async function firstReading(box: Sandbox, total: number): Promise<Record<string, number>> {
  const { api, pid } = await box.server();
  let reading = true;
  let longestWait = 0;
  let peak = 0;
  async function watch(): Promise<void> {
    for (let round = 0; reading; round++) {
      longestWait = Math.max(longestWait, await timed(() => api.call("GET /sessions", { query: {} })));
      // Seldom, because starting `ps` takes time from what is being timed.
      if (round % 8 === 0) peak = Math.max(peak, residentMiB(pid));
      await sleep(25);
    }
  }
  const watching = watch();
  const ms = await timed(async () => {
    const counted = JSON.parse(await usage(box, ["--json"])).lifetime.total;
    if (counted !== total) throw new Error(`Counted ${counted} tokens of ${total}.`);
  }).finally(async () => {
    // The cache is saved after the answer, and that counts towards the wait and the peak.
    await api.call("GET /usage", { query: {} });
    reading = false;
    await watching;
  });
  return {
    "first reading, ms": ms,
    "first reading, server's peak memory, MiB": Math.max(peak, residentMiB(pid)),
    "first reading, longest wait of another request, ms": longestWait,
  };
}

async function inBrowser(box: Sandbox): Promise<Record<string, number>> {
  const { origin, hash } = new URL(await box.pageUrl());
  const browser = await chromium.launch(launchOptions);
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(`${origin}/usage${hash}`);
    /** Measured inside the page, from the click to the frame that shows other totals. */
    const choose = async (name: string): Promise<number> =>
      page.getByRole("button", { name, exact: true }).evaluate(async (button: HTMLElement) => {
        const [before, start] = [document.querySelector("dl")?.textContent, performance.now()];
        button.click();
        do await new Promise(requestAnimationFrame);
        while (document.querySelector("dl")?.textContent === before);
        return performance.now() - start;
      });
    const filters = ["Anthropic", "Google", "OpenAI", "OpenAI API", "ChatGPT"];
    return {
      "page, another filter, ms": await overZones(() => choose(filters.pop() ?? "")),
      "page, reload to heatmap, ms": await overZones(async () => {
        await page.goto(`${origin}/usage`, { waitUntil: "commit" });
        const shownAt = await page.waitForFunction(() => document.querySelector("[data-days]") && performance.now());
        return Number(await shownAt.jsonValue());
      }),
    };
  } finally {
    await browser.close();
  }
}

const later = (box: Sandbox, ...args: string[]): Promise<number> =>
  overZones((zone) => timed(() => usage(box, args, zone)));

async function afterChanges(box: Sandbox, label: string): Promise<Record<string, number>> {
  const files = readdirSync(join(box.home, "usage"));
  return {
    [`${label} after a new record, ms`]: await overZones((zone) => {
      appendToLedger(box.home, "live.jsonl", [{}]);
      return timed(() => usage(box, [], zone));
    }),
    [`${label}, first on a restarted server, ms`]: await overZones(async (zone) => {
      await box.xal(["stop"]);
      await box.server();
      return timed(() => usage(box, [], zone));
    }),
    [`${label} after a file is deleted, ms`]: await overZones((zone) => {
      rmSync(join(box.home, "usage", files.shift() ?? ""));
      return timed(() => usage(box, [], zone));
    }),
  };
}

async function inSandbox(work: (box: Sandbox) => Promise<Record<string, number>>): Promise<Record<string, number>> {
  const box = await createSandbox({ connected: false, trusted: false });
  return work(box).finally(box.close);
}

export async function measure({ peers, runs }: BenchOptions): Promise<Record<string, number>> {
  const large = await inSandbox(async (box) => {
    const total = writeYearOfUsage(box.home, { records: RECORDS });
    return {
      ...(peers && (await measureCcusage(box, { peers, runs, total }))),
      ...(await firstReading(box, total)),
      "xal usage, ms": await later(box),
      "xal usage weekly openai, ms": await later(box, "weekly", "openai"),
      "xal usage --json, ms": await later(box, "--json"),
      ...(await afterChanges(box, "xal usage")),
      ...(await inBrowser(box)),
    };
  });
  const small = await inSandbox(async (box) => {
    writeYearOfUsage(box.home, { records: SMALL_FILES * 5, perFile: 5 });
    return {
      "30,000 files: first reading, ms": await timed(() => usage(box, [])),
      ...(await afterChanges(box, "30,000 files: xal usage")),
    };
  });
  return { ...large, ...small };
}
