import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { codeOf, messageOf, XalError } from "../../lib/errors";
import journal from "./migrations/meta/_journal.json" with { type: "json" };

export type Db = Database.Database;

/** SQLite gives its journal files the database's mode, so making that one user-only covers them all. */
export function openPrivately(path: string, options?: Database.Options): Db {
  closeSync(openSync(path, "a", 0o600));
  return new Database(path, options);
}

/** Does what drizzle's migrator would, without loading drizzle or reading the files that were applied already. */
function migrate(db: Db, folder: string): void {
  db.exec(
    "create table if not exists __drizzle_migrations (id serial primary key, hash text not null, created_at numeric)",
  );
  const applied = db.prepare<[], number>("select max(created_at) from __drizzle_migrations").pluck().get() ?? 0;
  for (const { tag, when } of journal.entries.filter(({ when }) => when > applied)) {
    db.transaction(() => {
      db.exec(readFileSync(join(folder, `${tag}.sql`), "utf8"));
      db.prepare("insert into __drizzle_migrations (hash, created_at) values (?, ?)").run(tag, when);
    })();
  }
}

function configure(db: Db): void {
  // Lets deleted sessions give their space back. It can be chosen only for a new file, and in any other costs a write.
  if (db.pragma("page_count", { simple: true }) === 0) db.exec("pragma auto_vacuum = incremental");
  // With `normal`, a commit survives the death of the process at once, and a power cut from the next checkpoint on.
  db.exec(`pragma journal_size_limit = 16000000; pragma journal_mode = wal; pragma synchronous = normal;
    pragma foreign_keys = on; pragma cache_size = -4000`);
}

export function openDatabase(path: string, migrationsFolder: string): Db {
  const db = openPrivately(path);
  try {
    configure(db);
    migrate(db, migrationsFolder);
  } catch (cause) {
    if (!/^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(cause) ?? "")) throw cause;
    const remedy = "Restore it from a backup, or move it and its -wal and -shm files aside to start with no sessions.";
    throw new XalError(`${path} is damaged (${messageOf(cause)}). ${remedy}`, 500, { cause });
  }
  return db;
}

export type Queries = ReturnType<typeof queriesOf>;

/** Plain SQL, compiled when first used. On the way to the first model request, drizzle would cost more than SQLite. */
export function queriesOf(db: Db) {
  const compiled = new Map<string, Database.Statement>();
  let transaction: ((work: () => unknown) => unknown) | undefined;

  function statement(sql: string): Database.Statement {
    const known = compiled.get(sql) ?? db.prepare(sql);
    compiled.set(sql, known);
    return known;
  }

  return {
    run: (sql: string, ...values: unknown[]): void => void statement(sql).run(...values),
    row: <Row>(sql: string, ...values: unknown[]) => statement(sql).get(...values) as Row | undefined,
    rows: <Row>(sql: string, ...values: unknown[]) => statement(sql).all(...values) as Row[],
    /** Nothing may be written until the loop over these has ended. */
    eachRow: <Row>(sql: string, ...values: unknown[]) => statement(sql).iterate(...values) as Iterable<Row>,
    column: <Value>(sql: string, ...values: unknown[]) =>
      statement(sql)
        .pluck()
        .all(...values) as Value[],
    /** The first column of the first row. */
    value: <Value>(sql: string, ...values: unknown[]) =>
      (statement(sql)
        .pluck()
        .get(...values) ?? undefined) as Value | undefined,

    atomically<Result>(work: () => Result): Result {
      transaction ??= db.transaction((inner: () => unknown) => inner());
      return transaction(work) as Result;
    },
  };
}
