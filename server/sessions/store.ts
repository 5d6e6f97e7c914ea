import { and, desc, eq, lt, max, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/better-sqlite3";
import type { WorkspaceSummary } from "../../lib/protocol/workspace";
import type { Db } from "./database";
import { isListed, type ListQuery, listSessions } from "./listing";
import { createLogs } from "./log";
import { prepared } from "./prepared";
import { events, openTurns, type SessionRow, sessions, workspaces } from "./schema";
import { inStretches } from "./stretches";

const UNUSED_SESSION_MS = 7 * 86_400_000;
const PROMPT_HISTORY = 200;
/** Now and then the search index tidies up, for a time that grows with how much one statement deleted. */
const DELETED_AT_ONCE = { least: 20, most: 200 };

export type Store = ReturnType<typeof createStore>;

export function createStore(client: Db) {
  const db = drizzle(client);
  const byId = prepared(() =>
    db
      .select()
      .from(sessions)
      .where(eq(sessions.id, sql.placeholder("id"))),
  );

  function insert(row: SessionRow): void {
    db.insert(sessions).values(row).run();
  }

  function update(id: string, changes: Partial<SessionRow>): void {
    db.update(sessions).set(changes).where(eq(sessions.id, id)).run();
  }

  return {
    insert,
    update,
    logOf: createLogs(client),
    get: (id: string): SessionRow | undefined => byId().get({ id }),
    list: (query: ListQuery) => listSessions(db, query),
    search: async (query: string) => (await import("./search")).searchMessages(db, query),

    /** Without a title it is in no list, and the next `removeUnused` finishes the job should a crash come first. */
    async remove(id: string): Promise<void> {
      update(id, { title: "", updatedAt: 0 });
      const mine = eq(events.sessionId, id);
      const last =
        db
          .select({ seq: max(events.seq) })
          .from(events)
          .where(mine)
          .get()?.seq ?? 0;
      await inStretches(
        last,
        ({ before }) =>
          db
            .delete(events)
            .where(and(mine, lt(events.seq, before)))
            .run(),
        DELETED_AT_ONCE,
      );
      db.delete(sessions).where(eq(sessions.id, id)).run();
    },

    childrenOf: (id: string): string[] =>
      db
        .select({ id: sessions.id })
        .from(sessions)
        .where(eq(sessions.parentId, id))
        .all()
        .map((row) => row.id),

    /** Adds `row` with a copy of another session's branch. Events keep their numbers. */
    async fork(row: SessionRow, from: string, head: number): Promise<void> {
      insert({ ...row, title: "" });
      await inStretches(head, ({ after, before }) =>
        db.run(sql`
          insert into events (session_id, seq, parent, on_branch, type, at, client_id, search_text, data)
          select ${row.id}, seq, parent, 1, type, at, client_id, search_text, data from events
          where session_id = ${from} and on_branch and seq > ${after} and seq < ${before} order by seq`),
      );
      update(row.id, { title: row.title });
    },

    /** What the user typed in a workspace, newest first and without repeats. */
    promptsOf(workspaceId: string): string[] {
      const rows = db
        .select({ text: events.searchText })
        .from(sessions)
        .innerJoin(events, and(eq(events.sessionId, sessions.id), eq(events.type, "user_message")))
        .where(and(isListed(), eq(sessions.workspaceId, workspaceId)))
        .orderBy(desc(sessions.updatedAt), desc(events.seq))
        .limit(PROMPT_HISTORY)
        .all();
      return [...new Set(rows.flatMap(({ text }) => text || []))];
    },

    withOpenTurns: (): string[] =>
      db
        .select({ id: openTurns.sessionId })
        .from(openTurns)
        .all()
        .map((row) => row.id),

    /** The browser makes a session for every new chat, and many never get a message. Returns the ids of those removed. */
    removeUnused: (): string[] =>
      db
        .delete(sessions)
        .where(and(eq(sessions.title, ""), lt(sessions.updatedAt, Date.now() - UNUSED_SESSION_MS)))
        .returning({ id: sessions.id })
        .all()
        .map((row) => row.id),

    workspaces: (): WorkspaceSummary[] => db.select().from(workspaces).orderBy(desc(workspaces.openedAt)).all(),

    saveWorkspace(workspace: WorkspaceSummary): void {
      db.insert(workspaces).values(workspace).onConflictDoUpdate({ target: workspaces.id, set: workspace }).run();
    },

    removeWorkspace(id: string): void {
      db.delete(workspaces).where(eq(workspaces.id, id)).run();
    },

    /** A workspace that was taken off the list can still be reached through its sessions. */
    folderOf: (workspaceId: string): string | undefined =>
      (
        db.select({ cwd: workspaces.cwd }).from(workspaces).where(eq(workspaces.id, workspaceId)).get() ??
        db
          .select({ cwd: sessions.cwd })
          .from(sessions)
          .where(and(eq(sessions.kind, "primary"), eq(sessions.workspaceId, workspaceId)))
          .get()
      )?.cwd,
  };
}
