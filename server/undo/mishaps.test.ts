import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../../testing/chat";
import { XAL_BIN } from "../../testing/sandbox";
import { hiddenCommand as hidden } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";
import { findServer } from "../cli/server";
import { namesIn } from "../permissions/peek";

const spools = (box) => namesIn(join(box.home, "undo"));

test("a crash between a command's end and its record loses none of its changes", async () => {
  const box = await sandbox({ files: { "a.txt": "old" } });
  const { pid } = await box.server();
  const db = new Database(join(box.home, "xal.db"));
  onTestFinished(() => void db.close());
  db.exec(`create trigger stall before insert on undo_changes begin
    select count(*) from (with recursive forever(n) as (select 1 union all select n from forever) select n from forever); end`);
  box.model.script(hidden("printf new > a.txt"));
  const running = box.run("Work", ["--mode", "yolo"]);
  await until(() => db.prepare("select count(*) from undo_contents").pluck().get() === 2);
  process.kill(pid, "SIGKILL");
  await running;
  db.exec("drop trigger stall");
  await box.run("/undo overwrite", ["--continue"]);
  expect(box.read("a.txt")).toBe("old");
});

test("a crash loses nothing of a command because another session's began meanwhile", async () => {
  const box = await sandbox({ files: { "a.txt": "old" } });
  const [first, second] = [await box.chat({ mode: "yolo" }), await box.chat({ mode: "yolo" })];
  box.model.script(hidden("printf new > a.txt; sleep 60"), hidden("touch started.log; sleep 60"));
  await first.send("Work");
  await until(() => box.read("a.txt") === "new");
  await second.send("Work too");
  await until(() => box.exists("started.log"));
  await box.crash();
  await (await box.chat({ id: first.id })).send("/undo overwrite");
  expect(box.read("a.txt")).toBe("old");
});

test("a project that fits on the disk only when compressed is covered, and its spool gives the room back", async () => {
  const box = await sandbox();
  const contentOf = (index) => `${index}\n`.repeat(100_000);
  for (let index = 0; index < 40; index++) box.write(`${index}.txt`, contentOf(index));
  await box.xal(["stop"]);
  const limited = ["-c", 'ulimit -f 4000; exec "$@"', "bash", process.execPath, XAL_BIN, "serve", "--no-open"];
  spawn("bash", limited, { cwd: box.cwd, env: box.env, stdio: "ignore" });
  await until(() => findServer(box.home));
  box.model.script(hidden("rm *.txt"), "Done.");
  const { events } = await box.run("Work", ["--mode", "yolo"]);
  expect(events.find(({ type }) => type === "tool_finished").output).toBe("(no output)");
  await box.run("/undo overwrite", ["--continue"]);
  for (let index = 0; index < 40; index++) expect(box.read(`${index}.txt`) === contentOf(index)).toBe(true);
  await until(() => spools(box).length === 0);
});

test("the spool of a folder that has gone is freed", async () => {
  const box = await sandbox({ files: { "a.txt": "old" } });
  const cwd = join(box.root, "checkout");
  box.write(join(cwd, "b.txt"), "old");
  box.model.script(hidden("true"), "Done.", "Hello.");
  await box.run("Work", ["--mode", "yolo"], { cwd });
  await box.xal(["stop"]);
  rmSync(cwd, { recursive: true });
  const chat = await box.chat();
  await chat.api.call("DELETE /sessions/:id", { param: { id: chat.id } });
  expect(spools(box)).toEqual([]);
});
