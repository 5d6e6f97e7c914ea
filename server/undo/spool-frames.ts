import { closeSync, constants, fstatSync, openSync, readSync, writeSync } from "node:fs";
import { crc32 } from "node:zlib";
import { fitsInUndo, MAX_UNDO_FILE_BYTES } from "../permissions/limits";
import { lastingStampOf } from "../workspace/stamps";

// A spool is a run of frames. Each has three 32-bit numbers (the CRC of all that follows it, the length of the
// contents, the length of the list), then the contents of some files end to end, then their list as JSON.
const HEADER_BYTES = 12;
const FRAME_BYTES = 1_000_000;
const FILES_PER_CLAIM = 128;

/** `at` counts from the start of the frame. */
export type Listed = [path: string, stamp: string, mode: number, size: number, at: number];

export interface Frame {
  start: number;
  files: Listed[];
}

/** Where each of a job's counters is. */
const NEXT_PATH = 0;
export const SAVED_BYTES = 1;
export const SPOOL_END = 2;

export interface CopyJob {
  spool: number;
  /** Regular files, joined by nulls: one string crosses to a thread far sooner than many do. */
  paths: string;
  /** Shared by the threads that work on the job. */
  counters: Uint32Array;
}

/** `tried` is how many of the job's paths it accounts for. Those that could not be copied are not listed. */
export type Copied = Frame & { tried: number };

/** Copies files into the spool until none is left to claim. */
export function* copyIntoSpool({ spool, paths, counters }: CopyJob): Generator<Copied> {
  const all = paths.split("\0");
  // Pages that are never written to take no memory.
  const buffer = Buffer.allocUnsafeSlow(HEADER_BYTES + FRAME_BYTES + MAX_UNDO_FILE_BYTES);
  let files: Listed[] = [];
  let length = HEADER_BYTES;
  let tried = 0;

  function copy(path: string): void {
    const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = fstatSync(file);
      const { size } = stats;
      if (!stats.isFile() || !fitsInUndo(size, Atomics.load(counters, SAVED_BYTES))) return;
      const stamp = lastingStampOf(stats);
      if (readSync(file, buffer, length, size, 0) !== size) return;
      Atomics.add(counters, SAVED_BYTES, size);
      files.push([path, stamp, stats.mode, size, length]);
      length += size;
    } finally {
      closeSync(file);
    }
  }

  function flush(): Copied {
    const list = Buffer.from(JSON.stringify(files));
    buffer.writeUInt32LE(length - HEADER_BYTES, 4);
    buffer.writeUInt32LE(list.length, 8);
    buffer.writeUInt32LE(crc32(list, crc32(buffer.subarray(4, length))));
    const start = Atomics.add(counters, SPOOL_END, length + list.length);
    writeAt(spool, buffer.subarray(0, length), start);
    writeAt(spool, list, start + length);
    const copied = { start, files, tried };
    [files, length, tried] = [[], HEADER_BYTES, 0];
    return copied;
  }

  const claim = (): number => Atomics.add(counters, NEXT_PATH, FILES_PER_CLAIM);
  for (let first = claim(); first < all.length; first = claim()) {
    for (const path of all.slice(first, first + FILES_PER_CLAIM)) {
      tried++;
      try {
        copy(path);
      } catch {
        // It is gone or unreadable, which the caller finds out for itself.
      }
      if (length > FRAME_BYTES) yield flush();
    }
    if (tried > 0) yield flush();
  }
}

function writeAt(file: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(file, bytes, done, bytes.length - done, position + done);
}

export function readAt(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  if (readSync(file, bytes, 0, length, position) !== length) throw new Error("Undo's spool has been cut short.");
  return bytes;
}

/** The frames up to the first that a crash left unfinished. */
export function* framesIn(spool: number): Generator<Frame & { end: number }> {
  const { size } = fstatSync(spool);
  for (let start = 0; start + HEADER_BYTES <= size; ) {
    const header = readAt(spool, start, HEADER_BYTES);
    const listAt = HEADER_BYTES + header.readUInt32LE(4);
    const end = start + listAt + header.readUInt32LE(8);
    if (end > size) return;
    const frame = readAt(spool, start, end - start);
    if (crc32(frame.subarray(4)) !== header.readUInt32LE()) return;
    yield { start, end, files: JSON.parse(frame.toString("utf8", listAt)) };
    start = end;
  }
}
