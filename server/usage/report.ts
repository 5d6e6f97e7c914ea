import { XalError } from "../../lib/errors";
import type { Breakdown, DayFigures, Detail, ExportRow, Figures, Metric, UsageReport } from "../../lib/protocol/usage";
import { type Calendar, type Day, dateOf, dayOf } from "../../lib/usage/calendar";
import { filtersFor, isSubscription, KNOWN_FILTERS, providersOf } from "../../lib/usage/providers";
import { numberOf } from "./id-set";
import type { Reading } from "./reader";
import { addBetween, addSums, COLUMN, noSums, STRIDE, type Sums, type SumTable } from "./sums";
import { ROLLING_WEEK_MS, type Series, seriesOf, type Tally } from "./tally";

const NAMED_FILES = 3;

export interface Query {
  timeZone: string;
  calendar: Calendar;
  provider?: string;
  /** A session's fingerprint. */
  session?: string;
  /** Narrows the breakdown to this date. */
  day?: string;
}

const recordedProviders = (tally: Tally): string[] =>
  [...new Set(seriesOf(tally).map((series) => series.provider))].sort();

export function selectSeries(tally: Tally, filter: string | undefined): Series[] {
  const all = seriesOf(tally);
  if (!filter) return all;
  const wanted = providersOf(filter);
  const selected = all.filter((series) => wanted.includes(series.provider));
  if (selected.length > 0 || KNOWN_FILTERS.includes(filter.toLowerCase())) return selected;
  const choices = new Set([...filtersFor(recordedProviders(tally)), ...KNOWN_FILTERS]);
  throw new XalError(
    `"${filter}" is neither a view (daily, weekly, cumulative) nor a provider (${[...choices].sort().join(", ")}).`,
  );
}

const columnOf = (sums: Sums, column: number): number => sums[column] as number;

function figuresOf(sums: Sums): Figures {
  return {
    total: columnOf(sums, COLUMN.input) + columnOf(sums, COLUMN.output),
    uncached: columnOf(sums, COLUMN.uncached),
    requests: columnOf(sums, COLUMN.requests),
  };
}

/** What one series used in some period. */
interface Share {
  series: Series;
  sums: Sums;
}

function detailOf(shares: Share[]): Detail {
  const all = noSums();
  const requests = { priced: 0, unpriced: 0, subscription: 0 };
  for (const { series, sums } of shares) {
    addSums(all, sums);
    const billing = series.prices ? "priced" : isSubscription(series.provider) ? "subscription" : "unpriced";
    requests[billing] += columnOf(sums, COLUMN.requests);
  }
  return {
    ...figuresOf(all),
    input: columnOf(all, COLUMN.input),
    cacheRead: columnOf(all, COLUMN.cacheRead),
    cacheWrite: columnOf(all, COLUMN.cacheWrite),
    output: columnOf(all, COLUMN.output),
    estimatedCost: requests.priced ? columnOf(all, COLUMN.cost) : null,
    estimatedSavings: requests.priced ? columnOf(all, COLUMN.savings) : null,
    unpricedRequests: requests.unpriced,
    subscriptionRequests: requests.subscription,
  };
}

function sumByDay({ times: { cells, used } }: Series, dayAt: Calendar): Map<Day, Sums> {
  const byDay = new Map<Day, Sums>();
  for (let at = 0; at < used; at += STRIDE) {
    const day = dayAt(cells[at] as number);
    const sums = byDay.get(day) ?? noSums();
    byDay.set(day, sums);
    addSums(sums, cells, at + 1);
  }
  return byDay;
}

/** As `sumByDay`, for the three figures of the chart alone. Every report takes every row through this loop. */
function figuresByDay(selected: Series[], dayAt: Calendar): Map<Day, Figures> {
  const byDay = new Map<Day, Figures>();
  for (const {
    times: { cells, used },
  } of selected) {
    for (let at = 0; at < used; ) {
      const day = dayAt(cells[at] as number);
      const figures = byDay.get(day) ?? { total: 0, uncached: 0, requests: 0 };
      byDay.set(day, figures);
      do {
        figures.total += (cells[at + 1 + COLUMN.input] as number) + (cells[at + 1 + COLUMN.output] as number);
        figures.uncached += cells[at + 1 + COLUMN.uncached] as number;
        figures.requests += cells[at + 1 + COLUMN.requests] as number;
        at += STRIDE;
      } while (at < used && dayAt(cells[at] as number) === day);
    }
  }
  return byDay;
}

function figuresBetween(tables: SumTable[], least: number, most: number): Figures {
  const sums = noSums();
  for (const table of tables) addBetween(sums, table, least, most);
  return figuresOf(sums);
}

