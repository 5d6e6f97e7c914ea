import { and, desc, eq, notInArray, or, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/better-sqlite3";
import type { JobInfo, JobOutput } from "../../lib/protocol/jobs";
import type { Db } from "../sessions/database";
import { jobs } from "./schema";

const KEPT_JOBS = 200;
const KEPT_CHARACTERS = 16_384;

export type Archive = ReturnType<typeof createArchive>;

/** A job that is running and yet is found only here ended with its server, some time after it was last saved. */
function asEnded({ info, savedAt }: { info: JobInfo; savedAt: number }): JobInfo {
  if (info.state !== "running") return info;
  return { ...info, state: "stopped", detail: "The server ended unexpectedly", waiting: undefined, endedAt: savedAt };
}

function outputAfter(after: number, { text, cursor }: Omit<JobOutput, "skipped">): JobOutput {
  const start = after - (cursor - text.length);
  return { text: text.slice(Math.max(0, start)), cursor, skipped: start < 0 };
}

/** Each session's latest jobs, in the database. */
export function createArchive(client: Db) {
  const db = drizzle(client);
  return {
    /** Makes room for a new job. An agent that is set to work again keeps one row. */
    makeRoom({ sessionId, agentSessionId = "" }: JobInfo): void {
      const mine = eq(jobs.sessionId, sessionId);
      const latest = db
        .select({ id: jobs.id })
        .from(jobs)
        .where(mine)
        .orderBy(desc(jobs.startedAt))
        .limit(KEPT_JOBS - 1);
      const sameAgent = sql`${jobs.info} ->> 'agentSessionId' = ${agentSessionId}`;
      db.delete(jobs)
        .where(and(mine, or(sameAgent, notInArray(jobs.id, latest))))
        .run();
    },

    save(info: JobInfo, { text, cursor }: JobOutput): void {
      const { id, sessionId, startedAt } = info;
      const set = { info, savedAt: Date.now(), output: { text: text.slice(-KEPT_CHARACTERS), cursor } };
      db.insert(jobs)
        .values({ id, sessionId, startedAt, ...set })
        .onConflictDoUpdate({ target: jobs.id, set })
        .run();
    },

    list: (sessionId?: string): JobInfo[] =>
      db
        .select({ info: jobs.info, savedAt: jobs.savedAt })
        .from(jobs)
        .where(sessionId === undefined ? undefined : eq(jobs.sessionId, sessionId))
        .orderBy(desc(jobs.startedAt))
        .limit(KEPT_JOBS)
        .all()
        .map(asEnded),

    find(id: string): { info: JobInfo; output(after: number): JobOutput } | undefined {
      const row = db.select().from(jobs).where(eq(jobs.id, id)).get();
      return row && { info: asEnded(row), output: (after) => outputAfter(after, row.output) };
    },
  };
}
