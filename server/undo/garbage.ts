import type { Db } from "../sessions/database";
import type { UndoStore } from "./store";
import { HASH_LENGTH, hashIn } from "./version";

/** Past this, the oldest contents go, and undo says so for whatever needed them. */
const MAX_STORE_BYTES = 2_000_000_000;
const ROWS_PER_STEP = 2000;
const BYTES_PER_STEP = 2_000_000;
const PAGES_PER_STEP = 500;

type Content = { id: number; hash: string; size: number };

/** Oldest by their latest change. The copies of whole trees are bounded one by one, and stay. */
const PAST_THE_LIMIT = `select id, hash, size from (
  select id, hash, length(data) as size, sum(length(data)) over (order by latest desc, id) as total from undo_contents
  join (select hash, max(id) as latest from (
    select substr(before, 1, ${HASH_LENGTH}) as hash, id from undo_changes
    union all select substr(after, 1, ${HASH_LENGTH}), id from undo_changes) group by hash) using (hash)
  where hash not in (select substr(version, 1, ${HASH_LENGTH}) from undo_known)
) where total > ?`;

/** Deletes what nothing refers to, a short step at a time. It can be left off after any step. */
export function* garbageSteps(db: Db, store: UndoStore, maxBytes = MAX_STORE_BYTES): Generator<void, void> {
  const needed = new Set<string>();

  function* eachRow<Row>(table: string, columns: string, visit: (row: Row) => void): Generator<void> {
    const page = db.prepare<[number], Row & { id: number }>(
      `select rowid as id, ${columns} from ${table} where rowid > ? order by rowid limit ${ROWS_PER_STEP}`,
    );
    for (let rows = page.all(0); rows.length > 0; rows = page.all(rows.at(-1)?.id ?? Infinity)) {
      store.atomically(() => rows.forEach(visit));
      yield;
    }
  }

  function* drop(contents: Content[]): Generator<void> {
    const remove = db.prepare("delete from undo_contents where id = ?");
    while (contents.length > 0) {
      store.atomically(() => {
        for (let bytes = 0, next = contents.at(-1); next && bytes < BYTES_PER_STEP; next = contents.at(-1)) {
          if (!needed.has(next.hash)) remove.run(next.id);
          bytes += next.size + BYTES_PER_STEP / ROWS_PER_STEP;
          contents.pop();
        }
      });
      yield;
    }
  }

  // A spool may be drained between two steps.
  store.noteKeptIn(needed);
  try {
    const inUse = store.treesInUse();
    const dropKnown = db.prepare("delete from undo_known where rowid = ?");
    yield* eachRow<{ id: number; root: string; version: string }>("undo_known", "root, version", (row) =>
      inUse.has(row.root) ? needed.add(hashIn(row.version)) : dropKnown.run(row.id),
    );
    yield* eachRow<{ before: string; after: string }>("undo_changes", "before, after", ({ before, after }) =>
      needed.add(hashIn(before)).add(hashIn(after)),
    );
    const unneeded: Content[] = [];
    let bytes = 0;
    yield* eachRow<Content>("undo_contents", "hash, length(data) as size", (content) => {
      if (needed.has(content.hash)) bytes += content.size;
      else unneeded.push(content);
    });
    yield* drop(unneeded);
    needed.clear();
    if (bytes > maxBytes) yield* drop(db.prepare<[number], Content>(PAST_THE_LIMIT).all(maxBytes));
  } finally {
    store.noteKeptIn(undefined);
  }
  for (let free = Number(db.pragma("freelist_count", { simple: true })); free > 0; free -= PAGES_PER_STEP) {
    db.pragma(`incremental_vacuum(${PAGES_PER_STEP})`);
    yield;
  }
}
