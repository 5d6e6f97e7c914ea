import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { sessionId } from "../sessions/schema";

/** How each job last stood, for the servers that come after the one that ran it. */
export const jobs = sqliteTable(
  "jobs",
  {
    id: text().primaryKey(),
    sessionId: sessionId(),
    startedAt: integer("started_at").notNull(),
    savedAt: integer("saved_at").notNull(),
    /** A `JobInfo`. */
    info: text().notNull(),
    /** A `JobOutput`, with the end of what it printed. */
    output: text().notNull(),
  },
  (table) => [index("jobs_by_session").on(table.sessionId, table.startedAt)],
);
