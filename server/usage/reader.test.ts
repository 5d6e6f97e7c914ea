import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { calendarIn } from "../../lib/usage/calendar";
import { appendToLedger, ledgerLine, writeYearOfUsage } from "../../testing/ledger";
import { createReader } from "./reader";
import { buildReport } from "./report";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const NOW = Date.parse("2026-08-22T12:34:56.789Z");

function setUp(now = NOW) {
  const home = mkdtempSync(join(tmpdir(), "xal-usage-"));
  const open = (build = "test") => createReader({ home, build, clock: () => ledger.now, segmentBytes: 3000 });
  const ledger = {
    home,
    now,
    path: (name) => join(home, "usage", name),
    append: (name, content) => appendToLedger(home, name, content),
    report: ({ timeZone = "UTC", ...query } = {}) =>
      reader.read((reading) => buildReport(reading, { timeZone, calendar: calendarIn(timeZone), ...query })),
    bytesToRead: () => reader.read(() => reader.progress().total),
    async restart(build) {
      await reader.close();
      reader = open(build);
    },
  };
  let reader = open();
  onTestFinished(async () => {
    await reader.close();
    rmSync(home, { recursive: true });
  });
  return ledger;
}

/** The obvious way, sharing no code with the reader. */
function naiveReport(home, now, { timeZone, provider, session, day }) {
  const folder = join(home, "usage");
  const lines = (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n"))
    .filter((line) => line.trim());
  const parsed = lines.flatMap((line) => {
    try {
      return JSON.parse(line);
    } catch {
      return [];
    }
  });
  const wanted = { openai: ["openai", "openai-chatgpt"], "openai-api": ["openai"], chatgpt: ["openai-chatgpt"] };
  const records = [...new Map(parsed.map((record) => [record.id, record])).values()].filter(
    (record) => !provider || (wanted[provider] ?? [provider]).includes(record.provider),
  );
  const calendar = new Intl.DateTimeFormat("sv", { timeZone });
  const dateOf = (record) => calendar.format(new Date(record.timestamp));
  const shift = (date, days) => new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
  const add = (list, pick) => list.reduce((sum, record) => sum + pick(record.usage), 0);
  const figures = (list) => ({
    total: add(list, (usage) => usage.totalInputTokens + usage.outputTokens),
    uncached: add(
      list,
      (usage) => Math.max(0, usage.totalInputTokens - usage.cacheReadInputTokens) + usage.outputTokens,
    ),
    requests: list.length,
  });
  const on = (date) => records.filter((record) => dateOf(record) === date);
  const dates = [...new Set(records.map(dateOf))].sort();
  const days = dates.map((date) => ({ date, ...figures(on(date)) }));
  const runTo = (date) => (dates.includes(date) ? 1 + runTo(shift(date, -1)) : 0);
  const peak = (metric) => days.toSorted((a, b) => b[metric] - a[metric])[0];
  const today = calendar.format(now);
  const input = add(records, (usage) => usage.totalInputTokens);
  const scope = day ? on(day) : records;
  const grouped = (keyOf) =>
    Object.fromEntries(scope.map(keyOf).map((key) => [key, figures(scope.filter((record) => keyOf(record) === key))]));
  return {
    date: today,
    session: figures(records.filter((record) => record.session === session)),
    today: figures(on(today)),
    yesterday: figures(on(shift(today, -1))),
    last7d: figures(
      records.filter(({ timestamp }) => now - Date.parse(timestamp) <= 7 * DAY && Date.parse(timestamp) <= now),
    ),
    lifetime: figures(records),
    cacheReadShare: input ? Math.min(1, add(records, (usage) => usage.cacheReadInputTokens) / input) : null,
    peakDay: days.length ? { total: peak("total"), uncached: peak("uncached") } : null,
    streak: { current: runTo(today) || runTo(shift(today, -1)), best: Math.max(0, ...dates.map(runTo)) },
    days,
    models: grouped((record) => `${record.provider} ${record.model}`),
    providers: grouped((record) => record.provider),
    phases: grouped((record) => record.phase),
    skipped: lines.length - parsed.length,
  };
}

function comparable({ timeZone, provider, recordedProviders, breakdown, skipped, ...report }) {
  const keyed = (rows, keyOf) =>
    Object.fromEntries(
      rows.map((row) => [keyOf(row), { total: row.total, uncached: row.uncached, requests: row.requests }]),
    );
  return {
    ...report,
    models: keyed(breakdown.models, (row) => `${row.provider} ${row.model}`),
    providers: keyed(breakdown.providers, (row) => row.provider),
    phases: keyed(breakdown.phases, (row) => row.phase),
    skipped: skipped.lines,
  };
}

test("every figure equals a naive sum, in any time zone, as files grow, appear and disappear", async () => {
  const zones = [
    "UTC",
    "America/Los_Angeles",
    "America/St_Johns",
    "America/Santiago",
    "America/Havana",
    "Europe/Berlin",
    "Asia/Kolkata",
    "Asia/Kathmandu",
    "Australia/Lord_Howe",
    "Pacific/Chatham",
    "Pacific/Kiritimati",
    "Pacific/Pago_Pago",
  ];
  // Days on which some of those zones change their clocks, two of them at midnight.
  const anchors = ["2026-03-08", "2026-03-29", "2026-04-05", "2026-09-06", "2026-11-01", "2027-01-01"].map(Date.parse);
  const tokens = fc.nat(300_000);
  const record = fc.record({
    quarter: fc.integer({ min: -96 * 3, max: 96 * 3 }),
    jitter: fc.oneof(fc.constantFrom(-1, 0, 1), fc.nat(900_000)),
    version: fc.constantFrom(1, 2, 2),
    session: fc.constantFrom("one", "two"),
    provider: fc.constantFrom("openai", "openai-chatgpt", "anthropic"),
    model: fc.constantFrom("gpt-5", "модель"),
    phase: fc.constantFrom("turn", "compaction", "goal_evaluation"),
    usage: fc.record({ totalInputTokens: tokens, cacheReadInputTokens: tokens, outputTokens: tokens }),
  });
  const file = fc.constantFrom("a.jsonl", "b.jsonl", "c.jsonl");
  const step = fc.record({
    action: fc.constantFrom("append", "append", "append", "tear", "copy", "delete", "cut", "restart", "uncache"),
    file,
    other: file,
    records: fc.array(record, { minLength: 1, maxLength: 25, size: "max" }),
    cut: fc.oneof(fc.constant(1), fc.nat(400)),
    wait: fc.oneof(fc.nat(2 * DAY), fc.integer({ min: -3 * DAY, max: 6 * DAY })),
    query: fc.record({
      timeZone: fc.constantFrom(...zones),
      provider: fc.constantFrom(undefined, undefined, "openai", "openai-api", "chatgpt", "anthropic"),
      session: fc.constantFrom("one", "two"),
      day: fc.constantFrom(undefined, "2026-03-08", "2026-09-06", "2026-11-01"),
    }),
  });

  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...anchors),
      fc.array(step, { minLength: 4, maxLength: 12 }),
      async (anchor, steps) => {
        const ledger = setUp(anchor);
        const torn = new Map();
        for (const { action, file, other, records, cut, wait, query } of steps) {
          const path = ledger.path(file);
          const text = records
            .map(
              ({ quarter, jitter, ...fields }) =>
                `${ledgerLine({ ...fields, at: anchor + quarter * 900_000 + jitter })}\n`,
            )
            .join("");
          if (action === "append") {
            ledger.append(file, (cut % 3 ? (torn.get(file) ?? "") : "") + text);
            torn.delete(file);
          } else if (action === "tear") {
            ledger.append(file, text.slice(0, -cut || undefined));
            torn.set(file, cut ? text.slice(-cut) : "");
          } else if (action === "copy" && existsSync(path) && other !== file) copyFileSync(path, ledger.path(other));
          else if (action === "delete") rmSync(path, { force: true });
          else if (action === "cut" && existsSync(path)) writeFileSync(path, readFileSync(path).subarray(cut));
          else if (action === "restart") await ledger.restart();
          else if (action === "uncache") {
            await ledger.restart();
            rmSync(join(ledger.home, "cache"), { recursive: true, force: true });
          }
          ledger.now += wait;
          expect(comparable(await ledger.report(query))).toEqual(naiveReport(ledger.home, ledger.now, query));
        }
      },
    ),
    { seed: 8, numRuns: 60 },
  );
});

