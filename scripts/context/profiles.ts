import * as z from "zod";
import type { Usage } from "../../lib/protocol/events";
import { type ByKind, ITEM_KINDS, sumOf } from "../../server/context/estimate";
import type { ProfileRecord } from "../../server/profiler/records";
import { addTotals, NO_TOTALS, requestOf, type Totals } from "./fixture";
import { jsonLinesFilesIn, readJsonLines } from "./json-lines";

/** A reply or a compaction: what a profile and a session's log both tell of. */
export interface ProfiledStep {
  key: string;
  /** The session's instructions and tools. Missing for a compaction. */
  fixedTokens?: number;
  sent: Totals;
  /** For a compaction by summary: the requests that wrote it. */
  summary?: { instructionTokens: number; transcriptTokens: number };
}

/** What one launch did in one session. */
export interface Run {
  where: string;
  kind: "primary" | "subagent";
  steps: ProfiledStep[];
}

type Shape = Extract<ProfileRecord, { type: "provider_request_shape" }>;

export const replyKey = (counts: ByKind, usage?: Usage): string =>
  [...ITEM_KINDS.map((kind) => counts[kind]), usage?.totalInputTokens, usage?.outputTokens].join();

export const compactionKey = (trigger: string, tokensAfter?: number): string => `${trigger} ${tokensAfter}`;

const fixedTokensOf = (shape: Shape): number => shape.estimatedRequestTokens - sumOf(shape.estimatedTokens);

function runsIn(path: string): Run[] {
  const envelope = z.looseObject({ atMs: z.number(), type: z.string() });
  const runs = new Map<string, Run & { summaryRequests: Shape[] }>();
  const shapes = new Map<string, Shape>();
  for (const record of readJsonLines(path, envelope, "a profile's record") as ProfileRecord[]) {
    if (!("session" in record)) continue;
    const { session, kind } = record;
    const run = runs.get(session) ?? { where: `${session} of ${path}`, kind, steps: [], summaryRequests: [] };
    runs.set(session, run);

    if (record.type === "provider_request_shape") shapes.set(record.request, record);
    if (record.type === "provider_request_finished" && record.outcome === "completed") {
      const shape = shapes.get(record.request);
      if (!shape) throw new Error(`${path} has no shape for ${record.request}.`);
      if (record.phase === "compaction") run.summaryRequests.push(shape);
      if (record.phase !== "turn") continue;
      const key = replyKey(shape.itemCounts, record.usage);
      run.steps.push({ key, fixedTokens: fixedTokensOf(shape), sent: requestOf(shape.estimatedRequestTokens) });
    }
    if (record.type === "compaction_shape") {
      const requests = run.summaryRequests.splice(0);
      if (record.outcome !== "completed") continue;
      const sent = requests.map((shape) => requestOf(shape.estimatedRequestTokens)).reduce(addTotals, NO_TOTALS);
      const instructionTokens = requests.reduce((sum, shape) => sum + fixedTokensOf(shape), 0);
      const { trigger, strategy, estimatedTokensAfter } = record;
      const summary = { instructionTokens, transcriptTokens: sent.inputTokens - instructionTokens };
      run.steps.push({
        key: compactionKey(trigger, estimatedTokensAfter),
        sent: { ...sent, compactions: 1 },
        summary: strategy === "jev" ? undefined : summary,
      });
    }
  }
  return [...runs.values()].filter(({ steps }) => steps.length > 0);
}

/** Oldest first, since a profile is named after the time of its launch. */
export const readRuns = (folder: string): Run[] => jsonLinesFilesIn(folder).flatMap(runsIn);