/** Sums the shares whose series agree in `fields`, largest first. */
function sumBy<Field extends "provider" | "model" | "phase">(
  shares: Share[],
  ...fields: Field[]
): (Record<Field, string> & Detail)[] {
  const groups = new Map<string, [Share, ...Share[]]>();
  for (const share of shares) {
    const key = fields.map((field) => share.series[field]).join("\0");
    const group = groups.get(key);
    if (group) group.push(share);
    else groups.set(key, [share]);
  }
  const rows = [...groups.values()].map((group) => {
    const names = Object.fromEntries(fields.map((field) => [field, group[0].series[field]])) as Record<Field, string>;
    return { ...names, ...detailOf(group) };
  });
  return rows.sort((a, b) => b.total - a.total);
}

function breakdownOf(selected: Series[], dayAt: Calendar, date: string | undefined): Breakdown {
  const shares = selected.flatMap((series) => {
    const sums = date ? sumByDay(series, dayAt).get(dayOf(date)) : series.total;
    return sums ? { series, sums } : [];
  });
  return {
    date,
    all: detailOf(shares),
    models: sumBy(shares, "provider", "model"),
    providers: sumBy(shares, "provider"),
    phases: sumBy(shares, "phase"),
  };
}

/** The current streak survives until a whole day has passed without a request. */
function streakOf(days: DayFigures[], today: Day): UsageReport["streak"] {
  const streak = { current: 0, best: 0 };
  let run = 0;
  let previous = Number.NaN;
  for (const { date } of days) {
    const day = dayOf(date);
    run = day === previous + 1 ? run + 1 : 1;
    previous = day;
    streak.best = Math.max(streak.best, run);
    if (day === today || day === today - 1) streak.current = run;
  }
  return streak;
}

function skippedIn({ tally, unreadable }: Reading): UsageReport["skipped"] {
  const files = [...unreadable];
  let lines = 0;
  tally.files.forEach(({ damaged, tail }, name) => {
    const count = damaged + (tail === "torn" ? 1 : 0);
    lines += count;
    if (count > 0) files.push(name);
  });
  const named = files.sort().slice(0, NAMED_FILES);
  return { lines, unreadableFiles: unreadable.length, files: named.map((name) => `usage/${name}`) };
}

/** A row for each day, model and phase, oldest first. */
export function exportRows({ tally }: Reading, query: Query): ExportRow[] {
  const dayAt = query.calendar;
  const byDay = new Map<Day, Share[]>();
  for (const series of selectSeries(tally, query.provider)) {
    for (const [day, sums] of sumByDay(series, dayAt)) byDay.set(day, [...(byDay.get(day) ?? []), { series, sums }]);
  }
  return [...byDay]
    .sort(([a], [b]) => a - b)
    .flatMap(([day, shares]) =>
      sumBy(shares, "provider", "model", "phase").map((row) => ({ date: dateOf(day), ...row })),
    );
}

export function buildReport(reading: Reading, query: Query): UsageReport {
  const { tally, now } = reading;
  const dayAt = query.calendar;
  const today = dayAt(now);
  const selected = selectSeries(tally, query.provider);
  const byDay = figuresByDay(selected, dayAt);
  const lifetime = noSums();
  for (const { total } of selected) addSums(lifetime, total);
  const input = columnOf(lifetime, COLUMN.input);
  const days = [...byDay].sort(([a], [b]) => a - b).map(([day, figures]) => ({ date: dateOf(day), ...figures }));
  const peak = (metric: Metric): DayFigures => days.reduce((best, next) => (next[metric] > best[metric] ? next : best));
  const weekStart = now - ROLLING_WEEK_MS;
  const times = selected.filter(({ latest }) => latest >= weekStart).map((series) => series.times);
  const sessions = selected.map((series) => series.sessions);
  const session = query.session === undefined ? undefined : numberOf(query.session);

  return {
    timeZone: query.timeZone,
    date: dateOf(today),
    provider: query.provider,
    session: session === undefined ? undefined : figuresBetween(sessions, session, session),
    today: byDay.get(today) ?? figuresOf(noSums()),
    yesterday: byDay.get(today - 1) ?? figuresOf(noSums()),
    last7d: figuresBetween(times, weekStart, now),
    lifetime: figuresOf(lifetime),
    cacheReadShare: input > 0 ? Math.min(1, columnOf(lifetime, COLUMN.cacheRead) / input) : null,
    peakDay: days.length > 0 ? { total: peak("total"), uncached: peak("uncached") } : null,
    streak: streakOf(days, today),
    days,
    breakdown: breakdownOf(selected, dayAt, query.day),
    recordedProviders: recordedProviders(tally),
    skipped: skippedIn(reading),
  };
}
