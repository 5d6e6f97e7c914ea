import { randomUUID } from "node:crypto";
import { XalError } from "../../lib/errors";
import type { TurnOutcome } from "../../lib/protocol/events";
import type { SessionSettings } from "../../lib/protocol/requests";
import type { QueuedMessage, SendResult } from "../../lib/protocol/session";
import type { Redactor } from "../permissions/types";
import type { Store } from "../sessions/store";
import { workspaceIdOf } from "../workspace/root";
import { createAsks } from "./asks";
import { createDirectory } from "./directory";
import { type Intent, interpret } from "./dispatch";
import type { LiveSession } from "./live-session";
import { converse } from "./loop";
import { sessionIsWorking } from "./refusals";
import { createRequestBuilder } from "./request";
import { checkMode, placeIn, resolveSettings } from "./settings";
import { modelOf, startTurn } from "./turn";
import type { SessionControl, Workspace } from "./types";

const REMEMBERED_SENDS = 1000;
const MAX_QUEUED = 100;

export interface AgentServices {
  store: Store;
  redactor: Redactor;
  changed(topic: string): void;
  workspaceOf(id: string): Promise<Workspace>;
  stopJobs(sessionId: string): Promise<void>;
  /** Frees whatever else was kept for a deleted session. */
  forget(sessionId: string): Promise<void>;
  report(error: unknown): void;
}

export type Agent = ReturnType<typeof createAgent>;

