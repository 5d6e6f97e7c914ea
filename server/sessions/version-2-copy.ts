import type { SessionEvent } from "../../lib/protocol/events";
import type { LiveSession } from "../agent/live-session";
import type { Redactor } from "../permissions/types";
import type { Pace } from "./version-2-files";

const PAGE_EVENTS = 200;

export interface Copying {
  redactor: Redactor;
  pace: Pace;
  /** Runs in each transaction that moves the head. */
  moved(): void;
}

/** How many of `events` the log already begins with, and the `seq` of the first that it should not hold. */
async function compare({ log }: LiveSession, events: SessionEvent[], { redactor, pace }: Copying) {
  let same = 0;
  for (let after = 0; after < log.head(); after += PAGE_EVENTS) {
    for (const { seq, at: _, ...stored } of log.read({ after, before: after + PAGE_EVENTS + 1 })) {
      const wanted = events[same];
      if (!wanted || JSON.stringify(redactor.json(wanted)) !== JSON.stringify(stored)) return { same, stale: seq };
      same++;
    }
    if (pace.due()) await pace.rest();
  }
  return { same };
}

/** Makes a session's log equal to `events`, redacted, in short transactions. What already matches stays. */
export async function copyEvents(session: LiveSession, events: SessionEvent[], at: number, copying: Copying) {
  const { redactor, pace, moved } = copying;
  const { same, stale } = await compare(session, events, copying);
  if (stale !== undefined) {
    session.atomically(() => {
      // Deleted rather than kept for redo: an event may differ because it holds a secret that was unknown at the time.
      session.log.eraseFrom(stale);
      moved();
    });
  }
  const waiting = events.slice(same).reverse();
  while (waiting.length > 0) {
    session.atomically(() => {
      for (let event = waiting.pop(); event; event = pace.due() ? undefined : waiting.pop())
        session.log.append(redactor.json(event), at);
      moved();
    });
    if (pace.due()) await pace.rest();
  }
}
