import type { CompactionLimit } from "../../lib/protocol/context";
import type { Model } from "../providers/types";

const TRIGGER_SHARE = 0.8;
export const REPLACEMENT_TOKENS = 32_000;
/** Enough for a request and a short summary. */
const CHECKPOINT_TOKENS = 1000;
export const RETAINED_SHARE = 20_000 / REPLACEMENT_TOKENS;

interface Budgets {
  /** For the whole request that follows a compaction, with its instructions and tools. */
  replacement: number;
  /** For the user's requests within it. */
  retained: number;
}

/** The size at which a request is compacted first: the earliest of the limits that are known. */
export function limitOf(
  { contextWindow, compactAt }: Pick<Model, "contextWindow" | "compactAt">,
  saved?: number,
): CompactionLimit | undefined {
  const limits: CompactionLimit[] = [];
  if (contextWindow) limits.push({ source: "window", tokens: Math.floor(contextWindow * TRIGGER_SHARE) });
  if (compactAt) limits.push({ source: "provider", tokens: compactAt });
  if (saved) limits.push({ source: "saved", tokens: saved });
  return limits.sort((a, b) => a.tokens - b.tokens)[0];
}

/**
 * A replacement takes half the limit, or a small window would be compacted again at once. Where instructions and
 * tools (`fixedTokens`) crowd that half, a short checkpoint goes on top of them, in at most half of what they leave.
 */
export function budgetsOf(limit: number, fixedTokens: number): Budgets {
  const least = fixedTokens + Math.min(CHECKPOINT_TOKENS, (limit - fixedTokens) / 2);
  const replacement = Math.floor(Math.min(REPLACEMENT_TOKENS, Math.max(limit / 2, least)));
  return { replacement, retained: Math.floor(replacement * RETAINED_SHARE) };
}

/** The newest requests that fit in `room` together, oldest first and with none missing between them. */
export function retainRequests<Request>(
  requests: readonly Request[],
  room: number,
  tokensOf: (request: Request) => number,
): Request[] {
  let used = 0;
  const firstLeftOut = requests.findLastIndex((request) => {
    used += tokensOf(request);
    return used > room;
  });
  return requests.slice(firstLeftOut + 1);
}
