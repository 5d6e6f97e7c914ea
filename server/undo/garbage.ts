import { gt, inArray, type SQL, sql } from "drizzle-orm";
import type { drizzle } from "drizzle-orm/better-sqlite3";
import { changes, contents, known } from "./schema";
import { HASH_LENGTH, hashIn } from "./version";

/** Past this, the oldest contents go, and undo says so for whatever needed them. */
const MAX_STORE_BYTES = 2_000_000_000;
const ROWS_PER_STEP = 1000;
const BYTES_PER_STEP = 2_000_000;
const PAGES_PER_STEP = 500;

type Content = { id: number; hash: string; size: number };

/** Oldest by their latest change. The copies of whole trees are bounded one by one, and stay. */
const contentsPast = (maxBytes: number) => sql`select id, hash, size from (
  select id, hash, length(data) as size, sum(length(data)) over (order by latest desc, id) as total from undo_contents
  join (select hash, max(id) as latest from (
    select substr(before, 1, ${HASH_LENGTH}) as hash, id from undo_changes
    union all select substr(after, 1, ${HASH_LENGTH}), id from undo_changes) group by hash) using (hash)
  where hash not in (select substr(version, 1, ${HASH_LENGTH}) from undo_known)
) where total > ${maxBytes}`;

const id = sql<number>`rowid`;

/** What a select of `id` and more allows. */
type Pageable<Row> = { where(condition: SQL): { orderBy(by: SQL): { limit(count: number): { all(): Row[] } } } };

function* inPages<Row extends { id: number }>(select: () => Pageable<Row>, visit: (rows: Row[]) => void) {
  const after = (last: number): Row[] => select().where(gt(id, last)).orderBy(id).limit(ROWS_PER_STEP).all();
  for (let rows = after(0); rows.length > 0; rows = after(rows.at(-1)?.id ?? Infinity)) {
    visit(rows);
    yield;
  }
}

/** Deletes what nothing refers to, a short step at a time. It can be left off after any step. */
export function* garbageSteps(
  db: ReturnType<typeof drizzle>,
  options: { treesInUse: Set<string>; noteKeptIn(hashes: Set<string> | undefined): void; maxBytes?: number },
): Generator<void, void> {
  const { treesInUse, noteKeptIn, maxBytes = MAX_STORE_BYTES } = options;
  const needed = new Set<string>();

  function* drop(unneeded: Content[]): Generator<void> {
    while (unneeded.length > 0) {
      let bytes = 0;
      const last = unneeded.findIndex(({ size }, index) => {
        bytes += size;
        return bytes > BYTES_PER_STEP || index === ROWS_PER_STEP;
      });
      const step = unneeded.splice(0, last + 1 || unneeded.length).filter(({ hash }) => !needed.has(hash));
      db.delete(contents)
        .where(
          inArray(
            id,
            step.map((row) => row.id),
          ),
        )
        .run();
      yield;
    }
  }

  // A spool may be drained between two steps.
  noteKeptIn(needed);
  try {
    yield* inPages(
      () => db.select({ id, root: known.root, version: known.version }).from(known),
      (rows) => {
        const stale: number[] = [];
        for (const row of rows) {
          if (treesInUse.has(row.root)) needed.add(hashIn(row.version));
          else stale.push(row.id);
        }
        db.delete(known).where(inArray(id, stale)).run();
      },
    );
    yield* inPages(
      () => db.select({ id, before: changes.before, after: changes.after }).from(changes),
      (rows) => {
        for (const { before, after } of rows) needed.add(hashIn(before)).add(hashIn(after));
      },
    );
    const unneeded: Content[] = [];
    let bytes = 0;
    const size = sql<number>`length(${contents.data})`;
    yield* inPages(
      () => db.select({ id, hash: contents.hash, size }).from(contents),
      (rows) => {
        for (const row of rows) {
          if (needed.has(row.hash)) bytes += row.size;
          else unneeded.push(row);
        }
      },
    );
    yield* drop(unneeded);
    needed.clear();
    if (bytes > maxBytes) yield* drop(db.all<Content>(contentsPast(maxBytes)));
  } finally {
    noteKeptIn(undefined);
  }
  for (let free = Number(db.$client.pragma("freelist_count", { simple: true })); free > 0; free -= PAGES_PER_STEP) {
    db.$client.pragma(`incremental_vacuum(${PAGES_PER_STEP})`);
    yield;
  }
}
