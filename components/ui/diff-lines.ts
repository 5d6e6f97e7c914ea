import { diffWordsWithSpace } from "diff";

import type { Tokens } from "./code/highlight";

export interface DiffLine {
  kind: "context" | "added" | "removed" | "gap";
  text: string;
  before?: number;
  after?: number;
  /** The line that this one replaces or is replaced by. */
  partner?: string;
}

/** Reads unified hunks, also when they are cut short. File headers before the first hunk are skipped. */
export function diffLines(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let before = 0;
  let after = 0;
  let inHunk = false;
  for (const line of patch.split(/\r?\n/)) {
    const header = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (header) {
      if (inHunk) lines.push({ kind: "gap", text: "" });
      [before, after, inHunk] = [Number(header[1]), Number(header[2]), true];
    } else if (!inHunk) continue;
    else if (line[0] === "+") lines.push({ kind: "added", text, after: after++ });
    else if (line[0] === "-") lines.push({ kind: "removed", text, before: before++ });
    else if (line[0] === " ") lines.push({ kind: "context", text, before: before++, after: after++ });
    else if (line && line[0] !== "\\") lines.push({ kind: "gap", text: line });
  }
  pairReplacements(lines);
  return lines;
}

function pairReplacements(lines: DiffLine[]): void {
  let removed: DiffLine[] = [];
  let paired = 0;
  for (const line of lines) {
    if (line.kind === "added") {
      const old = removed[paired++];
      if (old) [old.partner, line.partner] = [line.text, old.text];
      continue;
    }
    if (line.kind !== "removed" || paired > 0) [removed, paired] = [[], 0];
    if (line.kind === "removed") removed.push(line);
  }
}

/** A line in pieces, marking the words that differ from its partner. A line that is mostly new has no marks. */
function wordMarks({ kind, text, partner }: DiffLine): { text: string; changed: boolean }[] {
  const whole = [{ text, changed: false }];
  if (partner === undefined) return whole;
  const [old, fresh] = kind === "added" ? [partner, text] : [text, partner];
  const pieces = diffWordsWithSpace(old, fresh, { maxEditLength: 40 })
    ?.filter((piece) => (kind === "added" ? !piece.removed : !piece.added))
    .map((piece) => ({ text: piece.value, changed: piece.added || piece.removed }));
  const kept = pieces?.reduce((sum, piece) => sum + (piece.changed ? 0 : piece.text.trim().length), 0) ?? 0;
  return pieces && kept * 3 >= text.trim().length ? pieces : whole;
}

/** A line cut wherever its word marks or its syntax colours change. */
export function colouredMarks(
  line: DiffLine,
  tokens: Tokens = [],
): { text: string; changed: boolean; color?: string }[] {
  const colours = tokens.map(({ content, color }) => ({ left: content.length, color })).reverse();
  return wordMarks(line).flatMap(({ text, changed }) => {
    const pieces = [];
    for (let rest = text; rest; ) {
      const colour = colours.pop() ?? { left: rest.length, color: undefined };
      pieces.push({ text: rest.slice(0, colour.left), changed, color: colour.color });
      if (colour.left > rest.length) colours.push({ ...colour, left: colour.left - rest.length });
      rest = rest.slice(colour.left);
    }
    return pieces;
  });
}
