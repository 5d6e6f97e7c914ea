import { expect, test } from "vitest";
import { call } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";

async function reviewer(box) {
  const chat = await box.chat();
  const get = chat.api.plugin(chat.workspace.id, "review");
  const param = { id: chat.id };
  return {
    chat,
    files: async (scope) =>
      (await get("GET /sessions/:id/files", { param, query: { scope } })).files.map(
        ({ change, path }) => `${change} ${path}`,
      ),
    diff: (scope, path) => get("GET /sessions/:id/diff", { param, query: { scope, path } }),
  };
}

test("a turn's changes are the latest that there are, and follow undo", async () => {
  const box = await sandbox({ files: { a: "1\n" } });
  const { chat, files, diff } = await reviewer(box);
  box.model.script(
    call("edit", { path: "a", old: "1", new: "2" }),
    "Done.",
    call("write", { path: "b", content: "b\n" }),
    "Done.",
    "Just talk.",
  );
  for (const prompt of ["Edit", "Write", "Chat"]) await chat.say(prompt);
  expect([await files("turn"), await files("session")]).toEqual([["created b"], ["modified a", "created b"]]);
  for (const _ of [1, 2]) await chat.send("/undo keep");
  expect(await files("turn")).toEqual(["modified a"]);
  expect(await diff("turn", "a")).toEqual({ patch: "@@ -1,1 +1,1 @@\n-1\n+2", added: 1, removed: 1 });
  await expect(files("tree")).rejects.toThrow("not in a Git repository");
});

test("the working tree has staged, unstaged and untracked files, with odd names, and hides secrets", async () => {
  const config = { redaction: { values: ["planted-secret-value"] } };
  const box = await sandbox({ git: true, config, files: { staged: "1\n", gone: "x\n", "-odd *é": "1\r\n" } });
  box.write("staged", "2\n");
  box.git("add", "staged");
  box.git("rm", "--quiet", "gone");
  box.write("-odd *é", "planted-secret-value\r\n");
  box.write("new/image.bin", new Uint8Array([0, 1]));
  const { files, diff } = await reviewer(box);
  expect(await files("tree")).toEqual(["modified -odd *é", "deleted gone", "created new/image.bin", "modified staged"]);
  expect((await diff("tree", "-odd *é")).patch).toBe("@@ -1,1 +1,1 @@\n-1\n+[REDACTED]");
  expect(await diff("tree", "new/image.bin")).toEqual({ problem: "It is not a text file." });
  await box.xal(["trust", "revoke"]);
  await expect(files("tree")).rejects.toThrow("Trust");
});

test("a very large diff is counted whole, shown side by side from its start, and says what is left out", async () => {
  const source = (name) =>
    Array.from({ length: 40_000 }, (_, line) => `${line % 2 ? name : "same"} ${line}\n`).join("");
  const box = await sandbox({ git: true, files: { large: source("old") } });
  box.write("large", source("new"));
  const { patch, added, removed } = await (await reviewer(box)).diff("tree", "large");
  expect([added, removed]).toEqual([20_000, 20_000]);
  expect(patch).toMatch(/^@@ -1,40000 \+1,40000 @@\n same 0\n-old 1\n\+new 1\n same 2\n/);
  const [, unshown] = /\nA diff is shown up to 256 KB, which leaves out ([\d,]+) changed lines\.$/.exec(patch);
  expect(Number(unshown.replace(",", "")) + patch.match(/^[+-]/gm).length).toBe(40_000);
});
