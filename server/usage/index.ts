import { setImmediate } from "node:timers/promises";
import { Hono } from "hono";
import * as z from "zod";
import { XalError } from "../../lib/errors";
import { ARGUMENT_HINT, parseUsageArguments } from "../../lib/usage/arguments";
import { type Calendar, calendarIn, isDate } from "../../lib/usage/calendar";
import { KNOWN_FILTERS } from "../../lib/usage/providers";
import { ok, okText, validate } from "../http/validate";
import type { Command, Plugin } from "../plugins/types";
import { fingerprintOf } from "./ledger";
import type { Reader, Reading } from "./reader";

const filterQuery = z.object({
  timeZone: z.string().default("UTC"),
  provider: z.string().optional(),
});
const reportQuery = filterQuery.extend({
  sessionId: z.string().optional(),
  day: z.string().refine(isDate, "expected a date such as 2026-08-22").optional(),
});
const exportQuery = filterQuery.extend({ format: z.enum(["csv", "json"]).default("csv") });

/** The reading side of the ledger. Nothing is loaded or read until someone asks. */
export function createUsage({ home }: { home: string }) {
  let opening: Promise<Reader> | undefined;
  const open = (): Promise<Reader> => {
    opening ??= import("./reader").then(({ createReader }) => createReader({ home, build: XAL_USAGE_BUILD }));
    return opening;
  };

  let latest: { timeZone: string; calendar: Calendar } | undefined;
  function calendarOf(timeZone: string): Calendar {
    try {
      if (latest?.timeZone !== timeZone) latest = { timeZone, calendar: calendarIn(timeZone) };
      return latest.calendar;
    } catch (cause) {
      throw new XalError("timeZone: expected a time zone such as Europe/Paris", 400, { cause });
    }
  }

  /** A server's first calendar takes as long to make as its cache takes to read, so it does both at once. */
  async function readIn<Result>(
    timeZone: string,
    use: (reading: Reading, calendar: Calendar) => Result,
  ): Promise<Result> {
    const reading = (await open()).read((read) => use(read, calendarOf(timeZone)));
    const [result] = await Promise.all([reading, setImmediate().then(() => calendarOf(timeZone))]);
    return result;
  }

  const routes = new Hono()
    .get("/usage", validate("query", reportQuery), async (c) => {
      const { sessionId, ...query } = c.req.valid("query");
      const session = sessionId ? fingerprintOf(sessionId) : undefined;
      const { buildReport } = await import("./report");
      return ok(
        c,
        await readIn(query.timeZone, (reading, calendar) => buildReport(reading, { ...query, calendar, session })),
      );
    })
    .get("/usage/progress", async (c) => ok(c, (await open()).progress()))
    .get("/usage/export", validate("query", exportQuery), async (c) => {
      const query = c.req.valid("query");
      const { exportRows } = await import("./report");
      const rows = await readIn(query.timeZone, (reading, calendar) => exportRows(reading, { ...query, calendar }));
      if (query.format === "json") return ok(c, { timeZone: query.timeZone, rows });
      const { toCsv } = await import("./csv");
      return okText(c, toCsv(rows), "text/csv");
    });

  const commands: Command[] = [
    {
      name: "usage",
      description: "Show token usage and estimated cost",
      argumentHint: ARGUMENT_HINT,
      async run({ args }) {
        const { view, provider } = parseUsageArguments(args);
        if (provider && !KNOWN_FILTERS.includes(provider)) {
          const [reader, { selectSeries }] = await Promise.all([open(), import("./report")]);
          await reader.read(({ tally }) => selectSeries(tally, provider));
        }
        return { type: "view", view: "usage", args: provider ? [view, provider] : [view] };
      },
    },
  ];
  const plugin: Plugin = () => ({ commands: () => commands });

  return { routes, plugin, close: async (): Promise<void> => (await opening)?.close() };
}
