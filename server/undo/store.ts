import { setImmediate as nextTurn } from "node:timers/promises";
import type { Db } from "../sessions/database";
import { createContents } from "./contents";
import type { Change, Command, NewChange } from "./schema";
import type { Seen } from "./version";

const UNUSED_TREE_MS = 30 * 86_400_000;
const ROWS_PER_PAGE = 2000;

type Known = { path: string } & Pick<Seen, "stamp" | "version">;

export type UndoStore = ReturnType<typeof createUndoStore>;

export function createUndoStore(db: Db) {
  const transaction = db.transaction((work: () => void) => work());
  const addChange =
    db.prepare<NewChange>(`insert into undo_changes (session_id, seq, at, path, before, after, during, doubt)
    values (@sessionId, @seq, @at, @path, @before, @after, @during, @doubt)`);
  const dropChange = db.prepare("delete from undo_changes where id = ?");
  const setKnown = db.prepare(`insert into undo_known (root, path, stamp, version) values (?, ?, ?, ?)
    on conflict (root, path) do update set stamp = excluded.stamp, version = excluded.version`);
  const dropKnown = db.prepare("delete from undo_known where root = ? and path = ?");
  const run = (sql: string, ...values: unknown[]): void => void db.prepare(sql).run(...values);
  const commandsWhere = (condition: string, value: string): Command[] =>
    db
      .prepare<[string], Command>(
        `select id, session_id as sessionId, seq, at, root, command, gap from undo_commands where ${condition}`,
      )
      .all(value);

  /** In the order in which they were made. With `path`, only that file's. */
  async function changesOf(
    sessionId: string,
    { from, path, onBranch = false }: { from: number; path?: string; onBranch?: boolean },
  ): Promise<Change[]> {
    // The ids come from an index, and the rows a page at a time.
    const ids = db
      .prepare("select id from undo_changes where session_id = ? and seq >= ? order by id")
      .pluck()
      .all(sessionId, from);
    const page = db.prepare<object, Change>(`
      select id, session_id as sessionId, seq, at, path, before, after, during, doubt from undo_changes as change
      where id in (select value from json_each(@ids)) and path = coalesce(@path, path)
      ${onBranch ? "and exists (select 1 from events where session_id = change.session_id and seq = change.seq and on_branch)" : ""}
      order by id`);
    const found: Change[] = [];
    for (let at = 0; at < ids.length; at += ROWS_PER_PAGE) {
      if (at > 0) await nextTurn();
      found.push(...page.all({ ids: JSON.stringify(ids.slice(at, at + ROWS_PER_PAGE)), path: path ?? null }));
    }
    return found;
  }

  return {
    ...createContents(db),
    atomically: (work: () => void): void => transaction(work),

    addChange: (change: NewChange): number => Number(addChange.run(change).lastInsertRowid),
    dropChange: (id: number): void => void dropChange.run(id),
    changesOf,

    addCommand: (command: Omit<Command, "id">): number =>
      Number(
        db
          .prepare(`insert into undo_commands (session_id, seq, at, root, command, gap)
            values (@sessionId, @seq, @at, @root, @command, @gap)`)
          .run(command).lastInsertRowid,
      ),
    dropCommand: (id: number): void => run("delete from undo_commands where id = ?", id),
    markGap: (id: number, gap: string): void => run("update undo_commands set gap = ? where id = ?", gap, id),
    commandsOf: (sessionId: string): Command[] => commandsWhere("session_id = ?", sessionId),
    openCommandsIn: (root: string): Command[] => commandsWhere("root = ? and gap is null", root),

    /** A page at a time. */
    *knownIn(root: string): Generator<Known[]> {
      const page = db.prepare<[string, string], Known>(
        `select path, stamp, version from undo_known where root = ? and path > ? order by path limit ${ROWS_PER_PAGE}`,
      );
      for (let rows = page.all(root, ""); rows.length > 0; rows = page.all(root, rows.at(-1)?.path ?? "")) yield rows;
    },
    setKnown: (root: string, path: string, { stamp, version }: Omit<Known, "path">): void =>
      void setKnown.run(root, path, stamp, version),
    dropKnown: (root: string, path: string): void => void dropKnown.run(root, path),

    useTree: (root: string, sessionId: string): void =>
      run(
        "insert or replace into undo_trees (root, session_id, used_at) values (?, ?, ?)",
        root,
        sessionId,
        Date.now(),
      ),
    dropIdleTrees: (): void => run("delete from undo_trees where used_at < ?", Date.now() - UNUSED_TREE_MS),
    treesInUse: (): Set<string> =>
      new Set(db.prepare<[], string>("select distinct root from undo_trees").pluck().all()),

    copy(from: string, to: string): void {
      run(
        `insert into undo_changes (session_id, seq, at, path, before, after, during, doubt)
        select ?, seq, at, path, before, after, during, doubt from undo_changes where session_id = ? order by id`,
        to,
        from,
      );
      run(
        `insert into undo_commands (session_id, seq, at, root, command, gap)
        select ?, seq, at, root, command, gap from undo_commands where session_id = ? and gap is not null`,
        to,
        from,
      );
    },
  };
}
