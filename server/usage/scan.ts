import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { crc32 } from "node:zlib";
import { codeOf } from "../../lib/errors";
import { parseRecord, type UsageRecord } from "./record";
import { addRecords, type Cursor, type LedgerFile, nextSegment, type Tally } from "./tally";

/** About a millisecond of work, after which the server gets its turn. Also the longest line that can be a record. */
const CHUNK_BYTES = 65_536;
const SEAL_BYTES = 4096;
const LINE_FEED = 10;

function sealAt(descriptor: number, offset: number): number {
  const bytes = Buffer.alloc(Math.min(offset, SEAL_BYTES));
  readSync(descriptor, bytes, 0, bytes.length, offset - bytes.length);
  return crc32(bytes);
}

/** Whether all that was counted of a file is still in it. */
export function isIntact(folder: string, name: string, cursor: Cursor, file: LedgerFile | undefined): boolean {
  if (!file || file.inode !== cursor.inode || file.size < cursor.size) return false;
  if (file.size === cursor.size) return file.modified === cursor.modified;
  if (cursor.tail === "record") return false;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(join(folder, name), "r");
    return sealAt(descriptor, cursor.offset) === cursor.seal;
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Returns the number of damaged lines. Trimming also drops carriage returns and byte-order marks. */
function parseLines(text: string, records: UsageRecord[]): number {
  let damaged = 0;
  for (const untrimmed of text.split("\n")) {
    const line = untrimmed.trim();
    if (!line) continue;
    const record = parseRecord(line);
    if (record) records.push(record);
    else damaged++;
  }
  return damaged;
}

/** Counts what a file has gained. */
async function scanFile(
  tally: Tally,
  { folder, name, file }: { folder: string; name: string; file: LedgerFile },
  onBytes: (bytes: number) => void,
): Promise<void> {
  let { offset = 0, damaged = 0, segment = nextSegment(tally) } = tally.files.get(name) ?? {};
  let tail: Cursor["tail"] = "none";
  let position = offset;
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, file.size - offset));
  const descriptor = openSync(join(folder, name), "r");
  try {
    while (position < file.size) {
      const length = readSync(descriptor, buffer, 0, Math.min(CHUNK_BYTES, file.size - position), position);
      if (length === 0) break;
      const chunk = buffer.subarray(0, length);
      const insideLongLine = position > offset;
      const end = 1 + (insideLongLine ? chunk.indexOf(LINE_FEED) : chunk.lastIndexOf(LINE_FEED));
      const records: UsageRecord[] = [];
      if (end > 0) {
        damaged += insideLongLine ? 1 : parseLines(chunk.toString("utf8", 0, end), records);
        offset = position + end;
        tail = "none";
      } else if (insideLongLine || length === CHUNK_BYTES || parseLines(chunk.toString(), records) > 0) tail = "torn";
      else if (records.length > 0) tail = "record";
      position += end || length;
      await addRecords(tally, segment, records);
      tally.bytesRead += end || length;
      onBytes(end || length);
      await setImmediate();
    }
    tally.files.set(name, { ...file, segment, offset, damaged, tail, seal: sealAt(descriptor, offset) });
  } finally {
    closeSync(descriptor);
  }
}

export interface ScanJob {
  tally: Tally;
  folder: string;
  grown: [name: string, file: LedgerFile][];
}

export interface ScanResult {
  tally: Tally;
  unreadable: string[];
  /** False if a file failed halfway. No cursor accounts for its records, so the tally must not be kept. */
  whole: boolean;
}

export async function scan({ tally, folder, grown }: ScanJob, onBytes: (bytes: number) => void): Promise<ScanResult> {
  const result: ScanResult = { tally, unreadable: [], whole: true };
  for (const [name, file] of grown) {
    let begun = false;
    try {
      await scanFile(tally, { folder, name, file }, (bytes) => {
        begun = true;
        onBytes(bytes);
      });
    } catch (error) {
      if (!codeOf(error)) throw error;
      if (codeOf(error) !== "ENOENT") result.unreadable.push(name);
      if (begun) result.whole = false;
    }
  }
  return result;
}
