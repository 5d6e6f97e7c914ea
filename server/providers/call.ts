import { setTimeout as sleep } from "node:timers/promises";
import type { Redactor } from "../permissions/types";
import type { Profiler } from "../profiler/types";
import type { LedgerEntry, LedgerWriter } from "../usage/ledger";
import { runAttempt } from "./attempt";
import type { ModelCallSettings } from "./config";
import type { Endpoint } from "./endpoint";
import type { Remedies, Remedy } from "./remedies";
import { createReplyDraft, isWorthKeeping } from "./reply";
import { type ModelCall, ModelError, type ModelReply } from "./types";
import type { Wire, WireRequest } from "./wires/types";

const LONGEST_WAIT_MS = 120_000;
const RESET_TIME = {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
  timeZoneName: "short",
} as const;

interface CallContext {
  endpoint: Endpoint;
  wire: Wire;
  remedies: Remedies;
  settings: ModelCallSettings;
  timeZone?: string;
  ledger: LedgerWriter;
  redactor: Redactor;
  profiler?: Profiler;
}

/** Tries until there is a whole reply, or no reason to think that another attempt would bring one. */
export async function callModel(context: CallContext, call: ModelCall): Promise<ModelReply> {
  const { remedies, redactor } = context;
  const { maxAttempts } = context.settings;
  const tried: Remedy[] = [];
  for (let attempt = 1; ; attempt++) {
    const request = remedies.apply(call.request);
    try {
      const reply = await meteredAttempt(context, call, request, attempt);
      for (const { loss } of tried)
        if (loss) call.onWarning?.(`${call.model.model} refused ${loss}, so Xal left that out.`);
      return reply;
    } catch (error) {
      const failure = error instanceof ModelError ? error : undefined;
      if (failure) failure.message = redactor.text(failure.message);
      const remedy = failure && remedies.learn(failure, request);
      const delayMs = remedy ? 0 : failure && delayBeforeRetry(failure, call, attempt - tried.length, context);
      if (!failure || delayMs === undefined) {
        for (const { undo } of tried) undo();
        throw error;
      }
      if (remedy) tried.push(remedy);
      call.onRetry?.({
        attempt: attempt + 1,
        maxAttempts: maxAttempts + tried.length,
        delayMs,
        retryAt: Date.now() + delayMs,
        reason: failure.message,
      });
      await sleep(delayMs, undefined, { signal: call.signal }).catch(() => call.signal.throwIfAborted());
    }
  }
}

/** Undefined means no retry. A wait too long to sit through is added to the error's message instead. */
function delayBeforeRetry(
  error: ModelError,
  call: ModelCall,
  attempt: number,
  { settings: { maxAttempts }, timeZone }: CallContext,
): number | undefined {
  const { retryable, retryAfterMs } = error.detail;
  if (retryAfterMs !== undefined && retryAfterMs > LONGEST_WAIT_MS) {
    const minutes = Math.round(retryAfterMs / 60_000);
    const wait = minutes < 120 ? `${minutes} minutes` : `${Math.round(minutes / 60)} hours`;
    const time = new Date(Math.min(Date.now() + retryAfterMs, 8e15)).toLocaleString("en", { ...RESET_TIME, timeZone });
    error.message = `${error.message.replace(/\.$/, "")}. The limit resets in ${wait}, on ${time}.`;
    return undefined;
  }
  if (!(call.shouldRetry?.(error, attempt) ?? (retryable && attempt < maxAttempts))) return undefined;
  return retryAfterMs ?? Math.round(Math.min(30_000, 500 * 2 ** (attempt - 1)) * (1 - Math.random() / 4));
}

async function meteredAttempt(
  { endpoint, wire, settings, ledger, profiler }: CallContext,
  call: ModelCall,
  request: WireRequest,
  attempt: number,
): Promise<ModelReply> {
  const { model, phase, session, signal } = call;
  const profile = profiler?.request(call, attempt);
  const reply = createReplyDraft(() => profile?.firstEvent(), call.onDelta);
  const settle = (outcome: LedgerEntry["outcome"]): ModelReply["usage"] => {
    const { usage } = reply;
    profile?.finish(outcome, usage);
    if (!usage) return undefined;
    ledger.record({
      sessionId: session.primaryId,
      provider: model.provider,
      model: model.model,
      phase,
      outcome,
      usage,
    });
    call.onUsage?.(usage);
    return usage;
  };
  const warn = (text: string): void => call.onWarning?.(text);
  const { timeoutMs } = settings;
  const finish = await runAttempt({ endpoint, wire, request, reply, warn, signal, timeoutMs }).catch(
    (error: unknown) => {
      settle(signal.aborted ? "interrupted" : "failed");
      throw error;
    },
  );
  return { parts: reply.parts.filter(isWorthKeeping), usage: settle("completed"), finish };
}
