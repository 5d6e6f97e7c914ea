import { expect, test } from "vitest";
import { until } from "../../testing/chat";
import { ordinaryTurns, seedSessions } from "../../testing/seeded-session";
import { sandbox } from "../../testing/vitest";

test("a session that is read in stretches reaches the model, a stream, a redo and a fork whole", async () => {
  const box = await sandbox({ contextWindow: 10_000_000 });
  const [id] = await seedSessions(box, ordinaryTurns(400));
  const chat = await box.chat({ id });
  const messages = [];
  (await box.server()).stream(`/sessions/${id}/events?after=0`, (message) => messages.push(message));
  box.model.otherwise("Done.");
  await chat.say("Go on");
  const questions = Array.from({ length: 400 }, (_, index) => `Question ${index + 1}.`);
  expect(box.model.requests[1].userTexts).toEqual(["Seeded session 1", ...questions, "Go on"]);

  const stored = await chat.events();
  const streamed = () => messages.flatMap((message) => message.events ?? (message.seq ? message : []));
  await until(() => streamed().at(-1)?.seq === stored.at(-1).seq);
  expect(streamed()).toEqual(stored);
  const move = (json) => chat.api.plugin(chat.workspace.id, "undo")("POST /sessions/:id/move", { param: { id }, json });
  expect([await move({ seq: 10 }), await move({ direction: "redo" })]).toMatchObject([
    { text: "Undid 401 messages." },
    { text: "Redid 401 messages." },
  ]);
  const { sessionId } = await chat.send("/fork");
  expect(await (await box.chat({ id: sessionId })).events()).toEqual(stored);
});

test("whatever meets a deletion in one of its pauses is told that the session has gone", async () => {
  const box = await sandbox();
  const [id] = await seedSessions(box, ordinaryTurns(1500));
  const chat = await box.chat({ id });
  const connection = await box.server();
  const param = { id };
  const failureOf = (request) => request.catch(({ status }) => status);
  const exported = failureOf(chat.events());
  const deleted = chat.api.call("DELETE /sessions/:id", { param });
  await until(async () => (await chat.api.call("GET /sessions", { query: {} })).length === 0);
  const late = [
    connection.stream(`/sessions/${id}/events?after=9000`, () => {}),
    chat.send("Too late"),
    chat.send("/fork"),
    chat.events(),
    chat.api.call("PATCH /sessions/:id", { param, json: { title: "Back" } }),
  ];
  expect(await Promise.all(late.map(failureOf))).toEqual([404, 404, 404, 404, 404]);
  await deleted;
  // An export that was under way is whole or refused.
  const whole = await exported;
  expect(typeof whole === "number" || whole.length > 10_500).toBe(true);
});
