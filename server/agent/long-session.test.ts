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
