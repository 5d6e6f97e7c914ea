import { XalError } from "../../lib/errors";
import type { SendResult } from "../../lib/protocol/session";
import type { UndoPlan } from "../../lib/protocol/undo";
import { sessionIsWorking } from "../agent/refusals";
import type { Session } from "../agent/types";
import type { PluginHost } from "../plugins/types";
import { patchBetween } from "../tools/patch";
import { isBinary } from "../tools/paths";
import { viewOf } from "../tools/splice";
import { type Choices, travel } from "./travel";
import { planTrip, pointsOf, type Setting, type Trip } from "./trip";

type Message = Extract<SendResult, { type: "message" }>;

/** Lends the store and a session's tree to `work`, and keeps the store from being pruned meanwhile. */
export type WithSetting = <Result>(session: Session, work: (setting: Setting) => Promise<Result>) => Promise<Result>;

export type Actions = ReturnType<typeof createActions>;

/** What the commands and the routes both do. */
export function createActions({ sessions, redactor }: PluginHost, withSetting: WithSetting) {
  const exclusively = <Result>(id: string, work: (setting: Setting) => Promise<Result>): Promise<Result> => {
    const session = sessions.get(id);
    return session.exclusive(() => withSetting(session, work));
  };

  return {
    points: (id: string) =>
      pointsOf(sessions.get(id)).map((point) => ({
        ...point,
        text: point.text.slice(0, 300),
      })),

    plan: (id: string, trip: Trip): Promise<UndoPlan> =>
      withSetting(sessions.get(id), async (setting) => {
        if (setting.session.busy) throw sessionIsWorking();
        const { seq, prompt, messages, files, gaps } = await planTrip(setting, trip);
        return redactor.json({ seq, prompt, messages, files, gaps });
      }),

    /** From the file as it is to what it would become. Null when either is not text. */
    diff: (id: string, trip: Trip, path: string): Promise<string | null> =>
      withSetting(sessions.get(id), async (setting) => {
        const step = (await planTrip(setting, trip, path)).steps.find((each) => each.path === path);
        if (!step) throw new XalError(`${path} would not change.`, 404);
        const [now, then] = await Promise.all([step.current, step.target].map(setting.store.bytesOf));
        if (!now || !then || isBinary(now) || isBinary(then)) return null;
        return (await patchBetween(redactor.text(viewOf(now)), redactor.text(viewOf(then)))).patch;
      }),

    move: (id: string, trip: Trip, choices: Choices): Promise<Message> =>
      exclusively(id, (setting) =>
        travel(setting, trip, choices, (seq) => {
          if (trip.direction === "undo") setting.session.rewind(seq);
          else setting.session.redo();
          return setting.session;
        }),
      ),

    /** Copies the whole branch and then rewinds the copy, so that it can redo too. */
    fork: (id: string, seq: number | undefined, choices: Choices): Promise<Message> =>
      exclusively(id, async (setting) => {
        if (setting.session.head === 0) throw new XalError("There is nothing to fork yet.", 409);
        async function copy(): Promise<Session> {
          const fork = await sessions.fork(setting.session);
          setting.store.copy(id, fork.id);
          return fork;
        }
        if (seq === undefined) {
          const { id: sessionId } = await copy();
          return { type: "message", text: `Forked into session ${sessionId}.`, sessionId };
        }
        return travel(setting, { direction: "undo", seq }, choices, async (cut) => {
          const fork = await copy();
          fork.rewind(cut);
          return fork;
        });
      }),
  };
}
