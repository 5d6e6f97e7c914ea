import { setImmediate } from "node:timers/promises";
import { uncachedTokens } from "../../lib/tokens";
import { DAY_MS, QUARTER_HOUR_MS } from "../../lib/usage/calendar";
import { addId, dropIds, emptyIdSet, type IdSet, numberOf } from "./id-set";
import { findPrices, type PriceList, priceRequest } from "./prices";
import { namesOf, type SeriesNames, type UsageRecord } from "./record";
import { addSums, addToTable, COLUMN, emptyTable, noSums, regroup, type Sums, type SumTable } from "./sums";

export const ROLLING_WEEK_MS = 7 * DAY_MS;
/** Their numbers fit a byte. A ledger that needs more goes round again. */
const SEGMENTS = 256;

/** The requests to one model in one phase, in the files of one segment. */
export interface Series extends SeriesNames {
  prices?: PriceList;
  total: Sums;
  /** The time of its last request. */
  latest: number;
  /** By `timeKey`. */
  times: SumTable;
  /** By the hash of the session's fingerprint. */
  sessions: SumTable;
}

export interface LedgerFile {
  inode: number;
  size: number;
  modified: number;
}

/** How far one ledger file has been counted. */
export interface Cursor extends LedgerFile {
  segment: number;
  /** Just past the last line break that was read. */
  offset: number;
  /** A checksum of the bytes just before `offset`, which tells an append from a rewrite. */
  seal: number;
  damaged: number;
  /** What follows `offset` without a line break after it. A whole record there has been counted. */
  tail: "none" | "record" | "torn";
}

/**
 * Files of a few megabytes in all, which are summed apart from the others. A file cannot be taken out of a sum, so when one
 * goes, its segment is counted anew.
 */
interface Segment {
  /** By the key of their names. */
  series: Map<string, Series>;
  /** The segments that counted records of which this one holds copies. */
  originals: Set<number>;
}

/** All that reports need of the ledger. Plain data, so that it can be saved as it is. */
export interface Tally {
  files: Map<string, Cursor>;
  segments: Map<number, Segment>;
  /** Of every series that has been seen, by the key of its names. */
  prices: Map<string, PriceList | undefined>;
  ids: IdSet;
  /** How much has ever been read, which decides the segment of the next new file. */
  bytesRead: number;
  segmentBytes: number;
  /** Records from here on keep their exact time, because the rolling week may begin at any one of them. */
  exactSince: number;
}

const exactSinceAt = (now: number): number =>
  Math.floor((now - ROLLING_WEEK_MS - DAY_MS) / QUARTER_HOUR_MS) * QUARTER_HOUR_MS;

export function emptyTally(now: number, segmentBytes: number): Tally {
  return {
    files: new Map(),
    segments: new Map(),
    prices: new Map(),
    ids: emptyIdSet(),
    bytesRead: 0,
    segmentBytes,
    exactSince: exactSinceAt(now),
  };
}

export const seriesOf = (tally: Pick<Tally, "segments">): Series[] =>
  [...tally.segments.values()].flatMap((it) => [...it.series.values()]);

export const tablesOf = (tally: Pick<Tally, "segments">): SumTable[] =>
  seriesOf(tally).flatMap((it) => [it.times, it.sessions]);

export const nextSegment = (tally: Tally): number => Math.floor(tally.bytesRead / tally.segmentBytes) % SEGMENTS;

/** Forgets these segments, and those whose copies of a record may now be the ones to count. */
export function dropSegments(tally: Tally, segments: number[]): void {
  const dropped = new Set(segments);
  // A set's iterator also reaches what is added on the way.
  for (const gone of dropped) {
    tally.segments.delete(gone);
    for (const [number, { originals }] of tally.segments) if (originals.has(gone)) dropped.add(number);
  }
  for (const [name, { segment }] of tally.files) if (dropped.has(segment)) tally.files.delete(name);
  dropIds(tally.ids, dropped);
}

/** Sums by quarter hour serve every time zone. */
function timeKey(tally: Tally, time: number): number {
  return time >= tally.exactSince ? time : Math.floor(time / QUARTER_HOUR_MS) * QUARTER_HOUR_MS;
}

async function addSeries(tally: Tally, segment: Segment, slice: string): Promise<Series> {
  // Copied, because a slice of a string keeps the whole chunk of the file in memory.
  const key = structuredClone(slice);
  const names = namesOf(key);
  const provider = names.provider.toLowerCase();
  if (!tally.prices.has(key)) tally.prices.set(key, await findPrices(provider, names.model));
  const series = {
    ...names,
    provider,
    prices: tally.prices.get(key),
    total: noSums(),
    latest: 0,
    times: emptyTable(),
    sessions: emptyTable(),
  };
  segment.series.set(key, series);
  return series;
}

/** Counts those whose id is new, in the segment with this number. */
export async function addRecords(tally: Tally, number: number, records: UsageRecord[]): Promise<void> {
  const segment = tally.segments.get(number) ?? { series: new Map(), originals: new Set() };
  tally.segments.set(number, segment);
  const sums = noSums();
  let session: string | undefined;
  let sessionKey = 0;
  for (const record of records) {
    const original = addId(tally.ids, record.id, number);
    if (original !== undefined) {
      segment.originals.add(original);
      continue;
    }
    const { time, usage } = record;
    const series = segment.series.get(record.series) ?? (await addSeries(tally, segment, record.series));
    const price = series.prices && priceRequest(series.prices, time, usage);
    sums[COLUMN.requests] = 1;
    sums[COLUMN.input] = usage.totalInputTokens;
    sums[COLUMN.cacheRead] = usage.cacheReadInputTokens;
    sums[COLUMN.cacheWrite] = usage.cacheWriteInputTokens;
    sums[COLUMN.output] = usage.outputTokens;
    sums[COLUMN.uncached] = uncachedTokens(usage);
    sums[COLUMN.cost] = price?.cost ?? 0;
    sums[COLUMN.savings] = price?.savings ?? 0;
    addSums(series.total, sums);
    series.latest = Math.max(series.latest, time);
    addToTable(series.times, timeKey(tally, time), sums);
    if (record.session === undefined) continue;
    if (record.session !== session) {
      session = record.session;
      sessionKey = numberOf(session);
    }
    addToTable(series.sessions, sessionKey, sums);
  }
}

/** Once a day at most, merges rows that have aged out of the rolling week into quarter hours. */
export async function compact(tally: Tally, now: number): Promise<void> {
  if (exactSinceAt(now) - tally.exactSince < DAY_MS) return;
  tally.exactSince = exactSinceAt(now);
  for (const series of seriesOf(tally)) {
    series.times = regroup(series.times, (time) => timeKey(tally, time));
    series.sessions = regroup(series.sessions, (session) => session);
    await setImmediate();
  }
}
