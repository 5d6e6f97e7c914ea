import { mkdirSync, renameSync } from "node:fs";
import { expect, test } from "vitest";
import { until } from "../../testing/chat";
import { call } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";
import { liveProcesses } from "../workspace/children-tree";

test("a shell started ahead is fresh, is replaced if it or its directory goes, and ends with the turn", async () => {
  const box = await sandbox();
  const chat = await box.chat({ mode: "yolo" });
  const { pid } = await box.server();
  const shells = async () => (await liveProcesses()).filter(({ parent, mark }) => parent === pid && mark);
  const waitingShell = () => until(async () => (await shells())[0]);
  let ahead = 0;
  box.model.script(
    call("bash", { command: "export KEPT=1; cd /" }),
    async () => {
      ahead = (await waitingShell()).pid;
      return call("bash", { command: 'echo "$$ [$KEPT] $PWD"' });
    },
    async () => {
      process.kill((await waitingShell()).pid, "SIGKILL");
      await expect.poll(shells).toEqual([]);
      return call("bash", { command: "echo ran" });
    },
    async () => {
      await waitingShell();
      renameSync(box.cwd, `${box.cwd}-old`);
      mkdirSync(box.cwd);
      box.write("replacement", "");
      return call("bash", { command: "ls" });
    },
    "Done.",
  );
  await chat.say("Go");
  const outputs = (await chat.events()).filter(({ type }) => type === "tool_finished").map(({ output }) => output);
  expect(outputs.slice(1)).toEqual([`${ahead} [] ${box.cwd}\n`, "ran\n", "replacement\n"]);
  await expect.poll(shells).toEqual([]);
});
