import { appendFileSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { until } from "../../testing/chat";
import { sandbox } from "../../testing/vitest";
import { createHistory } from "../agent/history";
import { eventsOf } from "./version-2-events";
import { createConversation } from "./version-2-format";

const user = (text, more = {}) => ({ type: "user_message", messageId: `id-${text}`, text, images: [], ...more });
const reply = (text) => ({ type: "assistant_message", text, replay: { opaque: "sealed" } });
const toolCall = (callId) => ({ type: "tool_call", callId, name: "bash", args: { command: `echo ${callId}` } });
const result = (callId) => ({ type: "tool_result", callId, output: `out-${callId}` });
const event = (type, fields = {}) => ({ event: { type, ...fields } });
const rewound = (text) => event("conversation_rewound", { messageId: `id-${text}` });
const lineOf = (entry) => JSON.stringify(entry.event ? { type: "event", ...entry } : { type: "item", item: entry });
const linesOf = (entries) => entries.map((entry) => `${lineOf(entry)}\n`).join("");

function save(box, id, entries, meta = {}) {
  const fields = { version: 2, id, cwd: box.cwd, provider: "elsewhere", model: "m", mode: "unheard-of", ...meta };
  const head = JSON.stringify({ type: "meta", meta: { startedAt: 1_700_000_000_000, ...fields } });
  return box.write(join(box.home, "sessions", "project", `${id}.jsonl`), `${head}\n${linesOf(entries)}`);
}

const titles = async (box, ...flags) =>
  JSON.parse((await box.xal(["sessions", "list", "--json", ...flags])).stdout).map(({ title }) => title);
const exported = async (box, id) => (await box.xal(["sessions", "export", id])).stdout;
const lastSent = (box) =>
  box.model.requests
    .at(-1)
    .body.messages.slice(1)
    .map(({ content }) => content);
const holding = (text) => expect.stringContaining(text);

test("is listed, found and continued in its checkpoint's order, and its file stays as it was", async () => {
  const box = await sandbox();
  box.model.otherwise("Next reply.");
  const checkpoint = { type: "compaction", summary: "The gist.", retained: [user("kept"), reply("Kept reply.")] };
  const start = [user("dropped heron"), toolCall("a"), result("a"), event("session_title_changed", { title: "Birds" })];
  const old = save(box, "older", [...start, checkpoint, user("undone"), reply("Undone."), rewound("undone")]);
  const text = `\uFEFF${readFileSync(old, "utf8").replaceAll("\n", "\r\n\r\n")}`;
  box.write(old, text);
  utimesSync(old, 1000, 1000);
  save(box, "newer", [user("first"), { ...checkpoint, strategy: "user_messages_v1", retained: [user("kept")] }]);
  save(box, "empty", []);

  await box.run("Go on", ["--continue"]);
  expect(lastSent(box)).toEqual(["kept", holding("The gist."), "Go on"]);
  expect(await titles(box, "--search", "heron")).toEqual(["Birds"]);
  expect(await titles(box)).toEqual(["first", "Birds"]);
  const { events } = await box.run("Go on", ["--session", "older"]);
  expect(events[0]).toMatchObject({ model: "scripted-model", mode: "normal" });
  expect(lastSent(box)).toEqual([holding("The gist."), "kept", "Kept reply.", "Go on"]);
  expect(await exported(box, "older")).toMatch(/dropped heron[\s\S]*out-a[\s\S]*The gist[\s\S]*Next reply/);

  const compacted = (await box.run("/compact", ["--session", "older"])).events.find(({ type }) => type === "compacted");
  expect(compacted.strategy).toBe("user_messages_v1");
  expect([readFileSync(old, "utf8"), statSync(old).mtimeMs]).toEqual([text, 1_000_000]);
});

test("keeps a model and a mode that exist here, with expanded text, images and shell commands", async () => {
  const box = await sandbox();
  box.model.otherwise("Fine.");
  const typed = user("/review", { modelText: "Review it.", images: [{ mediaType: "image/png", data: "AAAA" }] });
  const entries = [typed, reply("Good."), { type: "direct_shell", command: "ls", output: "a.txt" }];
  save(box, "known", entries, { provider: "openai-compatible", model: "scripted-small", mode: "plan" });
  const { api } = await box.server();
  const state = await api.call("GET /sessions/:id", { param: { id: "known" } });
  expect(state).toMatchObject({ mode: "plan", model: { model: "scripted-small" }, createdAt: 1_700_000_000_000 });
  await (await box.chat({ id: "known" })).say("More");
  const [{ raw, userTexts }] = box.model.requests;
  expect(userTexts.slice(0, 2)).toEqual(["Review it.", holding("$ ls\na.txt")]);
  expect(raw).toContain("data:image/png;base64,AAAA");
  expect(raw).not.toContain("sealed");
});

test("follows a growing file until it is continued here", async () => {
  const box = await sandbox();
  box.model.otherwise("From here.");
  const path = save(box, "live", [user("one"), toolCall("a")]);
  const rest = linesOf([result("a"), user("two")]);
  appendFileSync(path, rest.slice(0, 20));
  expect(await titles(box)).toEqual(["one"]);
  const chat = await box.chat({ id: "live" });
  expect((await chat.events()).at(-1).message).toContain("line 4 (it is unfinished)");

  appendFileSync(path, rest.slice(20));
  await chat.api.call("PATCH /sessions/:id", { param: { id: "live" }, json: { title: "Mine" } });
  const types = (await chat.events()).map(({ type }) => type);
  expect(types).toEqual(["user_message", "assistant_message", "tool_started", "tool_finished", "user_message"]);
  await until(() => chat.messages.some((message) => message.events?.some(({ text }) => text === "two")));
  await box.xal(["stop"]);

  appendFileSync(path, linesOf([rewound("two"), event("session_title_changed", { title: "Theirs" })]));
  expect([await titles(box), await titles(box, "--search", "two")]).toEqual([["Mine"], []]);
  appendFileSync(path, linesOf([event("conversation_redone"), reply("Back.")]));
  await box.run("three", ["--continue"]);
  expect(lastSent(box)).toEqual(["one", null, "out-a", "two", "Back.", "three"]);
  appendFileSync(path, linesOf([user("too late")]));
  expect(await exported(box, "live")).toMatch(/three\n\n## Xal\n\nFrom here.\n$/);
});

test("a deleted session stays deleted, though its file grows and moves", async () => {
  const box = await sandbox();
  const path = save(box, "gone", [user("one")]);
  expect((await box.xal(["sessions", "delete", "gone"])).code).toBe(0);
  expect(box.exists(path)).toBe(true);
  appendFileSync(path, linesOf([user("two")]));
  expect(await titles(box)).toEqual([]);
  await box.xal(["stop"]);
  renameSync(join(box.home, "sessions", "project"), join(box.home, "sessions", "moved"));
  expect(await titles(box)).toEqual([]);
  expect((await box.xal(["sessions", "export", "gone"])).stderr).toContain("There is no session");
});

test("a damaged file says why, and affects no other", async () => {
  const box = await sandbox();
  const holed = save(box, "holed", [user("before")]);
  appendFileSync(holed, `{"type":\n${linesOf([{ type: "user_message" }, reply("After.")])}`);
  save(box, "later", [user("x")], { version: 3 });
  save(box, "climbing", [user("x")], { id: "../.." });
  box.write(join(box.home, "sessions", "project", "binary.jsonl"), new Uint8Array([0, 255, 10, 3]));
  box.write(join(box.home, "sessions", "project", "notes.txt"), "not a session");
  box.write(join(box.home, "sessions", "stray"), "not a folder");

  const { code, stdout, stderr } = await box.xal(["sessions"]);
  expect([code, stdout.trim().split("\n").length]).toEqual([0, 2]);
  expect(stderr.trim().split("\n").sort()).toEqual([
    expect.stringMatching(/binary.jsonl.*not valid JSON/),
    expect.stringMatching(/climbing.jsonl.*meta.id/),
    expect.stringMatching(/later.jsonl.*meta.version/),
  ]);
  expect((await box.xal(["run", "--session", "later", "Go"])).stderr).toContain("meta.version");
  const events = await (await box.chat({ id: "holed" })).events();
  expect(events.map(({ type }) => type)).toEqual(["user_message", "assistant_message", "error"]);
  expect(events[2].message).toMatch(/line 3 \(it is not valid JSON\), line 4 \(item.text/);
});

test("secrets are redacted when listed, and again with those of the launch that continues it", async () => {
  const box = await sandbox({ config: { redaction: { values: ["configured-secret"], environment: ["LATER"] } } });
  box.model.otherwise("Fine.");
  save(box, "secret", [user("use configured-secret"), reply("And launch-only-value.")]);
  expect((await titles(box)).join() + (await exported(box, "secret"))).not.toContain("configured-secret");
  await box.run("Go", ["--continue"], { env: { LATER: "launch-only-value" } });
  expect(lastSent(box)).toHaveLength(3);
  expect(box.model.requests[0].raw + (await exported(box, "secret"))).not.toMatch(/configured-secret|launch-only/);
});

test("a page of the list, or a search, is right without the rest having been read", async () => {
  const box = await sandbox();
  for (let index = 1; index <= 300; index++)
    utimesSync(save(box, `s-${index}`, index === 299 ? [] : [user(`number ${index}`)]), index, index);
  const { api } = await box.server();
  const page = async (query) => (await api.call("GET /sessions", { query })).map(({ id }) => id);
  expect(await page({ limit: 2 })).toEqual(["s-300", "s-298"]);
  expect(await page({ limit: 2, before: 100_000 })).toEqual(["s-99", "s-98"]);
  const found = async (q) =>
    (await api.call("GET /sessions/search", { query: { q } })).map(({ session }) => session.id);
  const escaped = save(box, "escaped", [user('"Süß" \\ 17')]);
  writeFileSync(escaped, readFileSync(escaped, "utf8").replaceAll("üß", "\\u00fc\\u00df"));
  expect([await found('"SÜß" \\'), await found("NUMBER 177")]).toEqual([["escaped"], ["s-177"]]);
  expect((await found("number")).at(-1)).toBe("s-250");
  const lists = await Promise.all([page({ limit: 1000 }), page({ limit: 1000 })]);
  expect(lists.map(({ length }) => length)).toEqual([300, 300]);
  expect((await exported(box, "s-7")).match(/## You/g)).toHaveLength(1);
});

const name = fc.constantFrom("a", "b", "c");
const message = fc.oneof(name.map(user), name.map(reply), name.map(toolCall), name.map(result));
const checkpoint = fc.record({
  type: fc.constant("compaction"),
  summary: name,
  strategy: fc.constantFrom(undefined, "user_messages_v1"),
  retained: fc.array(message),
});
const entries = fc.array(fc.oneof(message, message, checkpoint, name.map(rewound)), { maxLength: 30 });

function fold(all) {
  const conversation = createConversation();
  for (const entry of all) expect(conversation.add(lineOf(entry))).toBeUndefined();
  return conversation.items;
}

test("any file gives a history in which each call has one result, and a redo reverses any rewind", () => {
  fc.assert(
    fc.property(entries, name, (all, text) => {
      expect(fold([...all, rewound(text), event("conversation_redone")])).toEqual(fold(all));
      const history = createHistory();
      for (const each of eventsOf(fold(all))) history.apply(each);
      const calls = history.items().flatMap((item) => (item.parts ?? []).flatMap(({ callId }) => callId ?? []));
      expect(history.items().flatMap(({ callId }) => callId ?? [])).toEqual(calls);
      expect(new Set(calls).size).toBe(calls.length);
    }),
    { seed: 2, numRuns: 300 },
  );
});
