import { setImmediate as nextTurn } from "node:timers/promises";
import { and, eq, exists, gt, gte, inArray, isNull, lt, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/better-sqlite3";
import type { Db } from "../sessions/database";
import { events } from "../sessions/schema";
import { createContents } from "./contents";
import { garbageSteps } from "./garbage";
import { type Change, type Command, changes, commands, known, type NewChange, trees } from "./schema";
import type { Seen } from "./version";

const UNUSED_TREE_MS = 30 * 86_400_000;
const ROWS_PER_PAGE = 1000;

export type UndoStore = ReturnType<typeof createUndoStore>;

export function createUndoStore(client: Db) {
  const db = drizzle(client);
  const { noteKeptIn, ...contents } = createContents(db);
  const transaction = db.$client.transaction((work: () => void) => work());
  const slot = sql.placeholder;
  const [sessionId, seq, at, root, path] = [slot("sessionId"), slot("seq"), slot("at"), slot("root"), slot("path")];
  const addChange = db
    .insert(changes)
    .values({
      sessionId,
      seq,
      at,
      path,
      before: slot("before"),
      after: slot("after"),
      during: slot("during"),
      doubt: slot("doubt"),
    })
    .prepare();
  const dropChange = db
    .delete(changes)
    .where(eq(changes.id, slot("id")))
    .prepare();
  const setKnown = db
    .insert(known)
    .values({ root, path, stamp: slot("stamp"), version: slot("version") })
    .onConflictDoUpdate({
      target: [known.root, known.path],
      set: { stamp: sql`excluded.stamp`, version: sql`excluded.version` },
    })
    .prepare();
  const dropKnown = db
    .delete(known)
    .where(and(eq(known.root, root), eq(known.path, path)))
    .prepare();

  /** In the order in which they were made. With `file`, only its changes. */
  async function changesOf(
    id: string,
    { from, file, onBranch }: { from: number; file?: string; onBranch?: boolean },
  ): Promise<Change[]> {
    // The ids come from an index, and the rows a page at a time.
    const ids = db
      .select({ id: changes.id })
      .from(changes)
      .where(and(eq(changes.sessionId, id), gte(changes.seq, from)))
      .orderBy(changes.id)
      .all();
    const event = and(eq(events.sessionId, changes.sessionId), eq(events.seq, changes.seq), eq(events.onBranch, true));
    const page = db
      .select()
      .from(changes)
      .where(
        and(
          inArray(changes.id, sql`(select value ->> 'id' from json_each(${slot("ids")}))`),
          file === undefined ? undefined : eq(changes.path, file),
          onBranch ? exists(db.select({ seq: events.seq }).from(events).where(event)) : undefined,
        ),
      )
      .orderBy(changes.id)
      .prepare();
    const found: Change[] = [];
    for (let first = 0; first < ids.length; first += ROWS_PER_PAGE) {
      if (first > 0) await nextTurn();
      found.push(...page.all({ ids: JSON.stringify(ids.slice(first, first + ROWS_PER_PAGE)) }));
    }
    return found;
  }

  return {
    ...contents,
    isOpen: (): boolean => db.$client.open,
    atomically: (work: () => void): void => transaction(work),
    garbageSteps: (treesInUse: Set<string>, maxBytes?: number) =>
      garbageSteps(db, { treesInUse, noteKeptIn, maxBytes }),

    addChange: (change: NewChange): number => Number(addChange.run(change).lastInsertRowid),
    dropChange: (id: number): void => void dropChange.run({ id }),
    changesOf,

    addCommand: (command: Omit<Command, "id">): number =>
      Number(db.insert(commands).values(command).run().lastInsertRowid),
    dropCommand: (id: number): void => void db.delete(commands).where(eq(commands.id, id)).run(),
    markGap: (id: number, gap: string): void => void db.update(commands).set({ gap }).where(eq(commands.id, id)).run(),
    commandsOf: (id: string): Command[] => db.select().from(commands).where(eq(commands.sessionId, id)).all(),
    openCommandsIn: (tree: string): Command[] =>
      db
        .select()
        .from(commands)
        .where(and(eq(commands.root, tree), isNull(commands.gap)))
        .all(),

    /** A page at a time. */
    *knownIn(tree: string) {
      const page = db
        .select({ path: known.path, stamp: known.stamp, version: known.version })
        .from(known)
        .where(and(eq(known.root, tree), gt(known.path, path)))
        .orderBy(known.path)
        .limit(ROWS_PER_PAGE)
        .prepare();
      for (let rows = page.all({ path: "" }); rows.length > 0; rows = page.all({ path: rows.at(-1)?.path })) yield rows;
    },
    setKnown: (tree: string, file: string, { stamp, version }: Pick<Seen, "stamp" | "version">): void =>
      void setKnown.run({ root: tree, path: file, stamp, version }),
    dropKnown: (tree: string, file: string): void => void dropKnown.run({ root: tree, path: file }),

    useTree(tree: string, id: string): void {
      const usedAt = Date.now();
      db.insert(trees)
        .values({ root: tree, sessionId: id, usedAt })
        .onConflictDoUpdate({ target: [trees.sessionId, trees.root], set: { usedAt } })
        .run();
    },
    dropTree: (tree: string): void => void db.delete(trees).where(eq(trees.root, tree)).run(),
    dropIdleTrees: (): void =>
      void db
        .delete(trees)
        .where(lt(trees.usedAt, Date.now() - UNUSED_TREE_MS))
        .run(),
    treesInUse: (): Set<string> =>
      new Set(
        db
          .selectDistinct({ root: trees.root })
          .from(trees)
          .all()
          .map((row) => row.root),
      ),

    copy(from: string, to: string): void {
      db.run(sql`insert into undo_changes (session_id, seq, at, path, before, after, during, doubt)
        select ${to}, seq, at, path, before, after, during, doubt from undo_changes where session_id = ${from} order by id`);
      db.run(sql`insert into undo_commands (session_id, seq, at, root, command, gap)
        select ${to}, seq, at, root, command, gap from undo_commands where session_id = ${from} and gap is not null`);
    },
  };
}
