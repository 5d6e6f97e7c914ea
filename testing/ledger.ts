import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Usage } from "../lib/protocol/events";
import { DAY_MS } from "../lib/usage/calendar";

export interface RecordFields {
  id?: string;
  at?: number | string;
  version?: 1 | 2;
  session?: string;
  provider?: string;
  model?: string;
  phase?: string;
  usage?: Partial<Usage>;
}

/** One line of the ledger, without its line break. Unless told otherwise, it is 135 tokens, 55 of them uncached. */
export function ledgerLine({ id = randomUUID(), at = Date.now(), version = 2, ...fields }: RecordFields = {}): string {
  return JSON.stringify({
    type: "provider_usage",
    version,
    id,
    timestamp: new Date(at).toISOString(),
    session: version === 2 ? (fields.session ?? "0".repeat(64)) : undefined,
    provider: fields.provider ?? "anthropic",
    model: fields.model ?? "claude-sonnet-4-5",
    phase: fields.phase ?? "turn",
    outcome: "completed",
    usage: {
      totalInputTokens: 120,
      cacheReadInputTokens: 80,
      cacheWriteInputTokens: 0,
      outputTokens: 15,
      ...fields.usage,
    },
  });
}

export function appendToLedger(home: string, name: string, content: string | RecordFields[]): void {
  const path = join(home, "usage", name);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const text = typeof content === "string" ? content : content.map((fields) => `${ledgerLine(fields)}\n`).join("");
  appendFileSync(path, text, { mode: 0o600 });
}

const MODELS = [
  { provider: "anthropic", model: "claude-sonnet-4-5", weight: 42 },
  { provider: "anthropic", model: "claude-opus-4-5", weight: 21 },
  { provider: "openai-chatgpt", model: "gpt-5-codex", weight: 17 },
  { provider: "openai", model: "gpt-5", weight: 11 },
  { provider: "google", model: "gemini-2.5-pro", weight: 6 },
  { provider: "openai-compatible", model: "qwen3-coder", weight: 3 },
].flatMap(({ weight, ...model }) => Array.from({ length: weight }, () => model));

const RECORDS_PER_SESSION = 40;

/**
 * A seeded year of work that ends at `now`: busier on weekdays and as time goes on, with days off.
 * Returns its total tokens.
 */
export function writeYearOfUsage(
  home: string,
  { records, perFile = 1000, now = Date.now() }: { records: number; perFile?: number; now?: number },
): number {
  let state = 20_260_822;
  const random = (): number => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const below = (limit: number): number => Math.floor(random() * limit);
  const today = Math.floor(now / DAY_MS);

  const weights = Array.from({ length: 364 }, (_, index) => {
    const weekend = [0, 6].includes(new Date((today - 363 + index) * DAY_MS).getUTCDay());
    const off = index < 345 && (random() < (weekend ? 0.55 : 0.05) || (index >= 203 && index < 214));
    return off ? 0 : (0.35 + index / 300) * (0.2 + random() ** 2 * 1.6) * (weekend && index < 362 ? 0.4 : 1);
  });
  const weightSum = weights.reduce((sum, weight) => sum + weight);

  let written = 0;
  let total = 0;
  let share = 0;
  let batch: RecordFields[] = [];
  weights.forEach((weight, index) => {
    const midnight = (today - 363 + index) * DAY_MS;
    share += weight / weightSum;
    const count = Math.round(share * records) - written;
    for (let nth = 0; nth < count; nth++) {
      const [fresh, read, stored] = [200 + below(5000), below(110_000), below(4) ? 0 : below(9000)];
      const usage = {
        totalInputTokens: fresh + read + stored,
        cacheReadInputTokens: read,
        cacheWriteInputTokens: stored,
        outputTokens: 20 + below(1500),
      };
      const roll = random();
      const session = Math.floor(written / RECORDS_PER_SESSION);
      batch.push({
        id: `${state.toString(16).padStart(8, "0")}-0000-4000-8000-${written.toString(16).padStart(12, "0")}`,
        at: midnight + Math.floor((nth / count) * Math.min(DAY_MS, now - midnight)),
        session: String(session).padStart(64, "a"),
        ...MODELS[(session * 37) % MODELS.length],
        phase: roll < 0.91 ? "turn" : roll < 0.97 ? "compaction" : "goal_evaluation",
        usage,
      });
      total += usage.totalInputTokens + usage.outputTokens;
      if (++written % perFile === 0 || written === records) {
        appendToLedger(home, `year-${String(written).padStart(8, "0")}.jsonl`, batch);
        batch = [];
      }
    }
  });
  return total;
}
