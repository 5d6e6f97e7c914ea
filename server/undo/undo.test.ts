import { chmodSync, readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { until } from "../../testing/chat";
import { call } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";

const files = {
  "a.txt": "one\n",
  "b.txt": "bee\n",
  "src/c.txt": "sea\n",
  ".gitignore": "ignored/\n",
  "ignored/x": "secret build\n",
};
const edit = (path, old, next) => call("edit", { path, old, new: next });
const bash = (command) => call("bash", { command });
/** Nothing can be told about this command from its text. */
const script = (body) => bash(`node -e ${JSON.stringify(`const fs = require('fs'); ${body}`)}`);
const yolo = ["--mode", "yolo"];
const again = (box, prompt) => box.run(prompt, ["--continue", ...yolo]);

function query(box, sql) {
  const db = new Database(join(box.home, "xal.db"));
  try {
    const statement = db.prepare(sql);
    return statement.reader ? statement.pluck().get() : statement.run();
  } finally {
    db.close();
  }
}

describe.each([true, false])("with git: %s", (git) => {
  test("undo and redo move files and conversation together, also after a restart", async () => {
    const box = await sandbox({ files, git });
    chmodSync(join(box.cwd, "b.txt"), 0o755);
    symlinkSync("a.txt", join(box.cwd, "link"));
    const gitBefore = git && box.git("count-objects", "-v") + statSync(join(box.cwd, ".git/index")).mtimeMs;
    box.model.script("Hello.");
    await box.run("Greet");
    box.model.script(
      edit("a.txt", "one", "two"),
      bash("mkdir -p new/deep && echo n > new/deep/n.txt && rm b.txt"),
      script("fs.rmSync('src', {recursive: true}); fs.rmSync('link'); fs.writeFileSync('src', 'now a file')"),
      "Done.",
    );
    await again(box, "Change things");
    await box.xal(["stop"]);

    const undone = await again(box, "/undo");
    expect(undone.code, undone.stderr).toBe(0);
    expect([box.read("a.txt"), box.read("b.txt"), box.read("src/c.txt"), box.exists("new")]).toEqual([
      "one\n",
      "bee\n",
      "sea\n",
      false,
    ]);
    expect(statSync(join(box.cwd, "b.txt")).mode & 0o777).toBe(0o755);
    expect(readlinkSync(join(box.cwd, "link"))).toBe("a.txt");

    expect((await again(box, "/redo")).code).toBe(0);
    expect([box.read("a.txt"), box.exists("b.txt"), box.read("src"), box.read("new/deep/n.txt")]).toEqual([
      "two\n",
      false,
      "now a file",
      "n\n",
    ]);

    await again(box, "/undo");
    box.model.script("Fine.");
    await again(box, "Something else");
    expect(box.model.requests.at(-1).userTexts.filter((text) => !text.startsWith("<notice>"))).toEqual([
      "Greet",
      "Something else",
    ]);
    expect((await again(box, "/redo")).code).toBe(1);
    expect(git && box.git("count-objects", "-v") + statSync(join(box.cwd, ".git/index")).mtimeMs).toBe(gitBefore);
  });
});

test("the user's work on other files stays, whether done between calls, during one or afterwards", async () => {
  const box = await sandbox({ files });
  box.model.script(
    script("fs.writeFileSync('made.txt', 'x')"),
    () => {
      box.write("between.txt", "mine");
      return script("fs.appendFileSync('made.txt', 'y')");
    },
    bash("echo two > a.txt; sleep 1"),
    "Done.",
  );
  const running = box.run("Work", yolo);
  await until(() => box.read("a.txt") === "two\n");
  box.write("b.txt", "during");
  await running;
  box.write("after.txt", "mine too");

  expect((await again(box, "/undo")).code).toBe(0);
  expect([box.read("a.txt"), box.exists("made.txt")]).toEqual(["one\n", false]);
  expect([box.read("between.txt"), box.read("b.txt"), box.read("after.txt")]).toEqual(["mine", "during", "mine too"]);
});

test("a later edit of the same file refuses the undo, until the user chooses", async () => {
  const box = await sandbox({ files });
  box.model.script(edit("a.txt", "one", "two"), edit("b.txt", "bee", "wasp"), "Done.");
  await box.run("Work");
  box.write("a.txt", "mine\n");

  const refused = await again(box, "/undo");
  expect(refused.code).toBe(1);
  expect(refused.stderr).toContain("a.txt has been changed since");
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["mine\n", "wasp\n"]);

  await again(box, "/undo keep");
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["mine\n", "bee\n"]);
  await again(box, "/redo keep");
  await again(box, "/undo overwrite");
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["one\n", "bee\n"]);
  const [rescued] = readdirSync(join(box.home, "rescue"));
  expect(box.read(join(box.home, "rescue", rescued, "a.txt"))).toBe("mine\n");
});

test("an edit by the user between two of the agent's is not silently dropped", async () => {
  const box = await sandbox({ files });
  box.model.script(
    edit("a.txt", "one", "two"),
    () => {
      box.write("a.txt", "two\nmine\n");
      return edit("a.txt", "two", "three");
    },
    "Done.",
  );
  await box.run("Work");
  expect((await again(box, "/undo")).stderr).toContain("in between");
  expect(box.read("a.txt")).toBe("three\nmine\n");
});

