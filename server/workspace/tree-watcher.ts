import type { Dirent, Stats } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { ChangedFile } from "../../lib/protocol/events";
import { statsOf } from "../files";
import { eventsDelivered, hasPromptEvents, overflowCount, watchDirectory } from "./directory-events";
import { lastingStampOf } from "./stamps";

export interface TreeOptions {
  /** Gets absolute paths, and must keep its answers. Nothing below a skipped directory is looked at. */
  skip(path: string, isDirectory: boolean, isRegularFile?: boolean): boolean;
  /** Directories beyond this many are compared with the disk at each call instead. */
  maxWatches?: number;
  /** A larger tree is not followed: every call answers "lost". */
  maxEntries?: number;
}

export interface TreeWatcher {
  /**
   * Every file changed since the last call, by absolute path, including all that happened before this call. It may
   * name files whose content is the same. A symbolic link counts as a file and is not followed.
   * After "lost" the caller looks for itself, and the next call reports from here on.
   */
  changes(): Promise<ChangedFile[] | "lost">;
  close(): void;
}

interface Directory {
  /** Its path, with a final slash. */
  prefix: string;
  /** A file's value is its stamp, which only a directory without a watch needs. */
  entries: Map<string, Directory | string>;
  unwatch?: () => void;
}

const SLICE_MS = 8;

/** Follows the files below `root`, from when it resolves, without walking them again where the system has events. */
export async function watchTree(root: string, options: TreeOptions): Promise<TreeWatcher> {
  const { skip, maxWatches = 30_000, maxEntries = 500_000 } = options;
  const watchLimit = hasPromptEvents(root) ? maxWatches : 0;
  const watched = new Set<Directory>();
  const polled = new Set<Directory>();
  let touched = new Map<Directory, Set<string>>();
  let found: Map<string, ChangedFile["change"]> | undefined;
  let entryCount = 0;
  let touchCount = 0;
  let stopped = false;
  let sliceEnd = 0;

  async function breathe(): Promise<void> {
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MS;
  }

  function report(path: string, change: ChangedFile["change"]): void {
    found?.set(path, change === "created" && found.has(path) ? "modified" : change);
  }

  function touch(directory: Directory, name: string): void {
    if (touchCount > maxEntries) return;
    const names = touched.get(directory) ?? new Set();
    if (!names.has(name)) touchCount++;
    touched.set(directory, names.add(name));
  }

  function list(path: string) {
    return readdir(path, { withFileTypes: true }).catch(() => []);
  }

  /** Below a directory without a watch, a watch could outlive a move unnoticed, so there is none. */
  async function open(path: string, parent?: Directory): Promise<Directory> {
    const directory: Directory = { prefix: join(path, "/"), entries: new Map() };
    if (stopped) return directory;
    // The watch comes before the listing, so that nothing falls between them.
    if (watched.size < watchLimit && (!parent || parent.unwatch)) {
      directory.unwatch = watchDirectory(path, (name) => touch(directory, name));
    }
    (directory.unwatch ? watched : polled).add(directory);
    for (const entry of await list(path)) {
      if (performance.now() > sliceEnd) await breathe();
      const opening = add(directory, entry.name, entry);
      if (opening) await opening;
    }
    return directory;
  }

  /** Only a directory has to be waited for, which spares a walk a promise for each file. */
  function add(directory: Directory, name: string, kind: Dirent | Stats): Promise<unknown> | undefined {
    const path = directory.prefix + name;
    if (stopped || skip(path, kind.isDirectory(), kind.isFile())) return;
    if (++entryCount > maxEntries) return void stop();
    if (kind.isDirectory()) return open(path, directory).then((opened) => directory.entries.set(name, opened));
    directory.entries.set(name, directory.unwatch ? "" : lastingStampOf(statsOf(path)));
    report(path, "created");
  }

  async function remove(directory: Directory, name: string): Promise<void> {
    if (performance.now() > sliceEnd) await breathe();
    const entry = directory.entries.get(name);
    if (entry === undefined) return;
    directory.entries.delete(name);
    entryCount--;
    if (typeof entry === "string") return report(directory.prefix + name, "deleted");
    await forget(entry);
  }

  async function forget(directory: Directory): Promise<void> {
    if (watched.delete(directory)) directory.unwatch?.();
    polled.delete(directory);
    for (const name of directory.entries.keys()) await remove(directory, name);
  }

  /** A directory is read anew as well: one made in the place of another can even have its inode. */
  async function replace(directory: Directory, name: string): Promise<void> {
    await remove(directory, name);
    const stats = statsOf(directory.prefix + name);
    if (stats) await add(directory, name, stats);
  }

  async function compare(directory: Directory): Promise<void> {
    const gone = new Set(directory.entries.keys());
    for (const entry of await list(directory.prefix)) {
      if (performance.now() > sliceEnd) await breathe();
      gone.delete(entry.name);
      const known = directory.entries.get(entry.name);
      const same =
        typeof known === "object"
          ? entry.isDirectory()
          : known && known === lastingStampOf(statsOf(directory.prefix + entry.name));
      if (!same) await replace(directory, entry.name);
    }
    for (const name of gone) await remove(directory, name);
  }

  function stop(): void {
    stopped = true;
    for (const directory of watched) directory.unwatch?.();
    watched.clear();
    polled.clear();
  }

  function rootIdentity(): string {
    const stats = statsOf(`${root}/.`);
    return `${stats?.ino}:${stats?.birthtimeMs}`;
  }

  /** The root has no watched parent. Its own watch reports its removal under its own name. */
  function rootWasReplaced(): boolean {
    const name = basename(root);
    const maybeChild = top.entries.has(name) || skip(join(root, name), false) || skip(join(root, name), true);
    if (touched.get(top)?.has(name) && !maybeChild && !statsOf(join(root, name))) return true;
    return identity !== rootIdentity();
  }

  async function collect(): Promise<ChangedFile[] | "lost"> {
    await eventsDelivered();
    sliceEnd = performance.now() + SLICE_MS;
    const lost = (watched.size > 0 && overflows !== overflowCount()) || touchCount > maxEntries || rootWasReplaced();
    const batch = touched;
    touched = new Map();
    touchCount = 0;
    if (lost) {
      await forget(top);
      overflows = overflowCount();
      identity = rootIdentity();
      top = await open(root);
      return "lost";
    }
    found = new Map();
    for (const directory of [...polled]) if (polled.has(directory)) await compare(directory);
    for (const [directory, names] of batch) {
      for (const name of names) if (watched.has(directory)) await replace(directory, name);
    }
    const changes = Array.from(found, ([path, change]) => ({ path, change }));
    found = undefined;
    return stopped ? "lost" : changes;
  }

  let overflows = overflowCount();
  let identity = rootIdentity();
  let top = await open(root);
  let previous: Promise<unknown> = Promise.resolve();
  return {
    changes() {
      const result = previous.then(collect, collect);
      previous = result;
      return result;
    },
    close: stop,
  };
}
