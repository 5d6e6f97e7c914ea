import { setImmediate as nextTurn } from "node:timers/promises";
import { statsOf } from "../files";
import { fitsInUndo } from "../permissions/limits";
import { lastingStampOf } from "../workspace/stamps";
import type { Copiers } from "./copiers";
import { type Awaitable, andThen, inSlices } from "./slices";
import { createSpool, type Spooled } from "./spool";
import type { UndoStore } from "./store";
import { ABSENT, fileVersion, isSaved, look, NOTHING, type Seen, type Version } from "./version";

type Entry = Pick<Seen, "stamp" | "version" | "size">;

export type Copy = Awaited<ReturnType<typeof loadCopy>>;

const bytesIn = (entry?: Entry): number => (entry && isSaved(entry.version) ? entry.size : 0);

/**
 * Every file of a tree as it was last seen: in the store, or still in the spool. What the store says of a path
 * overrides the spool, so while there is a spool the store also lists the paths that have gone.
 */
export async function loadCopy(store: UndoStore, home: string, root: string) {
  const spool = createSpool(home, root);
  const known = new Map<string, Entry>();
  const unwritten = new Set<string>();
  let savedBytes = 0;
  let full = false;

  await spool.load();
  for (const rows of store.knownIn(root)) {
    for (const { path, stamp, version } of rows) {
      // The first update brings its size.
      known.set(path, { stamp, version, size: 0 });
      spool.files.delete(path);
    }
    await nextTurn();
  }
  for (const { size } of spool.files.values()) savedBytes += size;

  function write(path: string): void {
    const entry = known.get(path) ?? NOTHING;
    unwritten.delete(path);
    if (entry.version !== ABSENT || spool.exists()) store.setKnown(root, path, entry);
    else {
      known.delete(path);
      store.dropKnown(root, path);
    }
  }

  function moveToStore(path: string, spooled: Spooled): Awaitable<void> {
    return andThen(store.keep(spool.bytesOf(spooled)), (hash) => {
      known.set(path, { stamp: spooled.stamp, version: fileVersion(hash, spooled.mode), size: spooled.size });
      spool.files.delete(path);
      write(path);
    });
  }

  /** Looks at a path again. What it finds stays in memory until `writeAllBut`. */
  function update(path: string, changed: (before: Version, after: Seen) => void): Awaitable<void> {
    const spooled = spool.files.get(path);
    if (spooled?.stamp && spooled.stamp === lastingStampOf(statsOf(path))) return;
    if (spooled) return andThen(moveToStore(path, spooled), () => update(path, changed));
    const last = known.get(path) ?? NOTHING;
    const otherBytes = savedBytes - bytesIn(last);
    return andThen(look(path, store.keep, { last: known.get(path), savedBytes: otherBytes }), (seen) => {
      const { stamp, version, size } = seen;
      full ||= !isSaved(version) && fitsInUndo(size, 0) && !fitsInUndo(size, otherBytes);
      savedBytes = otherBytes + bytesIn(seen);
      if (version !== ABSENT || known.has(path)) known.set(path, { stamp, version, size });
      if (version !== last.version || stamp !== last.stamp) unwritten.add(path);
      if (version !== last.version) changed(last.version, seen);
    });
  }

  return {
    update,
    has: (path: string): boolean => known.has(path) || spool.files.has(path),
    paths: (): string[] => [...known.keys(), ...spool.files.keys()],
    isFull: (): boolean => full,
    hasSpool: spool.exists,
    close: spool.close,
    writeAllBut: (isHeld: (path: string) => boolean): Promise<void> =>
      inSlices(store, unwritten, (path) => isHeld(path) || write(path)),

    forget(path: string): void {
      savedBytes -= spool.files.get(path)?.size ?? bytesIn(known.get(path));
      spool.files.delete(path);
      known.set(path, NOTHING);
      unwritten.add(path);
    },

    /** For many regular files that it does not have yet. Some may be left for `update`. */
    async addAll(paths: string[], copiers: Copiers, signal?: AbortSignal): Promise<void> {
      savedBytes = await spool.add(paths, savedBytes, copiers, signal);
    },

    /** Moves files from the spool to the store for about `ms`, and removes the spool after the last. */
    async drainSpool(ms: number): Promise<void> {
      const deadline = performance.now() + ms;
      function* due(): Generator<[string, Spooled]> {
        for (const file of spool.files) {
          yield file;
          if (performance.now() > deadline) return;
        }
      }
      await inSlices(store, due(), ([path, spooled]) => moveToStore(path, spooled));
      if (spool.files.size > 0) return;
      spool.remove();
      for (const [path, { version }] of known) if (version === ABSENT) unwritten.add(path);
      await inSlices(store, unwritten, write);
    },
  };
}
