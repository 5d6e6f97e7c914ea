import { budgetsOf, limitOf, retainRequests } from "../../server/context/policy";
import {
  addTotals,
  type Fixture,
  NO_TOTALS,
  requestOf,
  type Totals,
  type Workload,
  type WorkloadEvent,
} from "./fixture";

const LEGACY_TRIGGER_SHARE = 0.85;
const LEGACY_TAIL_SHARE = 0.25;

interface Policy {
  limit: number;
  replace(history: WorkloadEvent[], summary: WorkloadEvent, fixedTokens: number): WorkloadEvent[];
}

const tokensOf = ([, tokens]: WorkloadEvent): number => tokens;

export const POLICIES = {
  /** The product's own limits and budgets. */
  current(contextWindow: number): Policy {
    const limit = limitOf({ contextWindow })?.tokens ?? Infinity;
    return {
      limit,
      replace(history, summary, fixedTokens) {
        const budgets = budgetsOf(limit, fixedTokens);
        const room = Math.min(budgets.retained, budgets.replacement - fixedTokens - tokensOf(summary));
        const requests = history.filter(([kind]) => kind === "user");
        return [...retainRequests(requests, room, tokensOf), summary];
      },
    };
  },

  /** The baseline: the summary, then the newest items of any kind. */
  legacy: (contextWindow: number): Policy => ({
    limit: Math.floor(contextWindow * LEGACY_TRIGGER_SHARE),
    replace(history, summary) {
      const tail = retainRequests(history, contextWindow * LEGACY_TAIL_SHARE, tokensOf);
      // A result cannot be sent without its call.
      while (tail[0]?.[0] === "toolResult") tail.shift();
      return [summary, ...tail];
    },
  }),
};

export type PolicyName = keyof typeof POLICIES;

type Setting = Pick<Fixture, "contextWindow" | "summary">;

/** What the workload would have sent under a policy, had the model acted just as it did. */
export function replay(
  { name, events }: Workload,
  { contextWindow, summary }: Setting,
  policyName: PolicyName,
): Totals {
  const policy = POLICIES[policyName](contextWindow);
  let totals = NO_TOTALS;
  let history: WorkloadEvent[] = [];
  let size = 0;

  function compact(fixedTokens: number): void {
    if (!summary)
      throw new Error(`${name} needs a compaction, but no recorded session had one to take a summary's size from.`);
    const request = requestOf(summary.instructionTokens + Math.round(size * summary.historyShare));
    totals = addTotals(totals, { ...request, compactions: 1 });
    history = policy.replace(history, ["notice", summary.tokens], fixedTokens);
    size = history.reduce((sum, item) => sum + tokensOf(item), 0);
  }

  for (const event of events) {
    const [kind, tokens] = event;
    if (kind === "compact") compact(tokens);
    else if (kind === "clear") [history, size] = [[], 0];
    else if (kind === "request") {
      if (tokens + size >= policy.limit) compact(tokens);
      totals = addTotals(totals, requestOf(tokens + size));
    } else {
      history.push(event);
      size += tokens;
    }
  }
  return totals;
}

export function replayAll(fixture: Setting & Pick<Fixture, "workloads">, policy: PolicyName): Totals {
  return fixture.workloads.map((workload) => replay(workload, fixture, policy)).reduce(addTotals, NO_TOTALS);
}
