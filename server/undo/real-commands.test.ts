import { appendFileSync, chmodSync, mkdirSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { until } from "../../testing/chat";
import { call, hiddenCommand as hidden } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";
import { namesIn } from "../permissions/peek";
import { openDatabase } from "../sessions/database";
import { createUndoStore } from "./store";

const bash = (command) => call("bash", { command });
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

const spools = (box) => namesIn(join(box.home, "undo")).map((name) => join(box.home, "undo", name));
const spooledBytes = (box) => spools(box).reduce((sum, path) => sum + statSync(path).size, 0);

async function copiedFiles(box) {
  await until(() => spools(box).length === 0);
  return column(box, "select path from undo_known");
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
    expect((await undo(box, "overwrite")).stdout).toContain("git status");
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
  await undo(box, "overwrite");
  expect(["BUILD", "vendor/kept.js", "vendor/junk.js"].map(box.read)).toEqual(["old", "old", "new"]);
});

test("installed packages are not copied, even where nothing ignores them", async () => {
  const box = await sandbox({ files: { "package.json": "{}" }, git: true });
  await turn(box, hidden("mkdir -p node_modules/x; echo x > node_modules/x/index.js; echo 1 > package.json"));
  expect(await copiedFiles(box)).toEqual([join(box.cwd, "package.json")]);
});

test("in a home folder, keys are not copied and other programs' state is not taken back", async () => {
  const box = await sandbox();
  const run = (prompt, flags) => box.run(prompt, flags, { cwd: box.userHome });
  for (const file of [".ssh/id_ed25519", ".config/browser/state", ".zsh_history", "notes.txt"])
    box.write(join(box.userHome, file), "old");
  box.model.script(hidden("printf new | tee notes.txt .config/browser/state"), "Done.");
  await run("Work", yolo);
  await run("/undo overwrite", ["--continue"]);
  expect(["../home/notes.txt", "../home/.config/browser/state"].map(box.read)).toEqual(["old", "new"]);
  expect(await copiedFiles(box)).toEqual([join(box.userHome, "notes.txt")]);
});

const waiting = "touch started.log; until [ -e go.log ]; do sleep 0.02; done";

async function saveDuring(box, command) {
  const running = turn(box, bash(command));
  await until(() => box.exists("started.log"));
  box.write("src/b.txt", "mine");
  box.write("new.txt", "mine");
  box.write("go.log", "");
  await running;
}

test.each([
  "npm test 2>&1 | tail",
  `node -e "const fs = require('fs'); fs.writeFileSync('started.log', ''); while (!fs.existsSync('go.log'));"`,
])("what the user saves during `%s` is not taken back", async (command) => {
  const scripts = { test: waiting };
  const box = await sandbox({ files: { "package.json": { scripts }, "a.txt": "old", "src/b.txt": "old" } });
  await saveDuring(box, `mkdir -p src && echo new > a.txt && ${command}`);
  expect((await undo(box)).stderr).toMatch(/new\.txt changed .*\n.*src\/b\.txt changed /);
  await undo(box, "keep");
  expect(["a.txt", "src/b.txt", "new.txt"].map(box.read)).toEqual(["old", "mine", "mine"]);
  expect(box.exists("started.log")).toBe(false);
});

test.each(["sh build.sh", "npm run build"])(
  "what the user saves during `%s` is told from its work",
  async (command) => {
    const files = { "package.json": { scripts: { build: "sh build.sh" } }, "a.txt": "old", "src/b.txt": "old" };
    const box = await sandbox({ files: { ...files, "build.sh": `cat src/b.txt > a.txt; echo >> a.txt; ${waiting}` } });
    await saveDuring(box, command);
    const refused = await undo(box);
    expect([refused.code, refused.stderr.match(/\S+(?= changed during)/g)]).toEqual([1, ["new.txt", "src/b.txt"]]);
    await undo(box, "keep");
    expect(["a.txt", "src/b.txt", "new.txt"].map(box.read)).toEqual(["old", "mine", "mine"]);
  },
);

test("nothing that may be the user's is taken back unasked after a long script that cannot be read", async () => {
  const script = `require("child_process").execSync("rm a.txt; echo > made.txt; ${waiting}; sleep 1"); // src/b.txt`;
  const box = await sandbox({ files: { "build.cjs": script, "a.txt": "old", "src/b.txt": "old" } });
  await saveDuring(box, "node build.cjs");
  const refused = await undo(box);
  expect([refused.code, refused.stderr.match(/\S+(?= changed while)/g)]).toEqual([1, ["new.txt", "src/b.txt"]]);
  await undo(box, "keep");
  expect(["a.txt", "src/b.txt", "new.txt"].map(box.read)).toEqual(["old", "mine", "mine"]);
  expect(box.exists("made.txt")).toBe(false);
});