describe("dates", () => {
  test.each([
    ["Asia/Kathmandu", "+05:45"],
    ["Pacific/Kiritimati", "+14:00"],
    ["America/St_Johns", "-02:30"],
    ["America/Los_Angeles", "-07:00"],
  ])("00:30 and 23:30 fall on their own day in %s", async (timeZone, offset) => {
    const ledger = setUp(Date.parse(`2026-08-22T23:45:00${offset}`));
    const times = ["08-01T00:30", "08-01T23:30", "08-21T00:30", "08-21T23:30", "08-22T00:30", "08-22T23:30"];
    ledger.append(
      "a.jsonl",
      times.map((time) => ({ at: `2026-${time}:00${offset}` })),
    );
    const two = { total: 270, uncached: 110, requests: 2 };
    expect(await ledger.report({ timeZone })).toMatchObject({
      today: two,
      yesterday: two,
      days: ["2026-08-01", "2026-08-21", "2026-08-22"].map((date) => ({ date, ...two })),
      streak: { current: 2, best: 2 },
    });
  });

  test("the last seven days roll to the millisecond, also from a saved tally", async () => {
    const ledger = setUp();
    ledger.append("a.jsonl", [{ at: NOW - 7 * DAY - 1 }, { at: NOW - 7 * DAY }, { at: NOW }]);
    expect((await ledger.report()).last7d.requests).toBe(2);
    await ledger.restart();
    ledger.now += 1;
    expect((await ledger.report()).last7d.requests).toBe(1);
  });
});

