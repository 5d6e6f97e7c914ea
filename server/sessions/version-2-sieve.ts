import { readFileSync } from "node:fs";
import type { SessionFile } from "./version-2-files";

/** Reading more at once would hold up the server, so a larger file always passes. */
const MAX_SIFTED_BYTES = 4_000_000;

/** Tells from its raw text whether a file may hold all the words, which is far cheaper than copying it in to find out. */
export function sieveFor(words: string[]): (file: SessionFile) => boolean {
  // Punctuation may be escaped in JSON. So may letters outside ASCII, by a writer that uses `\u`.
  const pieces = words
    .flatMap((word) => word.match(/[a-zA-Z\d]+|[^\P{L}a-zA-Z]+/gu) ?? [])
    .map((piece) => new RegExp(/^\w/.test(piece) ? piece : `${piece}|\\\\u(?!00[01])`, "iu"));
  return ({ path, size }) => {
    if (size > MAX_SIFTED_BYTES) return true;
    try {
      const text = readFileSync(path, "utf8");
      return pieces.every((piece) => piece.test(text));
    } catch {
      // Copying it meets the same fault, and reports it.
      return true;
    }
  };
}
