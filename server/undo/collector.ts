import { existsSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { pruneRescued } from "./rescue";
import { removeSpoolsBut } from "./spool";
import type { UndoStore } from "./store";
import type { Tree } from "./tree";

const COLLECT_EVERY_MS = 10 * 60_000;

/** Frees what undo no longer needs, between calls: one that is under way may hold contents that nothing refers to yet. */
export function createCollector(options: {
  store: UndoStore;
  home: string;
  trees: Map<string, Tree>;
  report(error: unknown): void;
}) {
  const { store, home, trees, report } = options;
  let active = 0;
  let begun = 0;
  let wanted = false;
  let collectedAt = Date.now() - COLLECT_EVERY_MS;
  let previous = Promise.resolve();

  async function collectIfQuiet(): Promise<void> {
    if (active > 0) return;
    const begunBefore = begun;
    store.dropIdleTrees();
    // Task agents' worktrees come and go. A command that a crash cut off may itself have removed the folder.
    for (const root of store.treesInUse())
      if (!existsSync(root) && store.openCommandsIn(root).length === 0) store.dropTree(root);
    const inUse = store.treesInUse();
    removeSpoolsBut(home, inUse);
    await Promise.all(Array.from(trees, ([root, tree]) => inUse.has(root) || tree.unload()));
    const steps = store.garbageSteps(inUse);
    try {
      // It starts over once that call has ended.
      while (begun === begunBefore && store.isOpen() && !steps.next().done) await nextTurn();
    } finally {
      steps.return();
    }
    if (begun !== begunBefore) return;
    wanted = false;
    collectedAt = Date.now();
    await pruneRescued(home);
  }

  function collect(): Promise<void> {
    previous = previous
      .then(() => {
        wanted = true;
        return collectIfQuiet();
      })
      .catch(report);
    return previous;
  }

  return {
    collect,
    collectIfDue: async (): Promise<void> => (Date.now() - collectedAt >= COLLECT_EVERY_MS ? collect() : undefined),

    async holdingOff<Result>(work: () => Promise<Result>): Promise<Result> {
      active++;
      begun++;
      try {
        return await work();
      } finally {
        active--;
        if (store.takeGrowth() || wanted) void collect();
      }
    },
  };
}
