import { setImmediate as nextTurn } from "node:timers/promises";

const STRETCH_MS = 10;
const FIRST_STRETCH = 200;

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
