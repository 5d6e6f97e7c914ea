import { relative } from "node:path";
import type { ChangedFile } from "../../lib/protocol/events";
import type { Session } from "../agent/types";
import { CLOCK_TICK_MS, displayPath, isInside } from "../files";
import { doubtOf, type Foresight, isByProduct } from "./expected";
import type { NewChange } from "./schema";
import { type Awaitable, andThen, inSlices } from "./slices";
import type { UndoStore } from "./store";
import { filesIn, type Targets, targetsOf } from "./targets";
import type { Tree, Window } from "./tree";
import { ABSENT, changeBetween, hashIn, isSaved, look, type Seen, statsAt, UNSEEN, type Version } from "./version";

const MAX_LISTED_FILES = 500;
const MOVED_IN = "was moved here from a place that undo does not cover";
const SHARED = "changed while another session's command was running too";
const CUT_OFF = "changed during or after a command that a crash cut off";

type Found = { path: string; before: Version; after: Seen; shared?: boolean };
type Origin = Pick<NewChange, "sessionId" | "seq" | "at">;

interface Evidence {
  during?: string;
  /** Why the user has to decide about a file. */
  doubtAbout?(file: Found): string | undefined;
  /** What stood in the place of a file that is new to the copy, yet older than the call. */
  beforeOldFiles?: Version;
}

export interface Recording {
  store: UndoStore;
  tree: Tree;
  root: string;
  /** The session whose undo takes this back: a task agent's parent, when they share a folder. */
  owner: Session;
  callId: string;
  signal: AbortSignal;
}

/** Puts what really changed on record, and returns it. */
async function addChanges(
  store: UndoStore,
  found: Found[],
  origin: Origin,
  { during, doubtAbout, beforeOldFiles = ABSENT }: Evidence = {},
): Promise<Found[]> {
  const changed = found.filter(({ before, after }) => before !== after.version);
  const displaced = new Set(changed.map(({ before }) => hashIn(before)));
  await inSlices(store, changed, (file) => {
    const { path, before, after, shared } = file;
    const isOlder = after.bornAt > 0 && after.bornAt < origin.at - CLOCK_TICK_MS;
    const isMovedIn = before === ABSENT && isOlder && !displaced.has(hashIn(after.version));
    const doubt = isMovedIn ? MOVED_IN : shared ? SHARED : doubtAbout?.(file);
    store.addChange({
      path,
      before: isMovedIn ? beforeOldFiles : before,
      after: after.version,
      during: during ?? null,
      doubt: doubt ?? null,
      ...origin,
    });
  });
  return changed;
}

function announce({ owner, callId }: Recording, changes: Found[]): void {
  const files = changes.slice(0, MAX_LISTED_FILES).map(
    ({ path, before, after }): ChangedFile => ({
      path: displayPath(owner.cwd, path),
      change: changeBetween(before, after.version),
    }),
  );
  if (files.length > 0) owner.append({ type: "files_changed", callId, files });
}

const originOf = ({ id, head }: Session): Origin => ({ sessionId: id, seq: head, at: Date.now() });

/** For a call whose targets are known. Their contents are on record before it runs, so a crash cannot lose them. */
export function recordTargets<Result>(
  recording: Recording,
  targets: Targets,
  run: () => Promise<Result>,
): Promise<Result> {
  const { store, tree, owner } = recording;
  let savedBytes = 0;
  function save(path: string, last: Seen | undefined, saved: (seen: Seen) => void): Awaitable<void> {
    return andThen(look(path, store.keep, { last, savedBytes }), (seen) => {
      if (isSaved(seen.version) && seen.version !== last?.version) savedBytes += seen.size;
      saved(seen);
    });
  }
  return tree.claim(targets.paths, async () => {
    const origin = originOf(owner);
    const before = new Map<string, Seen>();
    const intents: number[] = [];
    await inSlices(store, (await filesIn(targets)) ?? [], (path) =>
      save(path, undefined, (seen) => {
        before.set(path, seen);
        intents.push(
          store.addChange({ path, before: seen.version, after: UNSEEN, during: null, doubt: null, ...origin }),
        );
      }),
    );
    try {
      return await run();
    } finally {
      const found: Found[] = [];
      savedBytes = 0;
      await inSlices(store, new Set([...before.keys(), ...((await filesIn(targets)) ?? [])]), (path) => {
        const last = before.get(path);
        return save(path, last, (after) => found.push({ path, before: last?.version ?? ABSENT, after }));
      });
      const changes = await addChanges(store, found, origin);
      await inSlices(store, intents, store.dropChange);
      announce(recording, changes);
    }
  });
}

