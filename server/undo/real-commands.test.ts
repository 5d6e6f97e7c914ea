import { mkdirSync, readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { until } from "../../testing/chat";
import { call } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";
import { openDatabase } from "../sessions/database";
import { createUndoStore } from "./store";

const bash = (command) => call("bash", { command });
/** Nothing can be told about this command from its text. */
const hidden = (line) => bash(`echo ${Buffer.from(line).toString("base64")} | base64 -d | sh`);
const yolo = ["--mode", "yolo"];
const undo = (box, word = "") => box.run(`/undo ${word}`, ["--continue"]);

async function turn(box, ...calls) {
  box.model.script(...calls, "Done.");
  return box.run("Work", yolo);
}

function column(box, sql) {
  const db = new Database(join(box.home, "xal.db"));
  try {
    return db.prepare(sql).pluck().all();
  } finally {
    db.close();
  }
}

/** 513 MB that take no room on the disk. */
function addMedia(box) {
  for (let index = 0; index < 27; index++) truncateSync(box.write(`assets/${index}.bin`, ""), 19_000_000);
}

test("uncommitted work that Git commands wipe comes back, with a word about Git's own state", async () => {
  const box = await sandbox({ files: { "a.txt": "committed" }, git: true });
  box.write("a.txt", "mine");
  box.write("notes/new.txt", "untracked");
  for (const line of ["git reset --hard && git clean -fd", "git -c user.name=T -c user.email=t@t stash -u"]) {
    await turn(box, bash(line));
    expect([box.read("a.txt"), box.exists("notes")]).toEqual(["committed", false]);
    expect((await undo(box)).stdout).toContain("git status");
    expect([box.read("a.txt"), box.read("notes/new.txt")]).toEqual(["mine", "untracked"]);
  }
});

test("a file is covered if Git tracks it, though a rule matches it or would in another case", async () => {
  const files = { ".gitignore": "build\nvendor/\n", "vendor/kept.js": "old", "vendor/junk.js": "old" };
  const box = await sandbox({ files, git: true });
  box.git("config", "core.ignorecase", "false");
  box.git("add", "--force", "vendor/kept.js");
  box.write("BUILD", "old");
  await turn(box, hidden("for f in BUILD vendor/*; do printf new > $f; done"));
  await undo(box);
  expect(["BUILD", "vendor/kept.js", "vendor/junk.js"].map(box.read)).toEqual(["old", "old", "new"]);
});

test("installed packages are not copied, even where nothing ignores them", async () => {
  const box = await sandbox({ files: { "package.json": "{}" }, git: true });
  await turn(box, hidden("mkdir -p node_modules/x; echo x > node_modules/x/index.js; echo 1 > package.json"));
  expect(column(box, "select path from undo_known")).toEqual([join(box.cwd, "package.json")]);
});

test("in a home folder, keys are not copied and other programs' state is not taken back", async () => {
  const box = await sandbox();
  const run = (prompt, flags) => box.run(prompt, flags, { cwd: box.userHome });
  for (const file of [".ssh/id_ed25519", ".config/browser/state", ".zsh_history", "notes.txt"])
    box.write(join(box.userHome, file), "old");
  box.model.script(hidden("printf new | tee notes.txt .config/browser/state"), "Done.");
  await run("Work", yolo);
  await run("/undo", ["--continue"]);
  expect(["../home/notes.txt", "../home/.config/browser/state"].map(box.read)).toEqual(["old", "new"]);
  expect(column(box, "select path from undo_known")).toEqual([join(box.userHome, "notes.txt")]);
});

test.each([
  "npm test 2>&1 | tail",
  `node -e "const fs = require('fs'); fs.writeFileSync('started.log', ''); while (!fs.existsSync('go.log'));"`,
])("what the user saves during `%s` is not taken back", async (command) => {
  const scripts = { test: "touch started.log; until [ -e go.log ]; do sleep 0.02; done" };
  const box = await sandbox({ files: { "package.json": { scripts }, "a.txt": "old", "src/b.txt": "old" } });
  const running = turn(box, bash(`mkdir -p src && echo new > a.txt && ${command}`));
  await until(() => box.exists("started.log"));
  box.write("src/b.txt", "mine");
  box.write("new.txt", "mine");
  box.write("go.log", "");
  await running;
  expect((await undo(box)).stderr).toMatch(/new\.txt changed .*\n.*src\/b\.txt changed /);
  await undo(box, "keep");
  expect(["a.txt", "src/b.txt", "new.txt"].map(box.read)).toEqual(["old", "mine", "mine"]);
  expect(box.exists("started.log")).toBe(false);
});

test("large files cannot crowd source out of the project's copy, and the limit is stated", async () => {
  const box = await sandbox({ files: { "src/a.txt": "x".repeat(7_000), "src/b.txt": "old" } });
  addMedia(box);
  truncateSync(box.write("assets/rest.bin", ""), 5_999_000);
  const { events } = await turn(box, hidden("rm -r src"));
  expect(events.find(({ type }) => type === "error").message).toContain("limit");
  expect((await undo(box)).code).toBe(0);
  expect(box.read("src/a.txt")).toHaveLength(7_000);
});

test("making a folder that exists saves none of it", async () => {
  const box = await sandbox({ files: { "data/rows.csv": "1" } });
  await turn(box, bash("mkdir -p data && touch data"));
  expect(column(box, "select hash from undo_contents")).toEqual([]);
});

test("deleting thousands of named files needs no copy of the project", async () => {
  const box = await sandbox({ files: { "other.txt": "x" } });
  for (let index = 0; index < 2100; index++) box.write(`docs/${index}.md`, "page");
  await turn(box, bash("rm -r docs"));
  expect(column(box, "select path from undo_known")).toEqual([]);
  await undo(box);
  expect(readdirSync(join(box.cwd, "docs"))).toHaveLength(2100);
});

test("an interruption does not wait for the first copy, and what is saved during that copy is the user's", async () => {
  const box = await sandbox({ files: { "a.txt": "old" } });
  addMedia(box);
  const copied = () => column(box, "select path from undo_known");
  const chat = await box.chat({ mode: "yolo" });
  box.model.script(hidden("touch ran"));
  await chat.send("Work");
  await until(() => copied().length > 0);
  await chat.interrupt();
  expect(copied().length).toBeLessThan(28);
  expect(box.exists("ran")).toBe(false);

  const before = copied().length;
  box.model.script(hidden("touch ran"), "Done.");
  await chat.send("Again");
  await until(() => copied().length > before);
  box.write("a.txt", "mine");
  await chat.outcome();
  await chat.outcome();
  await undo(box);
  expect([box.read("a.txt"), box.exists("ran")]).toEqual(["mine", false]);
});

test("an interrupted !command is undone by itself", async () => {
  const box = await sandbox({ files: { "a.txt": "old" } });
  const chat = await box.chat();
  await chat.send("!sh -c \"$(echo 'printf new > a.txt; sleep 60')\"");
  await until(() => box.read("a.txt") === "new");
  await chat.interrupt();
  expect((await undo(box)).code).toBe(0);
  expect(box.read("a.txt")).toBe("old");
});

test("a moved file that cannot go back to its name is rescued", async () => {
  const box = await sandbox({ files: { "a.txt": "original" } });
  await turn(box, bash("mv a.txt b.txt"));
  box.write("a.txt", "another");
  await undo(box, "keep");
  const [rescued] = readdirSync(join(box.home, "rescue"));
  expect(box.read(join(box.home, "rescue", rescued, "b.txt"))).toBe("original");
});

test("a full store drops what was needed longest ago, not what was saved first", async () => {
  const box = await sandbox({ connected: false, trusted: false });
  mkdirSync(box.home);
  const db = openDatabase(join(box.home, "xal.db"), join(import.meta.dirname, "../sessions/migrations"));
  db.pragma("foreign_keys = OFF");
  const store = createUndoStore(db, 10);
  const [first, second] = ["a", "b"].map((letter) => {
    store.keep(letter.repeat(43), Buffer.from(`${letter}12345`));
    return `${letter.repeat(43)}:644`;
  });
  for (const before of [second, first])
    store.addChange({ sessionId: "s", seq: 1, at: 1, path: "/x", before, after: "", during: null, doubt: null });
  store.collect();
  expect([first, second].map(store.canRestore)).toEqual([true, false]);
  db.close();
});

test("an ignored file that a line names is saved, even beside an unknown command", async () => {
  const box = await sandbox({ files: { ".gitignore": "local.ini\n", "local.ini": "old\n", "a.txt": "old" } });
  box.write("build.sh", "printf new > a.txt");
  await turn(box, bash("echo more >> local.ini; sh build.sh"));
  expect((await undo(box)).code).toBe(0);
  expect(["local.ini", "a.txt"].map(box.read)).toEqual(["old\n", "old"]);
});
