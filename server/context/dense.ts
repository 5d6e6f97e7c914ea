import type { HistoryItem } from "../../lib/protocol/events";
import { byIdentity } from "../by-identity";
import { estimateText } from "./estimate";

/** No text takes more tokens than this against its estimate: one for every byte. */
export const HIGHEST_DENSITY = 4;
/** Up to here the room above the compaction limit covers the difference. Prose and code stay below it. */
const TOLERATED_DENSITY = 1.2;
/** Few words are longer, so what follows is taken for random letters. */
const LONGEST_WORD = 16;

type Kind = "lower" | "upper" | "digit" | "space" | "symbol" | "foreign";

function kindOf(code: number): Kind {
  if (code >= 97 && code <= 122) return "lower";
  if (code <= 32) return "space";
  if (code >= 65 && code <= 90) return "upper";
  if (code >= 48 && code <= 57) return "digit";
  return code < 128 ? "symbol" : "foreign";
}

function weighLetter(kind: Kind, before: Kind, place: number): number {
  if (place === 1) return before === "symbol" ? 0.5 : 1;
  if (kind === "upper" && before === "lower") return 1.4;
  if (place > LONGEST_WORD) return 0.65;
  return kind === "upper" || (before === "upper" && place > 2) ? 0.4 : 0.03;
}

/** Roughly what a tokenizer makes of `text`. Digits count one each, as they do for most local models. */
function weigh(text: string): number {
  let tokens = 0;
  let before: Kind = "space";
  let place = 0;
  for (let index = 0, last = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const kind = kindOf(code);
    place = kind === "lower" || kind === "upper" ? place + 1 : 0;
    if (kind === "digit") tokens += before === "space" ? 2 : 1;
    else if (kind === "space") tokens += code === 10 && before !== "symbol" && before !== "space" ? 1 : 0;
    else if (code === last) tokens += 0.1;
    else if (kind === "symbol") tokens += before === "symbol" ? 0.3 : 0.8;
    else if (kind === "foreign") tokens += code < 0x800 ? 0.5 : code >= 0xd800 && code < 0xe000 ? 1.4 : 0.85;
    else tokens += weighLetter(kind, before, place);
    before = kind;
    last = code;
  }
  return Math.min(Math.ceil(tokens), Buffer.byteLength(text));
}

/** The tokens that numbers, hashes, base64 or minified code take beyond their estimate. */
export function surplusOfText(text: string): number {
  const [estimate, weight] = [estimateText(text), weigh(text)];
  return weight > estimate * TOLERATED_DENSITY ? weight - estimate : 0;
}

const surplusOfItem = byIdentity((item: HistoryItem): number => {
  if (item.role !== "assistant") return surplusOfText(item.role === "user" ? item.text : item.output);
  const texts = item.parts.map((part) => (part.type === "tool_call" ? JSON.stringify(part.input) : part.text));
  return surplusOfText(texts.join("\n"));
});

export const surplusOfItems = (items: readonly HistoryItem[]): number =>
  items.reduce((sum, item) => sum + surplusOfItem(item), 0);
