import { XalError } from "../../lib/errors";
import type { AssistantPart } from "../../lib/protocol/events";
import { type Model, ModelError, type ModelReply } from "../providers/types";
import { hooksOf } from "./hooks";
import { announceMode, takeWaiting } from "./intake";
import { runToolCalls } from "./tool-runner";
import type { ActiveTurn } from "./turn";

/** Asks the model and runs its tools until it gives a final answer and nothing else is waiting. */
export async function converse(turn: ActiveTurn): Promise<void> {
  const { session, workspace, signal } = turn;
  for (;;) {
    signal.throwIfAborted();
    await prepareRequest(turn);
    const { model, reply } = await requestWithRoom(turn);
    turn.rounds++;

    const calls = reply.parts.filter(
      (part): part is AssistantPart & { type: "tool_call" } => part.type === "tool_call",
    );
    if (calls.length > 0) {
      await runToolCalls(calls, { session, workspace, signal, contextWindow: model.contextWindow });
      continue;
    }
    if (reply.finish === "length")
      throw new XalError("The reply stopped at the model's output limit. Ask it to continue.");
    if (reply.finish === "refused") throw new XalError("The provider declined to answer this request.");

    for (const hook of hooksOf(workspace, session, "turnEnd")) if (!session.hasInput) await hook(turn);
    if (!session.hasInput) return;
  }
}

/** A compaction takes long, so whatever arrives during one is taken in too, and measured in its turn. */
async function prepareRequest(turn: ActiveTurn): Promise<void> {
  const { session, workspace } = turn;
  takeWaiting(session, workspace);
  announceMode(session, workspace);
  const { history } = session;
  for (const hook of hooksOf(workspace, session, "beforeRequest")) await hook(turn);
  if (session.history !== history && session.hasInput) await prepareRequest(turn);
}

/** A request that the provider finds too long gets one more try, if a plugin can shorten it. */
async function requestWithRoom(turn: ActiveTurn): Promise<{ model: Model; reply: ModelReply }> {
  const { session, workspace } = turn;
  try {
    return await request(turn);
  } catch (error) {
    if (!(error instanceof ModelError) || error.detail.kind !== "overflow") throw error;
    for (const hook of hooksOf(workspace, session, "overflow")) if (await hook(turn)) return request(turn);
    throw error;
  }
}

async function request(turn: ActiveTurn): Promise<{ model: Model; reply: ModelReply }> {
  const { session, workspace, requests } = turn;
  // A compaction takes the last announcement with it.
  announceMode(session, workspace);
  const model = await turn.model();
  const built = requests.build();
  requests.noteCacheBreak(model);
  const reply = await turn.streamReply(model, built);
  return { model, reply };
}
