import { XalError } from "../../../lib/errors";
import type { CompactionLimit } from "../../../lib/protocol/context";
import type { Session } from "../../agent/types";
import { limitOf } from "../../context/policy";
import { CONFIG_PATH } from "./config";
import { inspect, type Service } from "./service";
import { count } from "./text";

/** What a checkpoint needs beside instructions and tools: a short summary, a request and `recall`. */
const LEAST_CHECKPOINT_TOKENS = 600;
const USAGE = "Usage: /compaction-limit [120000 | 120k | 60% | off]";
const REASONS: Record<CompactionLimit["source"], string> = {
  window: "80% of its window",
  provider: "the provider's limit",
  saved: "a saved limit",
};

function parseLimit(typed: string, contextWindow: number): number {
  const [, digits, unit = ""] =
    /^(\d{1,3}(?:[,_ ]\d{3})+|\d+|\d*\.\d+(?= ?[km%])) ?([km%])?(?: tokens)?$/.exec(typed.toLowerCase()) ?? [];
  if (!digits) throw new XalError(`"${typed}" is not a number of tokens. ${USAGE}`);
  const factor = { k: 1e3, m: 1e6, "%": contextWindow / 100 }[unit] ?? 1;
  return Math.round(Number(digits.replace(/[,_ ]/g, "")) * factor);
}

/** Shows, saves or removes the limit of the session's model, and says what now holds. */
export async function changeLimit(service: Service, session: Session, typed: string): Promise<string> {
  const { host, settings } = service;
  const { model, reading } = await inspect(service, session);
  if (!model) throw new XalError("No model is connected, so there is no limit to set.", 409);
  const key = settings.keyOf(model);
  const usual = limitOf(model);
  if (!model.contextWindow || !usual) {
    throw new XalError(
      `The context window of ${key} is not known, so it is compacted only when the provider refuses a request. ` +
        "Connect it again with --context-window to set a limit.",
      409,
    );
  }
  const describe = ({ tokens, source }: CompactionLimit): string =>
    `${key} is compacted at ${count(tokens)} tokens (${REASONS[source]}).`;
  if (!typed) return `${describe(reading.limit ?? usual)} The context now holds about ${count(reading.tokens)}.`;

  const tokens = /^(off|default|reset|auto)$/i.test(typed) ? undefined : parseLimit(typed, model.contextWindow);
  const least = reading.shape.fixedTokens + 2 * LEAST_CHECKPOINT_TOKENS;
  if (tokens !== undefined && tokens > usual.tokens)
    throw new XalError(`${describe(usual)} A saved limit can only be earlier than that.`);
  if (tokens !== undefined && tokens < least)
    throw new XalError(`Below ${count(least)} tokens, the instructions and tools would leave no room for a summary.`);

  const path = [...CONFIG_PATH, "limits", key];
  const source = host.config.sourceOf(path);
  if (source?.scope === "project") throw new XalError(`${source.path} sets the limit of ${key}. Change it there.`, 409);
  await host.editConfig("user", [{ path, value: tokens }]);
  return describe(tokens === undefined ? usual : { tokens, source: "saved" });
}
