import type { SessionMessage, StoredEvent } from "../../lib/protocol/events";
import { inStretches, READ_AT_ONCE } from "../sessions/stretches";
import type { Listener } from "./feed";
import type { LiveSession } from "./live-session";
import { isSentToClients } from "./views";

/** Subscribes from a cursor. Much to catch up on is read in stretches first, and still arrives in the one snapshot. */
export function resumeFrom(cursor: number, session: LiveSession, listener: Listener): () => void {
  if (session.head - cursor <= READ_AT_ONCE || !session.log.isOnBranch(cursor))
    return session.subscribe(listener, cursor);
  let unsubscribe: (() => void) | undefined;
  let left = false;

  async function catchUp(): Promise<void> {
    let missed: StoredEvent[] = [];
    const reached = (): number => missed.at(-1)?.seq ?? cursor;
    // Each stretch starts from the last event read, so that one which an undo and a redo hid meanwhile leaves no gap.
    await inStretches(session.head - cursor, ({ before }) => {
      if (left || !session.log.isOnBranch(reached())) return "stop";
      missed.push(...session.events({ after: reached(), before: cursor + before }));
    });
    if (left) return;
    function withMissed(message: SessionMessage): SessionMessage {
      if (message.type !== "snapshot" || message.reset) return message;
      return { ...message, events: missed.filter(isSentToClients).concat(message.events) };
    }
    unsubscribe = session.subscribe((message) => listener(withMissed(message)), reached());
    missed = [];
  }

  void catchUp();
  return () => {
    left = true;
    unsubscribe?.();
  };
}
