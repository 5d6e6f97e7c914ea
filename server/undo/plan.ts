import { dirname } from "node:path";
import type { PlannedFile } from "../../lib/protocol/undo";
import { displayPath } from "../files";
import { resolveLinks } from "../permissions/places";
import type { Change } from "./schema";
import { type Awaitable, andThen, inSlices } from "./slices";
import type { UndoStore } from "./store";
import { ABSENT, look, statsAt, UNSEEN, type Version } from "./version";

export interface Step extends PlannedFile {
  absolute: string;
  current: Version;
  target: Version;
  /** When the first of its changes was made. Folders made since then may go with it. */
  since: number;
}

/** Far quicker to ask than where a missing folder leads. What cannot be looked at may be there. */
function isMissing(path: string): boolean {
  try {
    return !statsAt(path);
  } catch {
    return false;
  }
}

/** A path below a folder that has become a link is not the file that it was. */
export function currentVersion(store: UndoStore, path: string): Awaitable<Version> {
  if (isMissing(path) || resolveLinks(dirname(path)) !== dirname(path)) return ABSENT;
  return andThen(look(path, store.keep), ({ version }) => version);
}

export function byPath(changes: Change[]): Map<string, Change[]> {
  const grouped = new Map<string, Change[]>();
  for (const change of changes) grouped.get(change.path)?.push(change) ?? grouped.set(change.path, [change]);
  return grouped;
}

function conflictIn(history: Change[], current: Version, expected: Version): string | undefined {
  const doubt = history.find((change) => change.doubt)?.doubt;
  if (doubt) return doubt;
  if (history.some(({ after }) => after === UNSEEN)) return "changed during or after a call that a crash cut off";
  if (history.some((change, index) => index > 0 && change.before !== history[index - 1]?.after))
    return "was also changed by someone else in between";
  return current === expected ? undefined : "has been changed since";
}

/** What taking `changes` back, or making them again, would do to the files as they are now. */
export async function planSteps(
  store: UndoStore,
  changes: Change[],
  direction: "undo" | "redo",
  cwd: string,
): Promise<Step[]> {
  const steps: Step[] = [];
  function plan(absolute: string, history: Change[], current: Version): void {
    const [first, last] = [history[0], history.at(-1)];
    if (!first || !last) return;
    const [expected, target] = direction === "undo" ? [last.after, first.before] : [first.before, last.after];
    // A file that ended as it began is not this turn's to touch, whatever became of it later.
    if (current === target || (expected === target && !history.some((change) => change.doubt))) return;
    // Whoever wrote it, putting back what undo took from a file that is untouched since loses nothing.
    const isPlainRedo = direction === "redo" && current === expected;
    const conflict = isPlainRedo ? undefined : conflictIn(history, current, expected);
    const lost = !store.canRestore(target);
    steps.push({
      absolute,
      current,
      target,
      since: first.at,
      path: displayPath(cwd, absolute),
      action: target === ABSENT ? "delete" : current === ABSENT ? "recreate" : "restore",
      conflict: lost ? "cannot be restored: its content was too large to save, or has been pruned" : conflict,
      lost: lost || undefined,
      during: history.find((change) => change.during)?.during ?? undefined,
    });
  }
  await inSlices(store, byPath(changes), ([path, history]) =>
    andThen(currentVersion(store, path), (current) => plan(path, history, current)),
  );
  return steps.sort((a, b) => Number(!a.conflict) - Number(!b.conflict) || (a.path < b.path ? -1 : 1));
}
