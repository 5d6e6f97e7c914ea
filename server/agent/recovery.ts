import type { EventOf } from "../../lib/protocol/events";
import { addUsage, NO_USAGE } from "../../lib/tokens";
import type { Streamed } from "../sessions/log";
import { UNFINISHED_CALL } from "./history";
import type { LiveSession } from "./live-session";
import { logUnfinishedReply } from "./turn";
import { resultsOfWaitingCalls } from "./waiting-calls";

const SERVER_STOPPED = "The server stopped.";

/** For a session in which nothing is at work. One that could redo is left alone, since a new event would end that. */
export function suspendGoal(session: LiveSession, reason: string): void {
  const { goal, canRedo } = session.state();
  if (goal?.status === "active" && !canRedo)
    session.append({ type: "goal_updated", goal: { ...goal, status: "suspended", reason } });
}

/** Whatever a session that was not in memory says is under way ended with an earlier server. Nothing is run again. */
export function recover(session: LiveSession): void {
  const streamed = session.log.openTurn();
  if (streamed) closeCrashedTurn(session, streamed);
  else suspendGoal(session, SERVER_STOPPED);
}

function closeCrashedTurn(session: LiveSession, streamed: Streamed): void {
  const [opening] = session.events({ types: ["turn_started"], last: 1 });
  const events = session.events({ after: opening?.seq });
  const unfinished = new Map<string, EventOf<"tool_started">>();
  let usage = NO_USAGE;
  for (const event of events) {
    if (event.type === "tool_started") unfinished.set(event.callId, event);
    if (event.type === "tool_finished" || event.type === "direct_shell") unfinished.delete(event.callId);
    if (event.type === "assistant_message" && event.usage) usage = addUsage(usage, event.usage);
  }
  const durationMs = opening ? (events.at(-1) ?? opening).at - opening.at : 0;
  const waiting = resultsOfWaitingCalls(events);

  session.atomically(() => {
    if ([...unfinished.keys()].some((callId) => waiting.get(callId)))
      session.append({ type: "info", text: "This was waiting for your answer, so it was not carried out." });
    const askedByModel = events.some(({ type }) => type === "assistant_message");
    for (const { callId, name, subject } of unfinished.values()) {
      const output = UNFINISHED_CALL;
      if (askedByModel)
        session.append({
          type: "tool_finished",
          callId,
          name,
          status: "interrupted",
          output,
          durationMs: 0,
          ...waiting.get(callId),
        });
      else session.append({ type: "direct_shell", callId, command: subject, output, exitCode: null });
    }
    if (!events.findLast((event) => event.type === "assistant_message")?.interrupted)
      logUnfinishedReply(session, streamed);
    suspendGoal(session, SERVER_STOPPED);
    session.append({ type: "turn_interrupted", reason: "crash", usage, durationMs });
    session.log.closeTurn();
  });
}
