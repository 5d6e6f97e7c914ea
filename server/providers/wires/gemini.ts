import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { isObject } from "../../../lib/json";
import type { Json, JsonObject } from "../../../lib/protocol/events";
import type { Thinking } from "../../../lib/protocol/session";
import { countOf, type ReplyDraft } from "../reply";
import { streamThroughSdk } from "./sdk";
import { createSdkConverter } from "./sdk-prompt";
import type { CreateWire } from "./types";

const BUDGETS = { off: 0, low: 2048, medium: 8192, high: 16_384, max: 24_576 };
const LEVELS = { off: "minimal", low: "low", medium: "medium", high: "high", max: "high" };

export const createWire: CreateWire = (ref) => {
  const convert = createSdkConverter(ref, "gemini");
  return (exchange) => {
    const { request, reply } = exchange;
    const { prompt, tools, restore } = convert(request);
    return streamThroughSdk(exchange, {
      model: (settings) => createGoogleGenerativeAI(settings)(ref.model),
      options: {
        prompt,
        tools,
        maxOutputTokens: request.maxOutputTokens,
        providerOptions: { google: { thinkingConfig: thinkingOf(ref.model, request.thinking) } },
      },
      encode: restore,
      observe: (event) => observe(event, reply),
      merge,
    });
  };
};

function thinkingOf(model: string, level: Thinking | undefined): JsonObject | undefined {
  if (!/gemini-(?!1|2\.0)/.test(model)) return undefined;
  if (!level) return { includeThoughts: true };
  const amount: JsonObject = model.includes("gemini-2.5")
    ? { thinkingBudget: BUDGETS[level] }
    : { thinkingLevel: LEVELS[level] };
  return { includeThoughts: level !== "off", ...amount };
}

function observe({ usageMetadata: usage }: JsonObject, reply: ReplyDraft): boolean {
  if (isObject(usage)) {
    reply.report({
      totalInputTokens: countOf(usage.promptTokenCount),
      cacheReadInputTokens: countOf(usage.cachedContentTokenCount),
      cacheWriteInputTokens: 0,
      outputTokens: countOf(usage.candidatesTokenCount) + countOf(usage.thoughtsTokenCount),
    });
  }
  return false;
}

const soleObjectIn = (list: Json | undefined): JsonObject | undefined =>
  Array.isArray(list) && list.length === 1 && isObject(list[0]) ? list[0] : undefined;

const hasOnly = (object: JsonObject, keys: string[]): boolean => Object.keys(object).every((key) => keys.includes(key));

/** The part of an event that carries some text and nothing else of meaning: no signature, call or reason to stop. */
function plainPartOf(event: JsonObject): JsonObject | undefined {
  const candidate = soleObjectIn(event.candidates);
  if (!candidate || event.promptFeedback || !hasOnly(candidate, ["content", "index", "safetyRatings"]))
    return undefined;
  const part = isObject(candidate.content) ? soleObjectIn(candidate.content.parts) : undefined;
  return typeof part?.text === "string" && part.text && hasOnly(part, ["text", "thought"]) ? part : undefined;
}

function merge(previous: JsonObject, next: JsonObject): boolean {
  const [kept, added] = [plainPartOf(previous), plainPartOf(next)];
  if (!kept || !added || kept.thought !== added.thought) return false;
  kept.text = `${kept.text}${added.text}`;
  if (next.usageMetadata) previous.usageMetadata = next.usageMetadata;
  return true;
}
