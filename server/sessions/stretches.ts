import { setImmediate as nextTurn } from "node:timers/promises";

const STRETCH_MS = 10;
const FIRST_STRETCH = 200;
export const READ_AT_ONCE = 1000;

/**
 * Covers the numbers from 1 to `last` a stretch at a time, so that long work does not hold up other sessions. Each
 * stretch is sized by how long the one before took, from `least` to `most`. `visit` may return "stop".
 */
export async function inStretches(
  last: number,
  visit: (range: { after: number; before: number }) => unknown,
  { least, most } = { least: 20, most: 1000 },
): Promise<void> {
  let size = Math.max(least, FIRST_STRETCH);
  for (let after = 0; after < last; ) {
    if (after > 0) await nextTurn();
    const end = Math.min(last, after + size);
    const startedAt = performance.now();
    if (visit({ after, before: end + 1 }) === "stop") return;
    const fitting = Math.round((size * STRETCH_MS) / (performance.now() - startedAt));
    size = Math.max(least, Math.min(fitting, 2 * size, most));
    after = end;
  }
}

/** Gathers a list from its end, with pauses. `read` gives the `last` items `upTo` a `seq`, or up to the end without one. */
export async function readBackwards<Item extends { seq: number }>(
  read: (part: { upTo?: number; last: number }) => Item[],
): Promise<Item[]> {
  const stretches: Item[][] = [];
  for (let upTo: number | undefined; ; await nextTurn()) {
    const items = read({ upTo, last: READ_AT_ONCE });
    if (items.length < READ_AT_ONCE) return items.concat(...stretches);
    // Its first item is read again, as the last of the next.
    upTo = items[0]?.seq;
    stretches.unshift(items.slice(1));
  }
}
