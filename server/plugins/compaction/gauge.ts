import type { ContextSize } from "../../../lib/protocol/context";
import type { BuiltRequest, Session } from "../../agent/types";
import { HIGHEST_DENSITY, surplusOfItems, surplusOfText } from "../../context/dense";
import { createEstimator, type RequestShape, sumOf } from "../../context/estimate";
import { limitOf } from "../../context/policy";
import type { Model } from "../../providers/types";
import type { Settings } from "./config";

/** The estimate of instructions and tools as they were last sent, which is what reported usage includes. */
const SENT_FIXED_KEY = "context-fixed-tokens";
/** Less means a server that cut the prompt, or counts only what it had not cached. */
const LOWEST_BELIEVABLE_RATIO = 0.5;

export interface Reading extends ContextSize {
  shape: RequestShape;
  /** How many of the provider's tokens one estimated token has been worth. At least 1. */
  density: number;
}

export type Gauge = ReturnType<typeof createGauge>;

/** The one source of the numbers that trigger compaction, fill the meter and head the Context pane. */
export function createGauge(settings: Settings) {
  const estimator = createEstimator();

  /** Nothing where the provider's last report is missing, from another model or not to be believed. */
  function measure(session: Session, shape: RequestShape, model?: Model) {
    if (!shape.lastMeasured) return undefined;
    const { reply, tokensBefore } = shape.lastMeasured;
    if (!reply.usage || reply.origin?.provider !== model?.provider || reply.origin?.model !== model?.model)
      return undefined;

    const reported = reply.usage.totalInputTokens;
    const expected = Number(session.get(SENT_FIXED_KEY) ?? shape.fixedTokens) + sumOf(tokensBefore);
    const ratio = reported / expected;
    // Some providers are not sent earlier reasoning, or do not count it.
    const tooLow = reported < (expected - tokensBefore.reasoning) * LOWEST_BELIEVABLE_RATIO;
    // What no text explains is the provider's own overhead, or an error.
    const tooHigh = ratio > HIGHEST_DENSITY && reported > (model?.contextWindow ?? Infinity);
    if (tooLow || tooHigh) return undefined;
    const density = ratio > HIGHEST_DENSITY ? 1 : Math.max(1, ratio);
    return { reply, reported, density, added: shape.totalTokens - expected };
  }

  function read(session: Session, request: BuiltRequest, model?: Model): Reading {
    const { history, system } = request;
    const shape = estimator.shape(request);
    const limit = model && limitOf(model, settings.savedLimit(model));
    const contextWindow = model?.contextWindow;
    const measured = measure(session, shape, model);
    const { reported = 0, density = 1, added = shape.totalTokens } = measured ?? {};
    let tokens = Math.max(0, Math.ceil(reported + added * density));

    // The text that no report covers is looked at only where its density could decide something.
    if (limit && reported + added * HIGHEST_DENSITY >= limit.tokens && tokens < (contextWindow ?? limit.tokens)) {
      const surplus = measured
        ? surplusOfItems(history.slice(history.lastIndexOf(measured.reply)))
        : surplusOfItems(history) + surplusOfText(system);
      tokens = Math.max(tokens, reported + added + surplus);
    }
    return { shape, limit, contextWindow, tokens, measured: measured !== undefined, density };
  }

  return {
    read,
    noteSent: (session: Session, { shape }: Reading): void => session.set(SENT_FIXED_KEY, shape.fixedTokens),
  };
}