describe("files", () => {
  test("a copied record counts once, and still does when either copy goes", async () => {
    for (const removed of ["a.jsonl", "laptop/b.jsonl"]) {
      const ledger = setUp();
      ledger.append("a.jsonl", [{ id: "1" }, { id: "2" }]);
      ledger.append("laptop/b.jsonl", [{ id: "1" }, { id: "2" }]);
      expect((await ledger.report()).lifetime.requests).toBe(2);
      rmSync(ledger.path(removed));
      expect((await ledger.report()).lifetime.requests).toBe(2);
    }
  });

  test("other writers' habits give the same figures", async () => {
    const ledger = setUp();
    const record = () => JSON.parse(ledgerLine({ at: NOW }));
    const lines = [
      `\uFEFF${ledgerLine({ at: NOW })}`,
      "",
      JSON.stringify(Object.fromEntries(Object.entries(record()).reverse())),
      JSON.stringify({ ...record(), extra: 1, provider: "Anthropic" }, null, 1).replaceAll("\n", ""),
      JSON.stringify({ ...record(), timestamp: "2026-08-21T23:00:00-07:00" }),
      JSON.stringify({ ...record(), timestamp: "2026-08-21 23:00:00.123456-0700" }),
      ledgerLine({ at: NOW, version: 1, usage: { cacheWriteInputTokens: undefined } }),
    ];
    ledger.append("OTHER.JSONL", lines.join("\r\n"));
    ledger.append("notes.txt", "not a ledger\n");
    ledger.append("._OTHER.jsonl", "\0\0\0");
    expect(await ledger.report({ provider: "anthropic" })).toMatchObject({
      today: { total: 6 * 135, uncached: 6 * 55, requests: 6 },
      skipped: { lines: 0, unreadableFiles: 0 },
    });
  });

  test("damaged lines are skipped and counted, and their neighbours are kept", async () => {
    const ledger = setUp();
    const damaged = [
      "\0\0\0",
      "null",
      "{}",
      "x".repeat(200_000),
      ledgerLine().slice(0, 90),
      ledgerLine({ usage: { outputTokens: -1 } }),
      ledgerLine({ usage: { totalInputTokens: null } }),
      ledgerLine({ usage: { outputTokens: "15" } }),
      ledgerLine({ usage: { outputTokens: 1e300 } }),
      ledgerLine().replace('"version":2', '"version":3'),
      ledgerLine({ at: NOW }).replace("2026-08", "2026-13"),
      ledgerLine().replace('Z"', '"'),
    ];
    ledger.append("a.jsonl", damaged.map((line) => `${line}\n${ledgerLine()}\n`).join(""));
    symlinkSync("loop.jsonl", ledger.path("loop.jsonl"));
    expect(await ledger.report()).toMatchObject({
      lifetime: { requests: damaged.length },
      skipped: { lines: damaged.length, unreadableFiles: 1, files: ["usage/a.jsonl", "usage/loop.jsonl"] },
    });
  });

  test("a file edited in place is counted anew", async () => {
    const ledger = setUp();
    ledger.append("a.jsonl", [{}, {}]);
    await ledger.report();
    const edit = (from, to) =>
      writeFileSync(ledger.path("a.jsonl"), readFileSync(ledger.path("a.jsonl"), "utf8").replace(from, to));
    await ledger.restart();
    edit('"outputTokens":15', '"outputTokens":1015');
    expect((await ledger.report()).lifetime.total).toBe(1270);
  });

  test("an unknown provider is an error that lists the choices, and a recorded one is not", async () => {
    const ledger = setUp();
    ledger.append("a.jsonl", [{ provider: "acme" }]);
    expect((await ledger.report({ provider: "ACME" })).lifetime.requests).toBe(1);
    expect((await ledger.report({ provider: "chatgpt" })).lifetime.requests).toBe(0);
    await expect(ledger.report({ provider: "acne" })).rejects.toThrow(/"acne".*acme, anthropic/);
  });
});

