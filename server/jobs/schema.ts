import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { JobInfo, JobOutput } from "../../lib/protocol/jobs";
import { sessionId } from "../sessions/schema";

/** How each job last stood, for the servers that come after the one that ran it. */
export const jobs = sqliteTable(
  "jobs",
  {
    id: text().primaryKey(),
    sessionId: sessionId(),
    startedAt: integer("started_at").notNull(),
    savedAt: integer("saved_at").notNull(),
    info: text({ mode: "json" }).$type<JobInfo>().notNull(),
    /** The end of what it printed. */
    output: text({ mode: "json" }).$type<Omit<JobOutput, "skipped">>().notNull(),
  },
  (table) => [index("jobs_by_session").on(table.sessionId, table.startedAt)],
);