const foundIn = ({ files }: Window): Found[] => Array.from(files, ([path, file]) => ({ path, ...file }));

function closeCommand(store: UndoStore, id: number, { gap }: Window): void {
  if (gap) store.markGap(id, gap);
  else store.dropCommand(id);
}

/** Settles the commands that a crash cut off, from the copy that they started with. */
export async function recoverCommands({ store, tree, root }: Pick<Recording, "store" | "tree" | "root">) {
  const cutOff = store.openCommandsIn(root);
  if (cutOff.length === 0) return;
  const since: Window = { sessionId: "", files: new Map() };
  await tree.recover(since, async () => {
    for (const { id, sessionId, seq, at, command } of cutOff) {
      // A power cut can take the end of the spool with it, so an old file that the copy lacks may well have been there.
      const evidence = { during: command, doubtAbout: () => CUT_OFF, beforeOldFiles: UNSEEN };
      await addChanges(store, foundIn(since), { sessionId, seq, at }, evidence);
      closeCommand(store, id, since);
    }
  });
}

/** The paths that a line names, and that the project's copy may not hold. */
async function missedByCopy({ tree, root }: Recording, window: Window, reached: string[]) {
  if (reached.length === 0) return undefined;
  const isIgnored = tree.ignoreRules();
  const missed = reached.filter((path) => {
    const stats = isInside(root, path) ? statsAt(path) : undefined;
    if (!stats || path === root || isByProduct(relative(root, path))) return false;
    return window.gap || tree.isFull() || (stats.isFile() && isIgnored(relative(root, path)));
  });
  return missed.length > 0 ? targetsOf(missed, root, tree.ignoreRules) : undefined;
}

/** For a command that may change anything: whatever changes in the tree while it runs, within `only` if that is given. */
export async function recordTree<Result>(
  recording: Recording,
  { command, only, foresight }: { command: string; only?: string[]; foresight: Foresight },
  run: () => Promise<Result>,
): Promise<Result> {
  const { store, tree, root, owner } = recording;
  const window: Window = { sessionId: owner.id, files: new Map() };
  store.useTree(root, owner.id);
  await recoverCommands(recording);
  await tree.open(window, recording.signal);
  const origin = originOf(owner);
  let id: number | undefined;
  try {
    id = store.addCommand({ ...origin, root, command, gap: window.gap ?? null });
    const missed = await missedByCopy(recording, window, foresight.reached);
    return await (missed ? recordTargets(recording, missed, run) : run());
  } finally {
    const lastedMs = Date.now() - origin.at;
    const evidence = only ? {} : { during: command, doubtAbout: (file: Found) => doubtOf(file, foresight, lastedMs) };
    await tree.close(window, async () => {
      const found = foundIn(window).filter(({ path }) => !only || only.some((target) => isInside(target, path)));
      const changes = await addChanges(store, found, origin, evidence);
      if (id !== undefined) closeCommand(store, id, window);
      announce(recording, changes);
    });
    const limit = window.gap
      ? `Undo cannot cover shell commands here: ${window.gap}.`
      : tree.isFull() &&
        "This folder is past the limit of what undo saves: 500 MB, or 400 MB for files over 1 MB. The rest is not covered.";
    if (limit && owner.get("undo.limit") !== limit) {
      owner.set("undo.limit", limit);
      owner.append({ type: "error", message: limit });
    }
  }
}
