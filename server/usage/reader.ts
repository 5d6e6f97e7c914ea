import { join } from "node:path";
import { XalError } from "../../lib/errors";
import type { ReadingProgress } from "../../lib/protocol/usage";
import { loadTally, saveTally } from "./cache";
import { createLister, type Listing } from "./listing";
import { isIntact, type ScanJob, scan } from "./scan";
import { scanInWorker } from "./scan-in-worker";
import { compact, dropSegments, emptyTally, ROLLING_WEEK_MS, type Tally } from "./tally";

/** Less than this is quicker to read again than to save. */
const SAVE_AFTER_BYTES = 262_144;
/** Opening a file takes about as long as reading this much of one. */
const BYTES_PER_OPENING = 4096;
/** A long reading leaves a large heap behind, which only the end of a thread gives back. */
const WORKER_ABOVE_BYTES = 8_000_000;
/** About what is read again when a file is deleted or rewritten. */
const SEGMENT_BYTES = 6_000_000;
const RELEASE_AFTER_MS = 60_000;

export interface Reading {
  tally: Tally;
  unreadable: string[];
  now: number;
}

export interface Reader {
  /** Catches up with the files, then calls `use`. The tally is not to be kept. */
  read<Result>(use: (reading: Reading) => Result): Promise<Result>;
  progress(): ReadingProgress;
  close(): Promise<void>;
}

export function createReader(options: {
  home: string;
  build: string;
  clock?: () => number;
  segmentBytes?: number;
}): Reader {
  const { home, build, clock = Date.now, segmentBytes = SEGMENT_BYTES } = options;
  const folder = join(home, "usage");
  const cachePath = join(home, "cache", "usage.bin");
  const lister = createLister(folder);
  let held: Tally | undefined;
  let unsavedBytes = 0;
  let progress: ReadingProgress = { done: 0, total: 0 };
  let queue: Promise<unknown> = Promise.resolve();
  let release: NodeJS.Timeout | undefined;
  let closed = false;

  function onBytes(bytes: number): void {
    if (closed) throw new XalError("The server is stopping.", 503);
    progress.done += bytes;
    unsavedBytes += bytes;
  }

  /** The tally without what the files no longer hold. */
  function stillTrue(tally: Tally | undefined, { files }: Listing): Tally {
    const now = clock();
    if (!tally) return emptyTally(now, segmentBytes);
    const lost: number[] = [];
    tally.files.forEach((cursor, name) => {
      if (!isIntact(folder, name, cursor, files.get(name))) lost.push(cursor.segment);
    });
    // The clock has gone back, and the rolling week now starts among sums that are too coarse for it.
    const isTooCoarse = tally.exactSince > now - ROLLING_WEEK_MS;
    if (isTooCoarse || lost.length > 0) unsavedBytes = SAVE_AFTER_BYTES;
    if (isTooCoarse) return emptyTally(now, segmentBytes);
    if (lost.length > 0) dropSegments(tally, lost);
    return tally;
  }

  async function catchUp(): Promise<Reading> {
    const [known, listing] = await Promise.all([held ?? loadTally(cachePath, build), lister.list()]);
    held = undefined;
    const tally = stillTrue(known, listing);
    const pricedBefore = tally.prices.size;

    const grown: ScanJob["grown"] = [];
    listing.files.forEach((file, name) => {
      if (file.size > (tally.files.get(name)?.size ?? 0)) grown.push([name, file]);
    });
    // Files of the same hours share a segment, and so their rows.
    grown.sort(([, a], [, b]) => a.modified - b.modified);
    const total = grown.reduce((sum, [name, file]) => sum + file.size - (tally.files.get(name)?.offset ?? 0), 0);
    progress = { done: 0, total };
    unsavedBytes += grown.length * BYTES_PER_OPENING;
    const scanned = await (total > WORKER_ABOVE_BYTES ? scanInWorker : scan)({ tally, folder, grown }, onBytes);
    // The price list was loaded, which the next server should not have to do.
    if (scanned.tally.prices.size > pricedBefore) unsavedBytes = SAVE_AFTER_BYTES;
    if (scanned.whole) held = scanned.tally;
    return { tally: scanned.tally, unreadable: [...listing.unreadable, ...scanned.unreadable], now: clock() };
  }

  async function settle(): Promise<void> {
    progress = { done: 0, total: 0 };
    if (held && unsavedBytes >= SAVE_AFTER_BYTES) {
      unsavedBytes = 0;
      await compact(held, clock());
      await saveTally(cachePath, build, held);
    }
    clearTimeout(release);
    release = setTimeout(() => {
      held = undefined;
    }, RELEASE_AFTER_MS).unref();
  }

  return {
    read(use) {
      const result = queue.then(catchUp).then(use);
      queue = result.then(settle, settle);
      return result;
    },
    progress: () => progress,
    async close() {
      closed = true;
      await queue;
      lister.close();
      clearTimeout(release);
    },
  };
}
