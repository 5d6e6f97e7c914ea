import { diffArrays } from "diff";

/** An exact comparison costs the square of this. */
const MAX_EDITS = 300;

/** A line, with a number that equal lines share. */
type Line = { id: number; index: number };
type Pair = [before: number, after: number];

/** The longest run of pairs in which the second number rises as the first does. */
function longestRise(pairs: Pair[]): Pair[] {
  type Link = { pair: Pair; previous?: Link };
  const ends: Link[] = [];
  for (const pair of pairs) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle]?.pair[1] ?? 0) < pair[1]) low = middle + 1;
      else high = middle;
    }
    ends[low] = { pair, previous: ends[low - 1] };
  }
  const run: Pair[] = [];
  for (let link = ends.at(-1); link; link = link.previous) run.push(link.pair);
  return run.reverse();
}

/** Where lines that occur once on each side are, as far as they keep their order. */
function landmarks(before: Line[], after: Line[]): Pair[] {
  function placesOf(lines: Line[]): Map<number, number> {
    const places = new Map<number, number>();
    for (const [at, { id }] of lines.entries()) places.set(id, places.has(id) ? -1 : at);
    return places;
  }
  const later = placesOf(after);
  const pairs = Array.from(placesOf(before), ([id, at]): Pair => [at, later.get(id) ?? -1]);
  return longestRise(pairs.filter(([from, to]) => from >= 0 && to >= 0));
}

function sharedWith(lines: Line[], others: Line[]): Line[] {
  const ids = new Set(others.map(({ id }) => id));
  return lines.filter(({ id }) => ids.has(id));
}

/**
 * The indexes of the lines that stay, in order. The result is the best there is unless many lines moved. Then the text
 * is cut at lines that occur once, and a stretch that is still too different counts as replaced.
 */
export function matchLines(beforeLines: string[], afterLines: string[]): Pair[] {
  const ids = new Map<string, number>();
  const numbered = (lines: string[]): Line[] =>
    lines.map((text, index) => {
      if (!ids.has(text)) ids.set(text, ids.size);
      return { id: ids.get(text) ?? 0, index };
    });
  const pairs: Pair[] = [];
  const pair = (a?: Line, b?: Line) => a && b && pairs.push([a.index, b.index]);

  function match(allBefore: Line[], allAfter: Line[], mayCut: boolean): void {
    if (allBefore.length === 0 || allAfter.length === 0) return;
    // A line that only one side has cannot stay, and leaving those out makes most large changes small.
    const [before, after] = [sharedWith(allBefore, allAfter), sharedWith(allAfter, allBefore)];
    const changes = diffArrays(before, after, { comparator: (a, b) => a.id === b.id, maxEditLength: MAX_EDITS });
    let [from, to] = [0, 0];
    for (const { count, added, removed } of changes ?? []) {
      if (added) to += count;
      else if (removed) from += count;
      else for (let left = count; left > 0; left--) pair(before[from++], after[to++]);
    }
    if (changes || !mayCut) return;
    for (const [nextFrom, nextTo] of [...landmarks(before, after), [before.length, after.length] as Pair]) {
      match(before.slice(from, nextFrom), after.slice(to, nextTo), false);
      pair(before[nextFrom], after[nextTo]);
      [from, to] = [nextFrom + 1, nextTo + 1];
    }
  }

  match(numbered(beforeLines), numbered(afterLines), true);
  return pairs;
}
