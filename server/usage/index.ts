import { Hono } from "hono";
import * as z from "zod";
import { ARGUMENT_HINT, parseUsageArguments } from "../../lib/usage/arguments";
import { isDate, isTimeZone } from "../../lib/usage/calendar";
import { KNOWN_FILTERS } from "../../lib/usage/providers";
import { ok, okText, validate } from "../http/validate";
import type { Command, Plugin } from "../plugins/types";
import { fingerprintOf } from "./ledger";
import type { Reader } from "./reader";

const filterQuery = z.object({
  timeZone: z.string().refine(isTimeZone, "expected a time zone such as Europe/Paris").default("UTC"),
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
    opening ??= import("./reader").then(({ createReader }) => createReader({ home, build: XAL_BUILD }));
    return opening;
  };
  const load = () => Promise.all([open(), import("./report")]);

  const routes = new Hono()
    .get("/usage", validate("query", reportQuery), async (c) => {
      const { sessionId, ...query } = c.req.valid("query");
      const session = sessionId ? fingerprintOf(sessionId) : undefined;
      const [reader, { buildReport }] = await load();
      return ok(c, await reader.read((reading) => buildReport(reading, { ...query, session })));
    })
    .get("/usage/progress", async (c) => ok(c, (await open()).progress()))
    .get("/usage/export", validate("query", exportQuery), async (c) => {
      const query = c.req.valid("query");
      const [reader, { exportRows }] = await load();
      const rows = await reader.read((reading) => exportRows(reading, query));
      if (query.format === "json") return ok(c, { timeZone: query.timeZone, rows });
      const { toCsv } = await import("./csv");
      return okText(toCsv(rows), "text/csv");
    });

  const commands: Command[] = [
    {
      name: "usage",
      description: "Show token usage and estimated cost",
      argumentHint: ARGUMENT_HINT,
      async run({ args }) {
        const { view, provider } = parseUsageArguments(args);
        if (provider && !KNOWN_FILTERS.includes(provider)) {
          const [reader, { selectSeries }] = await load();
          await reader.read(({ tally }) => selectSeries(tally, provider));
        }
        return { type: "view", view: "usage", args: provider ? [view, provider] : [view] };
      },
    },
  ];
  const plugin: Plugin = () => ({ commands: () => commands });

  return { routes, plugin, close: async (): Promise<void> => (await opening)?.close() };
}