/** Takes messages for every session of a server, and runs their turns. */
export function createAgent({ store, redactor, changed, workspaceOf, stopJobs, forget, report }: AgentServices) {
  const asks = createAsks();
  const directory = createDirectory({ store, redactor, asks, changed, wake, hasWritingAgents });
  const working = new Set<LiveSession>();
  const sends = new Map<string, Promise<SendResult>>();
  let closing = false;

  function begin(session: LiveSession, workspace: Workspace, options: Parameters<typeof startTurn>[2]): void {
    if (closing) throw new XalError("The server is stopping.", 503);
    const { outcome } = startTurn(session, workspace, options);
    working.add(session);
    outcome.then((ended) => afterTurn(session, workspace, ended)).catch(report);
  }

  /** An interruption or a failure holds the queue, so that nothing runs until the user has seen why it stopped. */
  function afterTurn(session: LiveSession, workspace: Workspace, outcome: TurnOutcome): void {
    if (session.busy) return;
    working.delete(session);
    if (outcome.type === "turn_ended" && session.queue.length > 0) reply(session, workspace, []);
    else session.emptyInbox(outcome.type === "turn_ended");
  }

  function reply(session: LiveSession, workspace: Workspace, messages: QueuedMessage[]): void {
    const model = modelOf(session, workspace);
    if (!session.row.model) session.update({ model });
    begin(session, workspace, { messages, typed: messages[0]?.text, work: converse });
  }

  function hasWritingAgents(session: LiveSession): boolean {
    return [...working].some(
      ({ parent, cwd, row }) => parent?.lineage.includes(session) && cwd === session.cwd && row.mode !== "plan",
    );
  }

  /** A headless run has nobody left to read another turn. */
  function wake(session: LiveSession): void {
    if (!session.workspace?.host.launch.interactive || closing) return;
    workspaceOf(session.workspace.id)
      .then((workspace) => resume(session, workspace))
      .catch(report);
  }

  async function resume(session: LiveSession, workspace: Workspace): Promise<void> {
    await session.loadHistory();
    await session.unlocked();
    if (!session.busy) reply(session, workspace, []);
  }

  async function take(
    session: LiveSession,
    workspace: Workspace,
    message: QueuedMessage,
    verbatim = false,
  ): Promise<SendResult> {
    if (session.log.hasMessage(message.clientId)) return { type: "started" };
    if (session.queue.some(({ clientId }) => clientId === message.clientId)) return { type: "queued" };
    if (!message.text.trim() && !message.images?.length) throw new XalError("The message is empty.");
    placeIn(session, workspace);
    const intent: Intent = verbatim ? { type: "prompt" } : await interpret(message.text, session, workspace);
    if (intent.type === "message" || intent.type === "view") return redactor.json(intent);

    await session.loadHistory();
    await session.unlocked();
    if (intent.type === "work") {
      if (session.busy) throw sessionIsWorking();
      begin(session, workspace, { typed: message.text, work: intent.run });
      return { type: "started" };
    }
    const expanded = { ...message, modelText: intent.modelText };
    if (!session.busy) {
      reply(session, workspace, [expanded]);
      return { type: "started" };
    }
    if (session.queue.length >= MAX_QUEUED)
      throw new XalError(`At most ${MAX_QUEUED} messages can wait in the queue.`, 409);
    session.setQueue([...session.queue, expanded]);
    session.announce();
    return { type: "queued" };
  }

  /** The log remembers messages by client id. This also covers commands, and a copy that overtakes the first. */
  function send(
    session: LiveSession,
    workspace: Workspace,
    request: Parameters<SessionControl["send"]>[1],
  ): Promise<SendResult> {
    const { clientId = randomUUID(), text, images, outputSchema } = request;
    const key = `${session.id}/${clientId}`;
    const result =
      sends.get(key) ?? take(session, workspace, { clientId, text, images, outputSchema }, request.verbatim);
    sends.set(key, result);
    result.catch(() => sends.delete(key));
    if (sends.size > REMEMBERED_SENDS) sends.delete(sends.keys().next().value ?? "");
    return result;
  }

  /** Without `text`, withdraws the message. */
  async function editQueued(
    session: LiveSession,
    workspace: Workspace,
    clientId: string,
    text?: string,
  ): Promise<void> {
    const intent = text === undefined ? undefined : await interpret(text, session, workspace);
    if (intent && intent.type !== "prompt") throw new XalError("Only a prompt can wait in the queue.");
    if (!session.queue.some((message) => message.clientId === clientId))
      throw new XalError("That message has already been sent.", 409);
    session.setQueue(
      session.queue.flatMap((message) => {
        if (message.clientId !== clientId) return [message];
        return text === undefined ? [] : [{ ...message, text, modelText: intent?.modelText }];
      }),
    );
    session.announce();
  }

  function configure(session: LiveSession, workspace: Workspace, settings: SessionSettings): void {
    placeIn(session, workspace);
    session.update(resolveSettings(workspace, settings, session.row));
    session.announce();
  }

  async function remove(session: LiveSession): Promise<void> {
    await session.interrupt();
    for (const id of store.childrenOf(session.id)) await remove(directory.get(id));
    await stopJobs(session.id);
    // A job's last word may have started another turn.
    await session.interrupt();
    await session.unlocked();
    await session.exclusive(() => directory.remove(session));
    await forget(session.id);
  }

  function controlFor(current: () => Workspace): SessionControl {
    const live = ({ id }: { id: string }): LiveSession => directory.get(id);
    return {
      get: directory.get,
      fork: (session) => directory.fork(live(session)),
      send: (session, message) => send(live(session), current(), message),
      configure: (session, settings) => configure(live(session), current(), settings),
      buildRequest: (session) => createRequestBuilder(live(session), current()).build(),
      createAgent({ parent, title, mode, cwd = parent.cwd }) {
        const fields = { title: redactor.text(title), mode: checkMode(mode, current()), cwd };
        return directory.create({ ...live(parent).row, ...fields, kind: "subagent", parentId: parent.id });
      },
    };
  }

  // Loading a session closes a turn that a crash left open.
  for (const id of store.withOpenTurns()) directory.get(id);

  return {
    get: directory.get,
    summaryOf: directory.summaryOf,
    answer: asks.answer,
    send,
    resume,
    editQueued,
    configure,
    remove,
    controlFor,
    runningTurns: (): number => working.size,

    create(workspace: Workspace, settings: SessionSettings): LiveSession {
      const { cwd } = workspace.host.launch;
      return directory.create({ cwd, workspaceId: workspaceIdOf(cwd), ...resolveSettings(workspace, settings) });
    },

    async close(): Promise<void> {
      closing = true;
      await Promise.all([...working].map((session) => session.interrupt("shutdown")));
    },
  };
}
