import { createHash } from "node:crypto";
import { closeSync, constants, existsSync, ftruncateSync, mkdirSync, openSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { namesIn } from "../permissions/peek";
import type { Copiers } from "./copiers";
import { type Frame, framesIn, readAt, SAVED_BYTES, SPOOL_END } from "./spool-frames";

export interface Spooled {
  stamp: string;
  mode: number;
  size: number;
  at: number;
}

/** A full spool and what the store makes of it must both fit, with room left for sessions. */
const LEAST_FREE_BYTES = 1_000_000_000;

const folderIn = (home: string): string => join(home, "undo");
const nameOf = (root: string): string => `${createHash("sha256").update(root).digest("hex")}.spool`;

export function removeSpoolsBut(home: string, roots: Set<string>): void {
  const wanted = new Set(Array.from(roots, nameOf));
  for (const name of namesIn(folderIn(home))) if (!wanted.has(name)) rmSync(join(folderIn(home), name));
}

/**
 * Files copied as they are, end to end. That is several times quicker than hashing, compressing and storing each,
 * which can then wait until no command does.
 */
export function createSpool(home: string, root: string) {
  const path = join(folderIn(home), nameOf(root));
  const files = new Map<string, Spooled>();
  let descriptor: number | undefined;
  let end = 0;

  function open(): number {
    if (descriptor === undefined) mkdirSync(folderIn(home), { recursive: true, mode: 0o700 });
    descriptor ??= openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
    return descriptor;
  }

  function take(frame: Frame): void {
    for (const [file, stamp, mode, size, at] of frame.files)
      files.set(file, { stamp, mode, size, at: frame.start + at });
  }

  function close(): void {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
    files.clear();
    end = 0;
  }

  return {
    files,
    exists: (): boolean => descriptor !== undefined,
    bytesOf: ({ at, size }: Spooled): Buffer => readAt(open(), at, size),

    /** Takes up what an earlier run left. */
    async load(): Promise<void> {
      if (!existsSync(path)) return;
      for (const frame of framesIn(open())) {
        take(frame);
        end = frame.end;
        await nextTurn();
      }
      ftruncateSync(open(), end);
    },

    /** Adds those of `paths` that can be read and fit beside `savedBytes`. Returns the bytes saved in all. */
    async add(paths: string[], savedBytes: number, copiers: Copiers, signal?: AbortSignal): Promise<number> {
      const { bavail, bsize } = statfsSync(home);
      if (bavail * bsize < LEAST_FREE_BYTES) return savedBytes;
      const counters = new Uint32Array(new SharedArrayBuffer(3 * Uint32Array.BYTES_PER_ELEMENT));
      counters[SAVED_BYTES] = savedBytes;
      counters[SPOOL_END] = end;
      try {
        await copiers.copy({ spool: open(), paths: paths.join("\0"), counters }, paths.length, take, signal);
      } catch {
        signal?.throwIfAborted();
        // The store needs far less room, and will say so if there is not even that.
        for (const file of paths) files.delete(file);
        ftruncateSync(open(), end);
        return savedBytes;
      }
      end = Atomics.load(counters, SPOOL_END);
      return Atomics.load(counters, SAVED_BYTES);
    },

    remove(): void {
      close();
      rmSync(path, { force: true });
    },
    close,
  };
}