test("changes are seen in subfolders, through links, and when a folder is replaced", async () => {
  const ledger = setUp();
  const requests = async () => (await ledger.report()).lifetime.requests;
  for (const name of ["a.jsonl", "laptop/b.jsonl", "../soft.jsonl", "../hard.jsonl"]) ledger.append(name, [{}]);
  symlinkSync("../soft.jsonl", ledger.path("soft.jsonl"));
  linkSync(ledger.path("../hard.jsonl"), ledger.path("hard.jsonl"));
  expect(await requests()).toBe(4);
  for (const name of ["laptop/b.jsonl", "desk/old/c.jsonl", "../soft.jsonl", "../hard.jsonl"])
    ledger.append(name, [{}]);
  expect(await requests()).toBe(8);
  ledger.append("desk/old/c.jsonl", [{}]);
  expect(await requests()).toBe(9);
  renameSync(ledger.path("desk"), ledger.path("../desk"));
  expect(await requests()).toBe(7);
  rmSync(ledger.path(""), { recursive: true });
  ledger.append("new.jsonl", [{}]);
  expect(await requests()).toBe(1);
  ledger.append("new.jsonl", [{}]);
  expect(await requests()).toBe(2);
});

describe("the cache", () => {
  test("a deleted file costs a reading of its neighbours only", async () => {
    const ledger = setUp();
    for (let file = 10; file < 70; file++) ledger.append(`${file}.jsonl`, [{}, {}]);
    await ledger.report();
    await ledger.restart();
    rmSync(ledger.path("40.jsonl"));
    const bytes = await ledger.bytesToRead();
    expect(bytes).toBeGreaterThan(0);
    expect(bytes).toBeLessThan(4000);
    expect((await ledger.report()).lifetime.requests).toBe(118);
  });

  test("spares a restarted server the reading, and is private, checked and disposable", async () => {
    const ledger = setUp();
    const total = writeYearOfUsage(ledger.home, { records: 3000, now: NOW });
    const cache = join(ledger.home, "cache", "usage.bin");
    const bytesRead = async (build) => {
      await ledger.restart(build);
      const bytes = await ledger.bytesToRead();
      expect((await ledger.report()).lifetime).toMatchObject({ total, requests: 3000 });
      await ledger.restart(build);
      return bytes;
    };
    expect(await bytesRead()).toBeGreaterThan(1_000_000);
    expect(statSync(cache).mode & 0o777).toBe(0o600);
    expect(await bytesRead()).toBe(0);

    const bytes = readFileSync(cache);
    bytes[bytes.length >> 1] ^= 1;
    writeFileSync(cache, bytes);
    expect(await bytesRead()).toBeGreaterThan(1_000_000);
    expect(await bytesRead("next release")).toBeGreaterThan(1_000_000);

    rmSync(cache);
    mkdirSync(cache);
    expect(await bytesRead()).toBeGreaterThan(1_000_000);
  });
});

test("costs leave out subscriptions and unpriced models, which are never zero", async () => {
  const ledger = setUp();
  const usage = { totalInputTokens: 100_000, cacheReadInputTokens: 80_000, outputTokens: 1000 };
  ledger.append("a.jsonl", [
    { provider: "openai", model: "gpt-5", usage },
    { provider: "openai", model: "no-such-model", usage },
    { provider: "openai-chatgpt", model: "gpt-5", usage },
    { provider: "openai-compatible", model: "gpt-5", usage },
    { provider: "acme", model: "gpt-5", usage },
  ]);
  const { all, models } = (await ledger.report()).breakdown;
  expect(all).toMatchObject({ unpricedRequests: 3, subscriptionRequests: 1 });
  expect(all.estimatedCost).toBeCloseTo(0.025 + 0.01 + 0.01, 9);
  expect(all.estimatedSavings).toBeCloseTo(0.09, 9);
  expect(models.filter((row) => row.estimatedCost === null)).toHaveLength(4);
});
