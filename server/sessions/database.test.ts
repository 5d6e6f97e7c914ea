import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { CHECKOUT } from "../../testing/sandbox";
import { sandbox } from "../../testing/vitest";
import { openDatabase } from "./database";

const rowsOf = (db, table) => db.prepare(`select * from ${table}`).all();

// Left by a server that was killed. One session has an undone turn; the other was asking a question, with a message queued.
test("a database of version 0.1.0 opens whole", async () => {
  const box = await sandbox({ connected: false, trusted: false });
  const path = box.write(
    join(box.home, "xal.db"),
    gunzipSync(readFileSync(join(CHECKOUT, "testing/released-0.1.0.db.gz"))),
  );
  const before = new Database(path);
  const names = before
    .prepare("select name from sqlite_schema where type = 'table' and name not glob '_[_]*'")
    .pluck()
    .all();
  const tables = Object.fromEntries(names.map((name) => [name, rowsOf(before, name)]));
  before.close();
  expect(tables.undo_changes).toHaveLength(2);
  const after = openDatabase(path, join(import.meta.dirname, "migrations"));
  expect(Object.fromEntries(names.map((name) => [name, rowsOf(after, name)]))).toMatchObject(tables);
  after.close();

  const { api } = await box.server();
  const listed = await api.call("GET /sessions", { query: {} });
  expect(listed.map(({ title }) => title)).toEqual(["Paint it", "Write a greeting"]);
  expect(await Promise.all(listed.map(({ id }) => api.call("GET /sessions/:id", { param: { id } })))).toMatchObject([
    { status: "idle", queue: [{ text: "And varnish it" }] },
    { mode: "normal", model: { connection: "scripted" }, canRedo: true },
  ]);
  expect(await api.call("GET /sessions/search", { query: { q: "wrote" } })).toMatchObject([
    { excerpt: "Wrote the greeting." },
  ]);
  const { stdout } = await box.xal(["sessions", "export", listed[1].id]);
  expect([stdout.includes("Wrote the **greeting**."), stdout.includes("Changed it.")]).toEqual([true, false]);
});
