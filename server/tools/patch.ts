import { once } from "node:events";
import { CONTEXT_LINES, type Excerpts, type Patch, patchOf } from "./hunks";
import { sharedEnds } from "./splice";

/** Comparing more than this could hold up other sessions, so a thread does it. */
const MOST_CHARS_IN_PLACE = 150_000;

export function occurrences(text: string, part: string): number[] {
  const found: number[] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) found.push(at);
  return found;
}

export function lineAt(text: string, offset: number): number {
  return occurrences(text.slice(0, offset), "\n").length + 1;
}

async function patchInThread(workerData: Excerpts): Promise<Patch> {
  const { Worker } = await import("node:worker_threads");
  const [patch] = await once(new Worker(`${__dirname}/patch.worker.js`, { workerData }), "message");
  return patch;
}

/** Unified hunks. Only the lines around the change are compared, so a small edit of a long file stays quick. */
export async function patchBetween(before: string, after: string): Promise<Patch> {
  const shared = sharedEnds(before, after);
  let start = shared.start;
  let stop = before.length - shared.end;
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    start = start < 2 ? 0 : before.lastIndexOf("\n", start - 2) + 1;
    stop = before.indexOf("\n", stop) + 1 || before.length;
  }
  const excerpts = {
    before: before.slice(start, stop),
    after: after.slice(start, stop + after.length - before.length),
    skipped: lineAt(before, start) - 1,
  };
  const isLarge = excerpts.before.length + excerpts.after.length > MOST_CHARS_IN_PLACE;
  return isLarge ? patchInThread(excerpts) : patchOf(excerpts);
}
