import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { XalError } from "../../../lib/errors";
import { readJson } from "../../read-json";
import { measuresOf, type Scored, titleOf, titlesOf } from "./summary";
import type { Comparison, Difference, Measure, Setup } from "./types";

/** Shares such as 2/3 - 1/3 and 1/3 differ in their last bits. */
const ROUNDING = 1e-9;

const baselineFile = z
  .object({
    version: z.literal(1),
    setup: z.object({
      runs: z.int().min(1).max(1000),
      cases: z.array(z.object({ name: z.string(), digest: z.string() })).min(1),
    }),
    runs: z.array(
      z.object({ case: z.string(), repeat: z.int(), pass: z.boolean(), uncachedInputTokens: z.number().nonnegative() }),
    ),
  })
  .refine(({ setup, runs }) => isDeepStrictEqual(runs.map(titleOf).sort(), titlesOf(setup).sort()), {
    error: "Its runs are not those of its setup",
    when: ({ issues }) => issues.length === 0,
  });

type Baseline = z.infer<typeof baselineFile>;

export const readBaseline = (path: string): Baseline => readJson(path, baselineFile, "an evaluation report");

export function sharedCases(baseline: Baseline, { cases }: Pick<Setup, "cases">): string[] {
  const shared = cases.filter((each) => baseline.setup.cases.some((old) => isDeepStrictEqual(old, each)));
  if (shared.length === 0) throw new XalError("The baseline has none of these cases as they are now.");
  return shared.map(({ name }) => name);
}

function differenceOf(old: Measure, now: Measure): Difference {
  const means = { before: old.mean, after: now.mean };
  if (old.spread === null && now.spread === null) return { verdict: "unknown", ...means };
  const spread = Math.max(old.spread ?? 0, now.spread ?? 0);
  const delta = now.mean - old.mean;
  if (Math.abs(delta) <= spread + ROUNDING) return { verdict: "noise", ...means, spread };
  return { verdict: delta > 0 ? "higher" : "lower", ...means, spread, delta };
}

/** Compares like with like: only the cases that both have, unchanged. */
export function compare(baseline: Baseline, current: { setup: Pick<Setup, "cases">; runs: Scored[] }): Comparison {
  const shared = sharedCases(baseline, current.setup);
  const measure = (runs: Scored[]) => measuresOf(runs.filter((run) => shared.includes(run.case)));
  const [old, now] = [measure(baseline.runs), measure(current.runs)];
  const names = new Set([...baseline.setup.cases, ...current.setup.cases].map(({ name }) => name));
  return {
    passRate: differenceOf(old.passRate, now.passRate),
    uncachedInputTokensPerRun: differenceOf(old.uncachedInputTokensPerRun, now.uncachedInputTokensPerRun),
    leftOut: [...names].filter((name) => !shared.includes(name)).sort(),
  };
}
