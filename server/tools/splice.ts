import { isUtf8 } from "node:buffer";
import { diffLines } from "diff";
import { XalError } from "../../lib/errors";

/** Past this many changed lines, a comparison treats everything between the first and last change as replaced. */
const MAX_DIFF_LINES = 1000;

/** Comparing this many characters at once is far quicker than one by one. */
const BLOCK = 4096;

/** Replaces the range `from`–`to` of a view with `text`. */
export interface Splice {
  from: number;
  to: number;
  text: string;
}

export function withLineFeeds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** A file as the model sees it: no byte-order mark, plain line feeds, and U+FFFD for bytes that are not UTF-8. */
export function viewOf(bytes: Buffer): string {
  return withLineFeeds(new TextDecoder().decode(bytes));
}

/** How many characters two texts share at their start and then at their end, never half of a surrogate pair. */
export function sharedEnds(a: string, b: string): { start: number; end: number } {
  const most = Math.min(a.length, b.length);
  const isSecondHalf = (index: number) => (a.charCodeAt(index) & 0xfc00) === 0xdc00;
  let start = 0;
  while (start + BLOCK <= most && a.slice(start, start + BLOCK) === b.slice(start, start + BLOCK)) start += BLOCK;
  while (start < most && a.charCodeAt(start) === b.charCodeAt(start)) start++;
  if (start > 0 && isSecondHalf(start)) start--;
  let end = 0;
  const blockOf = (text: string) => text.slice(text.length - end - BLOCK, text.length - end);
  while (end + BLOCK <= most - start && blockOf(a) === blockOf(b)) end += BLOCK;
  while (end < most - start && a.charCodeAt(a.length - 1 - end) === b.charCodeAt(b.length - 1 - end)) end++;
  if (end > 0 && isSecondHalf(a.length - end)) end--;
  return { start, end };
}

/** The small replacements that turn `before` into `after`, so that what they share keeps its bytes. */
export function splicesBetween(before: string, after: string): Splice[] {
  const changes = diffLines(before, after, { maxEditLength: MAX_DIFF_LINES });
  const blocks: Splice[] = changes ? [] : [{ from: 0, to: before.length, text: after }];
  let position = 0;
  for (const { value, added, removed } of changes ?? []) {
    if ((added || removed) && blocks.at(-1)?.to !== position) blocks.push({ from: position, to: position, text: "" });
    if (!added) position += value.length;
    const block = blocks.at(-1);
    if (block && added) block.text += value;
    if (block && removed) block.to = position;
  }
  return blocks.map(({ from, to, text }) => {
    const { start, end } = sharedEnds(before.slice(from, to), text);
    return { from: from + start, to: to - end, text: text.slice(start, text.length - end) };
  });
}

/** The most bytes from `start` that decode to `chars` characters. */
function bytesSpanned(bytes: Buffer, start: number, chars: number): number {
  let [low, high] = [0, Math.min(3 * chars, bytes.length - start)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (bytes.toString("utf8", start, start + middle).length <= chars) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Applies splices of the view, in order, to the bytes. New lines end as the line that they are put in does. */
export function applySplices(bytes: Buffer, splices: Splice[]): Buffer {
  const valid = isUtf8(bytes);
  const text = bytes.toString();
  const bom = text.startsWith("\ufeff");
  const at = { view: 0, text: bom ? 1 : 0, byte: bom ? 3 : 0 };
  let nextCrlf = text.indexOf("\r\n");
  const hasCrlf = nextCrlf >= 0;

  function advanceTo(view: number): number {
    let target = at.text + view - at.view;
    for (; nextCrlf >= 0 && nextCrlf < target; target++) nextCrlf = text.indexOf("\r\n", nextCrlf + 2);
    at.byte += valid ? Buffer.byteLength(text.slice(at.text, target)) : bytesSpanned(bytes, at.byte, target - at.text);
    at.text = target;
    at.view = view;
    return at.byte;
  }

  function lineEndsInCrlf(): boolean {
    const next = text.indexOf("\n", at.text);
    return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r";
  }

  const pieces: Buffer[] = [];
  let kept = 0;
  for (const splice of splices) {
    if (!valid && splice.text.includes("\ufffd")) {
      throw new XalError("\ufffd stands for bytes of this file that are not UTF-8. Edit the text around it instead.");
    }
    pieces.push(bytes.subarray(kept, advanceTo(splice.from)));
    const crlf = hasCrlf && splice.text.includes("\n") && lineEndsInCrlf();
    pieces.push(Buffer.from(crlf ? splice.text.replaceAll("\n", "\r\n") : splice.text));
    kept = advanceTo(splice.to);
  }
  return Buffer.concat([...pieces, bytes.subarray(kept)]);
}
