import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { call, hiddenCommand } from "../../testing/scripted-model";
import { sandbox } from "../../testing/vitest";

const path = fc.constantFrom("a", "b", "d", "d/x", "d/e/y", "sp ace");
const hex = fc
  .uint8Array({ maxLength: 12 })
  .map((bytes) => [...bytes].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""));
const line = fc.oneof(
  fc.tuple(path, hex).map(([file, bytes]) => `printf '${bytes}' > '${file}'`),
  fc.tuple(path, hex).map(([file, bytes]) => `printf '${bytes}' >> '${file}'`),
  path.map((file) => `rm -rf '${file}'`),
  fc.tuple(path, path).map(([from, to]) => `mv '${from}' '${to}'`),
  fc.tuple(path, path).map(([from, to]) => `cp -R '${from}' '${to}'`),
  fc.tuple(path, fc.constantFrom("755", "700")).map(([file, mode]) => `chmod ${mode} '${file}'`),
  fc.tuple(path, fc.constantFrom("a", "d", "nowhere")).map(([file, target]) => `ln -s ${target} '${file}'`),
  fc.constant("mkdir -p d/e && echo y > d/e/y"),
);
const toolCall = fc.oneof(
  fc
    .tuple(path, fc.string({ unit: fc.constantFrom("x", "é", "\r\n", "\n") }))
    .map(([file, content]) => [call("read", { path: file }), call("write", { path: file, content })]),
  path.map((file) => [call("edit", { path: file, old: "x", new: "xx", all: true })]),
  fc.array(line, { minLength: 1, maxLength: 3 }).map((lines) => [call("bash", { command: lines.join("; ") })]),
  // Encoded, so that nothing can be told from the command's text.
  line.map((text) => [hiddenCommand(text)]),
);
const action = fc.oneof(
  { weight: 2, arbitrary: fc.array(toolCall, { minLength: 1, maxLength: 3 }) },
  fc.constant("undo"),
  fc.constant("redo"),
);

function filesIn(folder) {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const file = join(folder, name);
      const stats = lstatSync(file);
      if (stats.isDirectory()) return filesIn(file);
      return `${file} ${stats.mode} ${stats.isSymbolicLink() ? readlinkSync(file) : createHash("sha1").update(readFileSync(file)).digest("hex")}`;
    });
}

test("any sequence of edits, shell changes, undos and redos restores the exact bytes", {
  timeout: 240_000,
}, async () => {
  const box = await sandbox({
    files: { a: "\uFEFFx\r\n", b: new Uint8Array([0, 255, 120]), "d/x": "x" },
    keepRequests: false,
  });
  await fc.assert(
    fc.asyncProperty(fc.array(action, { minLength: 4, maxLength: 12 }), async (actions) => {
      const chat = await box.chat({ mode: "yolo" });
      const undo = chat.api.plugin(chat.workspace.id, "undo");
      let states = [filesIn(box.cwd)];
      let at = 0;
      async function move(direction) {
        const param = { id: chat.id };
        // On a busy machine, an unknown command may last long enough to be asked about. Nothing else may.
        const { files } = await undo("GET /sessions/:id/plan", { param, query: { direction } });
        expect(files.filter(({ conflict }) => conflict && !conflict.includes("your own work"))).toEqual([]);
        await undo("POST /sessions/:id/move", { param, json: { direction, conflicts: "overwrite" } });
        at += direction === "undo" ? -1 : 1;
        expect(filesIn(box.cwd)).toEqual(states[at]);
      }
      for (const next of actions) {
        if (Array.isArray(next)) {
          box.model.script(...next.flat(), "Done.");
          await chat.say("Go");
          states = [...states.slice(0, ++at), filesIn(box.cwd)];
        } else if (next === "undo" ? at > 0 : at < states.length - 1) await move(next);
      }
      while (at > 0) await move("undo");
    }),
    { seed: 20270102, numRuns: 40, endOnFailure: true },
  );
});
