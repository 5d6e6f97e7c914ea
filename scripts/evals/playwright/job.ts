import { join } from "node:path";
import type { Plan } from "../plan";
import type { RunRecord } from "../report/types";

/** How the command tells Playwright's processes what to do. */
export const JOB_VARIABLE = "XAL_EVAL_JOB";

interface Job {
  scratch: string;
  /** Missing when shards are merged. */
  plan?: Plan;
}

export function currentJob(): Job {
  const job = process.env[JOB_VARIABLE];
  if (!job) throw new Error("Start evaluations with `npm run eval`.");
  return JSON.parse(job);
}

/** What the reporter hands back. */
export interface Collected {
  records: RunRecord[];
  errors: string[];
}

export const collectedIn = (scratch: string): string => join(scratch, "collected.json");
