import { plural } from "../../lib/plural";
import { startWithin } from "../../lib/text";
import { matchLines } from "./match-lines";

export const CONTEXT_LINES = 3;
const MAX_PATCH_BYTES = 256 * 1024;

/** Whole lines of two texts, which both have `skipped` lines before them. */
export interface Excerpts {
  before: string;
  after: string;
  skipped: number;
}

export interface Patch {
  /** Unified hunks. If they are cut short, a last line without a sign says so. The counts are of the whole change. */
  patch: string;
  added: number;
  removed: number;
}

/** The lines `from`–`fromEnd` become `to`–`toEnd`. */
type Block = { from: number; fromEnd: number; to: number; toEnd: number };

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The changed blocks, grouped where their context would touch. */
function hunksOf(before: string[], after: string[]): Block[][] {
  const hunks: Block[][] = [];
  let [from, to] = [0, 0];
  for (const [fromEnd, toEnd] of [...matchLines(before, after), [before.length, after.length] as const]) {
    if (fromEnd > from || toEnd > to) {
      if (from - (hunks.at(-1)?.at(-1)?.fromEnd ?? -Infinity) > 2 * CONTEXT_LINES) hunks.push([]);
      hunks.at(-1)?.push({ from, fromEnd, to, toEnd });
    }
    [from, to] = [fromEnd + 1, toEnd + 1];
  }
  return hunks;
}

function* rowsOf(hunk: Block[], before: string[], after: string[], skipped: number): Generator<string> {
  const [first, last] = [hunk[0], hunk.at(-1)];
  if (!first || !last) return;
  const lead = Math.min(CONTEXT_LINES, first.from);
  const trail = Math.min(CONTEXT_LINES, before.length - last.fromEnd);
  function range(start: number, end: number): string {
    const count = lead + end - start + trail;
    return `${skipped + start - lead + (count ? 1 : 0)},${count}`;
  }
  function* signed(sign: string, lines: string[]): Generator<string> {
    for (const line of lines)
      yield sign + (line.endsWith("\n") ? line.slice(0, -1) : `${line}\n\\ No newline at end of file`);
  }
  yield `@@ -${range(first.from, last.fromEnd)} +${range(first.to, last.toEnd)} @@`;
  let shown = first.from - lead;
  for (const { from, fromEnd, to, toEnd } of hunk) {
    yield* signed(" ", before.slice(shown, from));
    yield* signed("-", before.slice(from, fromEnd));
    yield* signed("+", after.slice(to, toEnd));
    shown = fromEnd;
  }
  yield* signed(" ", before.slice(shown, shown + trail));
}

export function patchOf(excerpts: Excerpts): Patch {
  const [before, after] = [linesOf(excerpts.before), linesOf(excerpts.after)];
  const hunks = hunksOf(before, after);
  const blocks = hunks.flat();
  const added = blocks.reduce((sum, { to, toEnd }) => sum + toEnd - to, 0);
  const removed = blocks.reduce((sum, { from, fromEnd }) => sum + fromEnd - from, 0);
  const rows: string[] = [];
  let room = MAX_PATCH_BYTES;
  let unshown = added + removed;
  for (const hunk of hunks) {
    for (const row of rowsOf(hunk, before, after, excerpts.skipped)) {
      const bytes = Buffer.byteLength(row) + 1;
      if (bytes > room) {
        // A minified file is one line, and its start is better than nothing.
        if (room > MAX_PATCH_BYTES / 2) rows.push(startWithin(row, room));
        rows.push(`A diff is shown up to 256 KB, which leaves out ${plural(unshown, "changed line")}.`);
        return { patch: rows.join("\n"), added, removed };
      }
      rows.push(row);
      room -= bytes;
      if (row[0] === "+" || row[0] === "-") unshown--;
    }
  }
  return { patch: rows.join("\n"), added, removed };
}
