import { join } from "node:path";
import { isInside } from "../files";
import { type TreeWatcher, watchTree } from "../workspace/tree-watcher";
import { createCopiers } from "./copiers";
import { type Copy, loadCopy } from "./copy";
import { inSlices } from "./slices";
import type { UndoStore } from "./store";
import type { Seen, Version } from "./version";

const MAX_TREE_ENTRIES = 200_000;
const LONG_COPY_MS = 50;
/** The spool is drained once commands have paused for this long, in steps that leave half the time to others. */
const QUIET_MS = 1000;
const DRAIN_STEP_MS = 4;
/** Git's own folder, and what editors leave about. */
const NEVER_COPIED = /\/(\.git|\.DS_Store|\.[^/]*\.sw[a-p])$/;

const TOO_LARGE = "the folder holds more than 200,000 files";

/** What changed in a tree while one command ran. */
export interface Window {
  sessionId: string;
  /** `shared`: another session's command was running when it changed. */
  files: Map<string, { before: Version; after: Seen; shared: boolean }>;
  /** Set when the changes could not be followed. */
  gap?: string;
}

export type Tree = ReturnType<typeof createTree>;

/** Keeps a tree's copy up to date, so that a command's changes can be told and taken back. */
export function createTree(options: {
  root: string;
  home: string;
  store: UndoStore;
  ignoreRules(): (name: string) => boolean;
  report(error: unknown): void;
}) {
  const { root, home, store } = options;
  const prefix = join(root, "/");
  const windows = new Set<Window>();
  /** Paths that a call with known targets is changing now, and how many such calls. */
  const claimed = new Map<string, number>();
  let loaded: Copy | undefined;
  let watcher: TreeWatcher | undefined;
  let isIgnored = options.ignoreRules();
  let rulesChanged = false;
  let tooLarge = false;
  let queue: Promise<unknown> = Promise.resolve();
  let draining: NodeJS.Timeout | undefined;

  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = queue.then(work);
    // What is in memory may be ahead of a transaction that failed.
    queue = result.catch(unload);
    return result;
  }

  function unload(): void {
    watcher?.close();
    loaded?.close();
    watcher = loaded = undefined;
    for (const window of windows) window.gap ??= "its changes could not be saved";
  }

  function drainAfter(ms: number): void {
    clearTimeout(draining);
    if (!loaded?.hasSpool()) return;
    async function step(): Promise<void> {
      if (windows.size > 0) return;
      await loaded?.drainSpool(DRAIN_STEP_MS);
      drainAfter(DRAIN_STEP_MS);
    }
    draining = setTimeout(() => inTurn(step).catch(options.report), ms).unref();
  }

  function skip(path: string, isDirectory: boolean): boolean {
    return path === home || NEVER_COPIED.test(path) || isIgnored(path.slice(prefix.length) + (isDirectory ? "/" : ""));
  }

  function noteChange(path: string, before: Version, after: Seen): void {
    if (path.endsWith("/.gitignore")) rulesChanged = true;
    if (windows.size === 0 || [...claimed.keys()].some((target) => isInside(target, path))) return;
    const shared = new Set([...windows].map(({ sessionId }) => sessionId)).size > 1;
    for (const { files } of windows) {
      const earlier = files.get(path);
      files.set(path, { before: earlier?.before ?? before, after, shared: shared || !!earlier?.shared });
    }
  }

  const update = (copy: Copy, path: string) => copy.update(path, (before, after) => noteChange(path, before, after));

  async function scan(copy: Copy, signal?: AbortSignal): Promise<void> {
    watcher?.close();
    const copiers = createCopiers();
    const added = { inBulk: [] as string[], oneByOne: [] as string[] };
    let walking = true;
    let entries = 0;
    try {
      watcher = await watchTree(root, {
        maxEntries: MAX_TREE_ENTRIES,
        skip(path, isDirectory, isRegularFile) {
          if (!walking) return skip(path, isDirectory);
          if (signal?.aborted || skip(path, isDirectory)) return true;
          entries++;
          if (isDirectory || copy.has(path)) return false;
          // An open window has to hear of each new file.
          if (isRegularFile && windows.size === 0) copiers.expect(added.inBulk.push(path));
          else added.oneByOne.push(path);
          return false;
        },
      });
      walking = false;
      signal?.throwIfAborted();
      tooLarge = entries > MAX_TREE_ENTRIES;
      if (tooLarge) {
        for (const window of windows) window.gap = TOO_LARGE;
        return;
      }
      // A file that has become ignored was not deleted.
      await inSlices(
        store,
        copy.paths(),
        (path) => (skip(path, false) ? copy.forget(path) : update(copy, path)),
        signal,
      );
      if (added.inBulk.length > 0) await copy.addAll(added.inBulk, copiers, signal);
    } finally {
      void copiers.close();
    }
    const rest = added.inBulk.filter((path) => !copy.has(path)).concat(added.oneByOne);
    await inSlices(store, rest, (path) => update(copy, path), signal);
  }

  async function sync(signal?: AbortSignal): Promise<void> {
    if (tooLarge) return;
    loaded ??= await loadCopy(store, home, root);
    const copy = loaded;
    const changes = (await watcher?.changes()) ?? "lost";
    if (changes === "lost") await scan(copy, signal);
    else await inSlices(store, changes, ({ path }) => update(copy, path));
  }

  /** The stored copy keeps what a running command has changed until that is on record, so that a crash cannot lose it. */
  const writeSettled = () => loaded?.writeAllBut((path) => [...windows].some(({ files }) => files.has(path)));

  async function close(window: Window, record: () => Promise<void>): Promise<void> {
    try {
      await sync();
      await record();
    } finally {
      windows.delete(window);
    }
    await writeSettled();
    drainAfter(QUIET_MS);
  }

  return {
    open: (window: Window, interruption?: AbortSignal): Promise<void> =>
      inTurn(async () => {
        const startedAt = performance.now();
        // A copy that is cut short goes on from there next time, but would leave a hole in an open window.
        const signal = windows.size === 0 ? interruption : undefined;
        await sync(signal);
        // The rules hold still while a command runs: a file that stops being ignored was not created.
        if (rulesChanged && windows.size === 0 && loaded && !tooLarge) {
          isIgnored = options.ignoreRules();
          await scan(loaded, signal);
          rulesChanged = false;
        }
        // Whatever was saved during a long copy must not be taken for the work of the command that waited for it.
        if (performance.now() - startedAt > LONG_COPY_MS) await sync(signal);
        await writeSettled();
        if (tooLarge) window.gap = TOO_LARGE;
        windows.add(window);
      }),

    close: (window: Window, record: () => Promise<void>): Promise<void> => inTurn(() => close(window, record)),

    /** Unless the copy is in use already, `window` gets what differs from it as an earlier run of the server left it. */
    recover: (window: Window, record: () => Promise<void>): Promise<void> =>
      inTurn(async () => {
        if (loaded || tooLarge) return;
        windows.add(window);
        await close(window, record);
      }),

    /** Runs work whose targets are known, and keeps it out of the windows of commands that are running. */
    async claim<Result>(targets: string[], work: () => Promise<Result>): Promise<Result> {
      const syncWindows = () => inTurn(async () => (windows.size > 0 ? sync() : undefined));
      if (windows.size > 0) await syncWindows();
      for (const target of targets) claimed.set(target, (claimed.get(target) ?? 0) + 1);
      try {
        return await work();
      } finally {
        if (windows.size > 0) await syncWindows().catch(() => {});
        for (const target of targets) {
          const count = (claimed.get(target) ?? 1) - 1;
          if (count > 0) claimed.set(target, count);
          else claimed.delete(target);
        }
      }
    },

    isFull: (): boolean => loaded?.isFull() ?? false,
    ignoreRules: options.ignoreRules,
    unload: (): Promise<void> => inTurn(async () => unload()),
  };
}