test("content that is missing from the store, or was too large for it, refuses the undo", async () => {
  const box = await sandbox({ files: { ...files, "big.bin": new Uint8Array(20_000_001) } });
  box.model.script(script("fs.appendFileSync('big.bin', 'x')"), "Done.", edit("a.txt", "one", "two"), "Done.");
  await box.run("Grow", yolo);
  expect((await again(box, "/undo overwrite")).stderr).toContain("big.bin cannot be restored");
  expect(statSync(join(box.cwd, "big.bin")).size).toBe(20_000_002);

  await again(box, "Edit");
  query(box, "delete from undo_contents");
  expect((await again(box, "/undo overwrite")).stderr).toContain("a.txt cannot be restored");
  expect(box.read("a.txt")).toBe("two\n");
});

test("a file that stops being ignored, or is moved out of an ignored folder, is not taken for a new one", async () => {
  const box = await sandbox({ files, git: true });
  box.model.script(script("fs.writeFileSync('.gitignore', '')"), "Done.");
  await box.run("Unignore", yolo);
  expect((await again(box, "/undo")).code).toBe(0);
  expect([box.read(".gitignore"), box.exists("ignored/x")]).toEqual(["ignored/\n", true]);

  box.model.script(script("fs.renameSync('ignored', 'visible')"), "Done.");
  await again(box, "Move");
  expect((await again(box, "/undo")).stderr).toContain("moved here");
  expect(box.read("visible/x")).toBe("secret build\n");
});

test("two sessions in one checkout do not undo each other's work", async () => {
  const box = await sandbox({ files });
  const [first, second] = [await box.chat({ mode: "yolo" }), await box.chat({ mode: "yolo" })];
  box.model.script(
    script("fs.writeFileSync('first.txt', '1'); while (!fs.existsSync('ignored/go'));"),
    edit("b.txt", "bee", "wasp"),
    bash("echo 2 > second.txt"),
    "Done.",
    "Done.",
  );
  await first.send("One");
  await until(() => box.exists("first.txt"));
  await second.say("Two");
  box.write("ignored/go", "");
  await first.outcome();

  expect((await box.run("/undo", ["--session", first.id])).code).toBe(0);
  expect([box.exists("first.txt"), box.read("b.txt"), box.exists("second.txt")]).toEqual([false, "wasp\n", true]);
  expect((await box.run("/undo", ["--session", second.id])).code).toBe(0);
  expect([box.read("b.txt"), box.exists("second.txt")]).toEqual(["bee\n", false]);
});

test("reading saves nothing, an edit saves one file, and deleting the session frees it all", async () => {
  const box = await sandbox({ files });
  const stored = () => query(box, "select count(*) from undo_contents");
  box.model.script(call("read", { path: "a.txt" }), bash("ls; cat b.txt"), "Done.");
  const { events } = await box.run("Look");
  expect(stored()).toBe(0);
  box.model.script(edit("a.txt", "one", "two"), edit("a.txt", "two", "one"), "Done.");
  await again(box, "Edit");
  expect(stored()).toBe(2);
  box.model.script(script("fs.writeFileSync('z', 'z')"), "Done.");
  await again(box, "Run");
  await box.xal(["sessions", "delete", events[0].id]);
  expect([stored(), query(box, "select count(*) from undo_known")]).toEqual([0, 0]);
  expect(readdirSync(join(box.home, "undo"))).toEqual([]);
});

test("what a command changed before a crash can still be taken back", async () => {
  const box = await sandbox({ files });
  box.model.script(script("fs.writeFileSync('a.txt', 'wrecked'); setInterval(() => {}, 1000)"));
  const running = box.run("Work", yolo);
  await until(() => box.read("a.txt") === "wrecked");
  await box.crash();
  await running;
  expect((await again(box, "/undo")).stderr).toContain("crash");
  expect((await again(box, "/undo overwrite")).code).toBe(0);
  expect(box.read("a.txt")).toBe("one\n");
});

test("a fork goes its own way, and can undo what it inherited", async () => {
  const box = await sandbox({ files });
  box.model.script(edit("a.txt", "one", "two"), "Done.");
  const chat = await box.chat();
  await chat.say("Edit");
  const { sessionId } = await chat.send("/fork");
  await box.xal(["sessions", "delete", chat.id]);
  expect((await box.run("/undo", ["--session", sessionId])).code).toBe(0);
  expect(box.read("a.txt")).toBe("one\n");
});

test("a !command is a point of its own", async () => {
  const box = await sandbox({ files });
  box.model.script(edit("a.txt", "one", "two"), "Done.");
  const chat = await box.chat();
  await chat.say("Edit");
  await chat.say("!rm b.txt");
  const undo = chat.api.plugin(chat.workspace.id, "undo");
  const param = { id: chat.id };
  const { seq } = await undo("GET /sessions/:id/plan", { param, query: {} });
  expect((await undo("GET /sessions/:id/points", { param })).at(-1)).toMatchObject({ seq, text: "!rm b.txt" });
  expect((await undo("POST /sessions/:id/move", { param, json: { seq } })).draft).toBe("!rm b.txt");
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["two\n", "bee\n"]);
  expect((await chat.events()).at(-1).type).toBe("turn_ended");
});
