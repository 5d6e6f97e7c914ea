import { deflateRawSync, inflateRawSync } from "node:zlib";
import { and, asc, eq, getTableColumns, gte, isNull, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/better-sqlite3";
import type { Db } from "../sessions/database";
import { events } from "../sessions/schema";
import { type Change, type Command, changes, commands, contents, known, type NewChange, trees } from "./schema";
import { ABSENT, HASH_LENGTH, hashIn, isSaved, type Seen, type Version } from "./version";

/** Past this, the oldest contents go, and undo says so for whatever needed them. */
const MAX_STORE_BYTES = 2_000_000_000;
/** A workspace may stay open for weeks, so growth alone must bring on a collection. */
const COLLECT_AFTER_BYTES = 100_000_000;
const UNUSED_TREE_MS = 30 * 86_400_000;

export type UndoStore = ReturnType<typeof createUndoStore>;

/** zlib sets up its whole window and buffers for each call, which costs more than compressing a small file. */
function compress(bytes: Buffer): Buffer {
  const small = bytes.length < 4096;
  return deflateRawSync(bytes, small ? { level: 1, windowBits: 12, memLevel: 4, chunkSize: 4096 } : { level: 1 });
}

export function createUndoStore(client: Db, maxBytes = MAX_STORE_BYTES) {
  const db = drizzle(client);
  const slot = sql.placeholder;
  const byHash = eq(contents.hash, slot("hash"));
  const findContent = db.select({ id: contents.id }).from(contents).where(byHash).prepare();
  const readContent = db.select({ data: contents.data }).from(contents).where(byHash).prepare();
  const addContent = db
    .insert(contents)
    .values({ hash: slot("hash"), data: slot("data") })
    .prepare();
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
  const transaction = db.$client.transaction((work: () => unknown) => work());

  let addedBytes = 0;

  function dropUnreferenced(): void {
    db.run(sql`delete from undo_trees where used_at < ${Date.now() - UNUSED_TREE_MS}`);
    db.run(sql`delete from undo_known where root not in (select root from undo_trees)`);
    db.run(sql`delete from undo_contents where hash not in (
      select substr(version, 1, ${HASH_LENGTH}) from undo_known
      union all select substr(before, 1, ${HASH_LENGTH}) from undo_changes
      union all select substr(after, 1, ${HASH_LENGTH}) from undo_changes)`);
  }

  /** Oldest by their latest change. The copies of whole trees are bounded one by one, and stay. */
  function dropOldest(): void {
    db.run(sql`delete from undo_contents where id in (
      select id from (
        select id, sum(length(data)) over (order by latest desc, id) as total from undo_contents
        join (select hash, max(id) as latest from (
          select substr(before, 1, ${HASH_LENGTH}) as hash, id from undo_changes
          union all select substr(after, 1, ${HASH_LENGTH}), id from undo_changes) group by hash) using (hash)
        where hash not in (select substr(version, 1, ${HASH_LENGTH}) from undo_known)
      ) where total > ${maxBytes})`);
  }

  return {
    atomically: <Result>(work: () => Result): Result => transaction(work) as Result,

    keep(hash: string, bytes: Buffer): void {
      if (findContent.get({ hash })) return;
      const data = compress(bytes);
      addContent.run({ hash, data });
      addedBytes += data.length;
    },
    hasGrown: (): boolean => addedBytes > COLLECT_AFTER_BYTES,
    canRestore: (version: Version): boolean =>
      version === ABSENT || (isSaved(version) && !!findContent.get({ hash: hashIn(version) })),
    bytesOf(version: Version): Buffer | undefined {
      const data = isSaved(version) ? readContent.get({ hash: hashIn(version) })?.data : undefined;
      return data && inflateRawSync(data);
    },

    addChange: (change: NewChange): number => Number(addChange.run(change).lastInsertRowid),
    dropChange: (id: number): void => void dropChange.run({ id }),
    changesFrom: (id: string, from: number): Change[] =>
      db
        .select()
        .from(changes)
        .where(and(eq(changes.sessionId, id), gte(changes.seq, from)))
        .orderBy(asc(changes.id))
        .all(),

    changesOnBranch: (id: string, from: number): Change[] =>
      db
        .select(getTableColumns(changes))
        .from(changes)
        .innerJoin(events, and(eq(events.sessionId, changes.sessionId), eq(events.seq, changes.seq)))
        .where(and(eq(changes.sessionId, id), gte(changes.seq, from), eq(events.onBranch, true)))
        .orderBy(asc(changes.id))
        .all(),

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

    knownIn: (tree: string) =>
      db
        .select({ path: known.path, stamp: known.stamp, version: known.version })
        .from(known)
        .where(eq(known.root, tree))
        .all(),
    setKnown(tree: string, file: string, { stamp, version }: Seen): void {
      if (version === ABSENT) dropKnown.run({ root: tree, path: file });
      else setKnown.run({ root: tree, path: file, stamp, version });
    },
    useTree(tree: string, id: string): void {
      const usedAt = Date.now();
      db.insert(trees)
        .values({ root: tree, sessionId: id, usedAt })
        .onConflictDoUpdate({ target: [trees.sessionId, trees.root], set: { usedAt } })
        .run();
    },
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

    /** Frees what nothing refers to. No call may be under way: it may hold contents that are not yet referred to. */
    collect(): void {
      addedBytes = 0;
      transaction(() => {
        dropUnreferenced();
        dropOldest();
      });
      db.$client.pragma("incremental_vacuum");
    },
  };
}
