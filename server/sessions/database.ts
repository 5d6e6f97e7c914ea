import { closeSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import Database from "better-sqlite3";
import { sql } from "drizzle-orm";
import { type BetterSQLite3Database, drizzle } from "drizzle-orm/better-sqlite3";
import { migrate } from "drizzle-orm/better-sqlite3/migrator";
import { codeOf, messageOf, XalError } from "../../lib/errors";
import journal from "./migrations/meta/_journal.json" with { type: "json" };

export type Db = Database.Database;
export type Orm = BetterSQLite3Database;

/** SQLite gives its journal files the database's mode, so making that one user-only covers them all. */
export function openPrivately(path: string, options?: Database.Options): Db {
  closeSync(openSync(path, "a", 0o600));
  try {
    return new Database(path, options);
  } catch (cause) {
    if (codeOf(cause) !== "ERR_DLOPEN_FAILED") throw cause;
    const folder = join(createRequire(`${__dirname}/`).resolve("better-sqlite3/package.json"), "../../..");
    const remedy = `Run: npm rebuild better-sqlite3 --prefix '${folder}'`;
    throw new XalError(
      `Xal's SQLite addon does not load in Node ${process.versions.node}, as after a change of Node. ${remedy}`,
      500,
      { cause },
    );
  }
}

/** The migrator reads and hashes every file each time it runs, so an ordinary start goes without it. */
function isUpToDate(db: Orm): boolean {
  if (!db.get(sql`select 1 from sqlite_schema where name = '__drizzle_migrations'`)) return false;
  return !!db.get(sql`select 1 from __drizzle_migrations where created_at >= ${journal.entries.at(-1)?.when}`);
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
    const orm = drizzle(db);
    if (!isUpToDate(orm)) migrate(orm, { migrationsFolder });
  } catch (cause) {
    if (!/^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(cause) ?? "")) throw cause;
    const remedy = "Restore it from a backup, or move it and its -wal and -shm files aside to start with no sessions.";
    throw new XalError(`${path} is damaged (${messageOf(cause)}). ${remedy}`, 500, { cause });
  }
  return db;
}
