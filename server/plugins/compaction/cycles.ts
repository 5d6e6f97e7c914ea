import { createHash } from "node:crypto";
import type { HistoryItem } from "../../../lib/protocol/events";
import { BYTES_PER_TOKEN, estimateItem } from "../../context/estimate";

const REMEMBERED_CYCLES = 2;
/** The end of a long result names the file that holds the rest, which differs each time. */
const COMPARED_CHARACTERS = 1000;
const NUMBERED_LINE = /^\d+\t.*/gm;

/** What the model has read of a file, in whichever pages. */
interface SeenFile {
  lines: Set<string>;
  characters: number;
  /** Cycles since the last look at it. */
  age: number;
}

/** What a turn did between its latest compactions. */
export interface Cycles {
  /** The steps of each, but for reads. */
  earlier: Set<string>[];
  files: Map<string, SeenFile>;
  /** How many in a row filled the window with large results and learnt nothing new. */
  fruitless: number;
}

export const noCycles = (): Cycles => ({ earlier: [], files: new Map(), fruitless: 0 });

const hashOf = (text: string): string => createHash("sha256").update(text).digest("base64");

function stepsOf(history: readonly HistoryItem[]) {
  const steps = new Set<string>();
  const pages: { path: string; lines: string[] }[] = [];
  const pathsByCall = new Map<string, string>();
  for (const item of history) {
    if (item.role === "assistant") {
      for (const part of item.parts) {
        if (part.type !== "tool_call") continue;
        if (part.name === "read") pathsByCall.set(part.callId, String(part.input.path));
        else steps.add(hashOf(part.name + JSON.stringify(part.input)));
      }
    } else if (item.role === "tool") {
      const path = pathsByCall.get(item.callId);
      const lines = path && item.output.match(NUMBERED_LINE);
      if (path && lines) pages.push({ path, lines });
      else steps.add(hashOf((path ?? "") + item.output.slice(0, COMPARED_CHARACTERS)));
    } else if (item.authored) steps.add(hashOf(item.text));
  }
  return { steps, pages };
}

/** Reads are judged by their lines, because a model that goes round a file rarely asks for the same page twice. */
export function addCycle(cycles: Cycles, history: readonly HistoryItem[], largeTokens: number): void {
  const { earlier, files } = cycles;
  const { steps, pages } = stepsOf(history);
  let learnt = [...steps].some((step) => !earlier.some((cycle) => cycle.has(step)));
  let large = history.some((item) => item.role === "tool" && estimateItem(item) >= largeTokens);
  for (const { path, lines } of pages) {
    const file = files.get(path) ?? { lines: new Set(), characters: 0, age: 0 };
    for (const line of lines) {
      if (file.lines.has(line)) continue;
      file.lines.add(line);
      file.characters += line.length;
      learnt = true;
    }
    files.set(path, { ...file, age: 0 });
    large ||= file.characters >= largeTokens * BYTES_PER_TOKEN;
  }
  for (const [path, file] of files) if (++file.age > REMEMBERED_CYCLES) files.delete(path);
  cycles.earlier = [...earlier, steps].slice(-REMEMBERED_CYCLES);
  cycles.fruitless = large && !learnt ? cycles.fruitless + 1 : 0;
}