test("source in a folder named like a build's is not taken for its product, and redo does not ask again", async () => {
  const box = await sandbox({ files: { "build/rules.js": "old", "package.json": { scripts: { test: waiting } } } });
  const running = turn(box, bash("npm test"));
  await until(() => box.exists("started.log"));
  box.write("build/rules.js", "mine");
  box.write("go.log", "");
  await running;
  expect((await undo(box)).stderr).toContain("build/rules.js changed during");

  await undo(box, "overwrite");
  expect(box.read("build/rules.js")).toBe("old");
  expect((await box.run("/redo", ["--continue"])).code).toBe(0);
  expect(box.read("build/rules.js")).toBe("mine");
});

test("files that are only presumed to be a command's are named and rescued", async () => {
  const box = await sandbox({ files: { "a.txt": "old" } });
  await turn(box, bash(`node -e "require('fs').writeFileSync('a.txt', 'new')"`));
  expect((await undo(box)).stdout).toMatch(/was running: a\.txt\. Rescue copies are in /);
});

test("the first copy of thousands of files is exact, and outlives a crash in the command that waited for it", async () => {
  const box = await sandbox();
  const contentOf = (index) => `${index}\r\n`.repeat(index % 1000 === 1 ? 400_000 : index % 7);
  const names = Array.from({ length: 2500 }, (_, index) => `d${index % 25}/é ${index}`);
  for (const [index, name] of names.entries()) box.write(name, contentOf(index));
  chmodSync(join(box.cwd, names[0]), 0o751);
  const running = turn(box, hidden("rm -r d0 d1 d12 d24; touch started.log; sleep 60"));
  await until(() => box.exists("started.log"));
  await box.crash();
  await running;
  expect(statSync(spools(box)[0]).mode & 0o777).toBe(0o600);
  // As a crash in the middle of a later copy would leave it.
  appendFileSync(spools(box)[0], Buffer.alloc(100, 1));
  expect((await undo(box, "overwrite")).code).toBe(0);
  expect(names.filter((name, index) => box.read(name) !== contentOf(index))).toEqual([]);
  expect(statSync(join(box.cwd, names[0])).mode & 0o777).toBe(0o751);
});

test("a lost spool is never taken to mean that its files did not exist", async () => {
  const box = await sandbox({ files: { "a.txt": "old" } });
  const running = turn(box, hidden("touch started.log; sleep 60"));
  await until(() => box.exists("started.log"));
  await box.crash();
  await running;
  truncateSync(spools(box)[0], 20);
  expect((await undo(box, "overwrite")).stderr).toContain("a.txt cannot be restored");
  expect(box.read("a.txt")).toBe("old");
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
  expect(await copiedFiles(box)).toEqual([]);
  await undo(box);
  expect(readdirSync(join(box.cwd, "docs"))).toHaveLength(2100);
});

test("an interruption does not wait for the first copy, and what is saved during that copy is the user's", async () => {
  const box = await sandbox({ files: { "a.txt": "old" } });
  addMedia(box);
  const chat = await box.chat({ mode: "yolo" });
  box.model.script(hidden("touch ran"));
  await chat.send("Work");
  await until(() => spooledBytes(box) > 0);
  await chat.interrupt();
  expect(spooledBytes(box)).toBeLessThan(399_000_000);
  expect(box.exists("ran")).toBe(false);

  const before = spooledBytes(box);
  box.model.script(hidden("touch ran"), "Done.");
  await chat.send("Again");
  await until(() => spooledBytes(box) > before);
  box.write("a.txt", "mine");
  await chat.outcome();
  await chat.outcome();
  await undo(box, "overwrite");
  expect([box.read("a.txt"), box.exists("ran")]).toEqual(["mine", false]);
});

test("an interrupted !command is undone by itself", async () => {
  const box = await sandbox({ files: { "a.txt": "old" } });
  const chat = await box.chat();
  await chat.send("!sh -c \"$(echo 'printf new > a.txt; sleep 60')\"");
  await until(() => box.read("a.txt") === "new");
  await chat.interrupt();
  expect((await undo(box, "overwrite")).code).toBe(0);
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
  const store = createUndoStore(db);
  const [first, second] = ["a", "b"].map((letter) => `${store.keep(Buffer.from(`${letter}12345`))}:644`);
  for (const before of [second, first])
    store.addChange({ sessionId: "s", seq: 1, at: 1, path: "/x", before, after: "", during: null, doubt: null });
  Array.from(store.garbageSteps(new Set(), 10));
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
