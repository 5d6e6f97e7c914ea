import { XalError } from "../../../lib/errors";
import type { HistoryItem } from "../../../lib/protocol/events";
import type { Turn } from "../../agent/types";
import { estimateItem } from "../../context/estimate";
import type { Model } from "../../providers/types";
import { isRequest } from "./attempt";
import { compact } from "./compact";
import { addCycle, noCycles } from "./cycles";
import type { Reading } from "./gauge";
import type { Service } from "./service";
import { count } from "./text";

const MAX_FRUITLESS_CYCLES = 3;
const LARGE_RESULT_TOKENS = 5000;

/** A session's first request has nothing before it to summarise: a compaction could only cut the request itself. */
const isOpening = (history: readonly HistoryItem[]): boolean =>
  history.every(({ role }) => role === "user") && history.filter(isRequest).length === 1;

function refusal(what: string, tokens: number, model: Model, remedy: string): XalError {
  return new XalError(
    `${what} takes about ${count(tokens)} tokens, and ${model.model} has a window of ` +
      `${count(model.contextWindow ?? 0)}, so it was not sent. ${remedy}`,
    413,
  );
}

function stopIfCircling({ cycles }: Service, turn: Turn, limit: number): void {
  const now = cycles.get(turn) ?? noCycles();
  addCycle(now, turn.session.history, Math.min(LARGE_RESULT_TOKENS, limit / 8));
  cycles.set(turn, now);
  if (now.fruitless < MAX_FRUITLESS_CYCLES) return;
  throw new XalError(
    `Stopped: after each of the last ${MAX_FRUITLESS_CYCLES} compactions the model filled its context with the same ` +
      `large results again. They do not fit in ${count(limit)} tokens. Ask for a smaller part of the task, have it ` +
      "search instead of reading whole files, or choose a model with a larger window.",
  );
}

/** Compacts a request that has reached its limit, and refuses one that is still past the window. */
export async function makeRoom(service: Service, turn: Turn, model: Model, reading: Reading): Promise<Reading> {
  const { session } = turn;
  const window = model.contextWindow ?? Infinity;
  const unanswered = session.history.slice(session.history.findLastIndex(({ role }) => role === "assistant") + 1);
  const newest = turn.rounds === 0 ? unanswered.findLast(isRequest) : undefined;
  const least = reading.shape.fixedTokens + (newest ? estimateItem(newest) : 0);
  if (newest && reading.shape.fixedTokens < window && least >= window) {
    const remedy = "Shorten it, put the long part in a file, or choose a model with a larger window.";
    throw refusal("With the instructions and tools, your message", least, model, remedy);
  }
  const notices = reading.shape.totalTokens - least;
  if (reading.tokens < window && isOpening(session.history) && notices < window / 10) return reading;

  stopIfCircling(service, turn, reading.limit?.tokens ?? window);
  await compact(service, turn, "automatic");
  // The user may have chosen another model meanwhile.
  const next = await turn.model();
  const after = service.gauge.read(session, turn.buildRequest(), next);
  if (after.tokens >= (next.contextWindow ?? Infinity))
    throw refusal("Even after compaction, the request", after.tokens, next, "Choose a model with a larger window.");
  return after;
}

export async function recoverFromOverflow(service: Service, turn: Turn): Promise<boolean> {
  await compact(service, turn, "overflow");
  service.gauge.noteSent(turn.session, service.gauge.read(turn.session, turn.buildRequest()));
  return true;
}
