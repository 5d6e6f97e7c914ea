import type { StoredEvent } from "../../lib/protocol/events";
import type { Ask } from "../../lib/protocol/session";
import type { Session } from "./types";

const KEY = "waiting-call";

type Result = { output: string; details?: { kind: "markdown"; text: string } };
/** A call begins to wait, with the result that it is due if it never stops; or, without one, it stops. */
type Entry = { callId: string; result?: Result };

function resultIfCutOff(ask: Ask): Result {
  const opening = "The server stopped before the user";
  if (ask.kind === "approval") return { output: `${opening} approved or denied this. It did not run.` };
  if (ask.kind !== "plan") return { output: `${opening} answered. Ask again if it still matters.` };
  return { output: `${opening} judged the plan. It is not approved.`, details: { kind: "markdown", text: ask.plan } };
}

/** Logs that a call only waits for the user, so that after a crash nobody need wonder whether it ran. */
export async function whileWaiting<Answer>(session: Session, ask: Ask, wait: () => Promise<Answer>): Promise<Answer> {
  const { callId } = ask;
  if (!callId) return wait();
  session.set(KEY, { callId, result: resultIfCutOff(ask) } satisfies Entry);
  return wait().finally(() => session.set(KEY, { callId } satisfies Entry));
}

/** By call id, for those that still waited at the end of `events`. */
export function resultsOfWaitingCalls(events: StoredEvent[]): Map<string, Result | undefined> {
  const entries = events.flatMap((event) =>
    event.type === "state_changed" && event.key === KEY ? (event.value as Entry) : [],
  );
  return new Map(entries.map(({ callId, result }) => [callId, result]));
}
