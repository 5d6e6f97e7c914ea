import { and, desc, eq, gt, inArray, lt, max, ne, type SQL, sql } from "drizzle-orm";
import type { Orm } from "./database";
import { prepared } from "./prepared";
import { events, openTurns, queued } from "./schema";

/** What every turn, and every opening of a session, asks of the database. */
export function logStatements(db: Orm) {
  const slot = sql.placeholder;
  const sessionId = slot("sessionId");
  const mine = (...conditions: SQL[]) => and(eq(events.sessionId, sessionId), ...conditions);
  const onBranch = (...conditions: SQL[]) => mine(eq(events.onBranch, true), ...conditions);
  // Left to itself, SQLite walks every event of a long session to find the few of one type.
  const indexedBy = (index: string): SQL => sql`${events} indexed by ${sql.identifier(index)}`;

  const reading = (index: string, condition: SQL) =>
    db
      .select({ seq: sql<number>`${events.seq}`, at: sql<number>`${events.at}`, data: sql<string>`${events.data}` })
      .from(indexedBy(index))
      .where(onBranch(gt(events.seq, slot("after")), lt(events.seq, slot("before")), condition))
      .orderBy(desc(events.seq))
      .limit(slot("limit"));
  const visible = (): SQL => ne(events.type, "state_changed");

  return {
    insert: prepared(() =>
      db.insert(events).values({
        sessionId,
        seq: slot("seq"),
        parent: slot("parent"),
        onBranch: true,
        type: slot("type"),
        at: slot("at"),
        clientId: slot("clientId"),
        searchText: slot("searchText"),
        data: slot("data"),
      }),
    ),
    newest: prepared(() =>
      db
        .select({ seq: max(events.seq) })
        .from(events)
        .where(mine()),
    ),
    tip: prepared(() =>
      db
        .select({ seq: max(events.seq) })
        .from(events)
        .where(onBranch()),
    ),
    newestOfType: prepared(() =>
      db
        .select({ seq: max(events.seq) })
        .from(indexedBy("events_by_type"))
        .where(onBranch(eq(events.type, slot("type")))),
    ),
    readAll: prepared(() => reading("events_by_seq", sql`true`)),
    readVisible: prepared(() => reading("events_by_seq", visible())),
    readTypes: prepared(() =>
      reading("events_by_type", inArray(events.type, sql`(select value from json_each(${slot("types")}))`)),
    ),
    /** Newest first. SQLite knows a value's length in bytes without reading it. */
    visibleSizes: prepared(() =>
      db
        .select({ bytes: sql<number>`octet_length(${events.data})` })
        .from(events)
        .where(onBranch(visible(), lt(events.seq, slot("before"))))
        .orderBy(desc(events.seq))
        .limit(slot("limit")),
    ),
    /** `all` counts whole events, and `shown` only messages' text and what commands and tools gave. */
    bytes: prepared(() =>
      db
        .select({
          all: sql<number>`total(octet_length(${events.data}))`,
          shown: sql<number>`total(iif(${inArray(events.type, ["tool_finished", "direct_shell"])},
            octet_length(${events.data}), octet_length(${events.searchText})))`,
        })
        .from(events)
        .where(onBranch(visible(), gt(events.seq, slot("after")), lt(events.seq, slot("before")))),
    ),
    withSeq: prepared(() =>
      db
        .select({ seq: events.seq })
        .from(events)
        .where(onBranch(eq(events.seq, slot("seq")))),
    ),
    withClientId: prepared(() =>
      db
        .select({ seq: events.seq })
        .from(events)
        .where(mine(eq(events.clientId, slot("clientId")))),
    ),
    queue: prepared(() => db.select().from(queued).where(eq(queued.sessionId, sessionId))),
    openTurn: prepared(() => db.select().from(openTurns).where(eq(openTurns.sessionId, sessionId))),
    saveOpenTurn: prepared(() =>
      db
        .insert(openTurns)
        .values({ sessionId, text: slot("text"), reasoning: slot("reasoning") })
        .onConflictDoUpdate({
          target: openTurns.sessionId,
          set: { text: sql`excluded.text`, reasoning: sql`excluded.reasoning` },
        }),
    ),
    closeTurn: prepared(() => db.delete(openTurns).where(eq(openTurns.sessionId, sessionId))),
  };
}
