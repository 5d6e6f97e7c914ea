import { and, desc, eq, gte, inArray, lt, ne, sql } from "drizzle-orm";
import type { Orm } from "./database";
import { type SessionRow, sessions } from "./schema";
import { inStretches } from "./stretches";

export const LISTED_BY_DEFAULT = 200;

export type ListQuery = { workspaceId?: string; before?: number; limit: number };

/** Task agents, and sessions without a message, are in no list. */
export const isListed = () => and(eq(sessions.kind, "primary"), ne(sessions.title, ""));

/** Newest first. `before` is the `updatedAt` that the previous page ended on, so a page never ends within a tie. */
export async function listSessions(db: Orm, { workspaceId, before, limit }: ListQuery): Promise<SessionRow[]> {
  const wanted = and(
    isListed(),
    workspaceId ? eq(sessions.workspaceId, workspaceId) : undefined,
    before === undefined ? undefined : lt(sessions.updatedAt, before),
  );
  const newestFirst = desc(sessions.updatedAt);
  const last = db
    .select({ at: sessions.updatedAt })
    .from(sessions)
    .where(wanted)
    .orderBy(newestFirst)
    .limit(1)
    .offset(limit - 1)
    .get();
  // The order is fixed first, so that a session which is updated between two stretches is not missed.
  const rowid = sql<number>`rowid`;
  const ids = db
    .select({ rowid })
    .from(sessions)
    .where(and(wanted, last && gte(sessions.updatedAt, last.at)))
    .orderBy(newestFirst)
    .all()
    .map((row) => row.rowid);

  const rows: SessionRow[] = [];
  await inStretches(ids.length, (range) => {
    const stretch = sql`(select value from json_each(${JSON.stringify(ids.slice(range.after, range.before - 1))}))`;
    rows.push(
      ...db
        .select()
        .from(sessions)
        .where(and(inArray(rowid, stretch), isListed()))
        .all(),
    );
  });
  return rows.sort((a, b) => b.updatedAt - a.updatedAt);
}
