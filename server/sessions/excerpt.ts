const SHOWN_BEFORE = 40;
const SHOWN_AFTER = 100;
/** Only this much on either side of a match is tidied, however long the message. */
const TIDIED = 1000;

const FENCE = /^\s*(```|~~~)/;
const RULE = /^[\s|:=*_-]*$/;
const LINE_MARKS = /^\s*(?:>\s*)*(?:#{1,6}\s+|(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?)?/;
const INLINE_MARKS =
  /(`+)([^`].*?)\1|!?\[([^[\]]*)\]\([^()]*\)|(?<![\p{L}\d*_])(\*{1,3}|_{1,3}|~~)([^\s*_].*?)(?<=\S)\4(?![\p{L}\d])|\\([!-/:-@[-`{-~])/gu;

const withoutInlineMarks = (text: string): string =>
  text.replace(
    INLINE_MARKS,
    (_, _ticks, code, label, _mark, stressed, escaped) => code ?? escaped ?? withoutInlineMarks(label ?? stressed),
  );

/** The lines as a reader sees them, without their marks. Code stays as written. */
function plainLines(markdown: string, inCode: boolean): string[] {
  return markdown.split("\n").flatMap((line) => {
    if (FENCE.test(line)) inCode = !inCode;
    if (FENCE.test(line) || RULE.test(line)) return [];
    if (inCode) return line;
    const cells = line.trim().startsWith("|") ? line.split("|").filter((cell) => cell.trim()) : [line];
    return withoutInlineMarks(cells.join(" · ").replace(LINE_MARKS, "")).trim();
  });
}

/** Headings and list items end without punctuation, and would run into the next line. */
const joinLines = (lines: string[]): string =>
  lines.reduce((text, line) => text + (!text ? "" : /[.!?:;,{]$/.test(text) ? " " : " · ") + line, "");

/** A line of `text` around the first of `words`, cut between words. */
export function excerptOf(text: string, [word = ""]: string[], { markdown }: { markdown: boolean }): string {
  const placeIn = (within: string): number => within.toLowerCase().indexOf(word.toLowerCase());
  const place = placeIn(text);
  const start = Math.max(0, place - TIDIED);
  const near = text.slice(start, place + word.length + TIDIED);
  const inCode = (text.slice(0, start).match(/^[ \t]*(```|~~~)/gm)?.length ?? 0) % 2 === 1;
  const plain = markdown ? joinLines(plainLines(near, inCode)) : near;
  // The word may be one of the marks, or in a link's address.
  const line = (placeIn(plain) < 0 ? near : plain).replace(/\s+/g, " ").trim();

  const at = Math.max(0, placeIn(line));
  const end = at + word.length;
  const lead =
    at > SHOWN_BEFORE ? `…${line.slice(at - SHOWN_BEFORE, at).replace(/^\S* (· )?/, "")}` : line.slice(0, at);
  const rest = line.slice(end);
  const tail = rest.length > SHOWN_AFTER ? `${rest.slice(0, SHOWN_AFTER).replace(/( ·)? \S*$/, "")}…` : rest;
  // A cut may fall between the halves of a character.
  return (lead + line.slice(at, end) + tail).replace(/\p{Surrogate}/gu, "");
}
