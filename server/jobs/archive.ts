import type { JobInfo, JobOutput } from "../../lib/protocol/jobs";
import { type Db, queriesOf } from "../sessions/database";

const KEPT_JOBS = 200;
const KEPT_CHARACTERS = 16_384;

type Row = { info: string; savedAt: number };

export type Archive = ReturnType<typeof createArchive>;

/** A job that is running and yet is found only here ended with its server, some time after it was last saved. */
function asEnded({ info, savedAt }: Row): JobInfo {
  const job: JobInfo = JSON.parse(info);
  if (job.state !== "running") return job;
  return { ...job, state: "stopped", detail: "The server ended unexpectedly", waiting: undefined, endedAt: savedAt };
}

/** Each session's latest jobs, in the database. */
export function createArchive(db: Db) {
  const sql = queriesOf(db);
  return {
    /** Makes room for a new job. An agent that is set to work again keeps one row. */
    makeRoom: ({ sessionId, agentSessionId = "" }: JobInfo): void =>
      sql.run(
        `delete from jobs where session_id = @sessionId and (info ->> 'agentSessionId' = @agentSessionId or id in (
          select id from jobs where session_id = @sessionId order by started_at desc limit -1 offset ${KEPT_JOBS - 1}))`,
        { sessionId, agentSessionId },
      ),

    save(info: JobInfo, { text, cursor }: JobOutput): void {
      const output = JSON.stringify({ text: text.slice(-KEPT_CHARACTERS), cursor });
      sql.run(
        "replace into jobs (id, session_id, started_at, saved_at, info, output) values (?, ?, ?, ?, ?, ?)",
        ...[info.id, info.sessionId, info.startedAt, Date.now(), JSON.stringify(info), output],
      );
    },

    list: (sessionId?: string): JobInfo[] =>
      sql
        .rows<Row>(
          `select info, saved_at as savedAt from jobs ${sessionId === undefined ? "" : "where session_id = @sessionId"}
          order by started_at desc limit ${KEPT_JOBS}`,
          { sessionId },
        )
        .map(asEnded),

    find(id: string): { info: JobInfo; output(after: number): JobOutput } | undefined {
      const row = sql.row<Row & { output: string }>(
        "select info, saved_at as savedAt, output from jobs where id = ?",
        id,
      );
      if (!row) return undefined;
      function output(after: number, { text, cursor }: JobOutput): JobOutput {
        const start = after - (cursor - text.length);
        return { text: text.slice(Math.max(0, start)), cursor, skipped: start < 0 };
      }
      return { info: asEnded(row), output: (after) => output(after, JSON.parse(row.output)) };
    },
  };
}
