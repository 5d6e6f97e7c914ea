import { resolve } from "node:path";
import { XalError } from "../../lib/errors";
import type { StoredEvent } from "../../lib/protocol/events";
import type { UndoPlan, UndoPoint } from "../../lib/protocol/undo";
import type { Session } from "../agent/types";
import { readBackwards } from "../sessions/stretches";
import { planSteps, type Step } from "./plan";
import { type Recording, recoverCommands } from "./recorder";

export interface Trip {
  direction: "undo" | "redo";
  /** Undo goes back to just before this point; by default, the latest. */
  seq?: number;
}

export type Setting = Pick<Recording, "store" | "tree" | "root"> & { home: string; session: Session };

/** The part of a session that a trip takes away or brings back. */
interface Stretch {
  first: StoredEvent;
  points: UndoPoint[];
  holds(seq: number): boolean;
}

function pointsIn(events: StoredEvent[]): UndoPoint[] {
  return events.flatMap((event) => {
    const { seq, at } = event;
    if (event.type === "user_message") return [{ seq, at, text: event.text }];
    return event.type === "direct_shell" ? [{ seq, at, text: `!${event.command}` }] : [];
  });
}

/** The messages and `!commands` on the branch. */
export const pointsOf = (session: Session, after = 0): UndoPoint[] =>
  pointsIn(session.events({ types: ["user_message", "direct_shell"], after }));

function toUndo(session: Session, point?: number): Stretch {
  const [last] = session.events({ types: ["user_message", "direct_shell"], before: point && point + 1, last: 1 });
  if (!last) throw new XalError("There is nothing to undo.", 409);
  const [first = last] =
    last.type === "direct_shell" ? session.events({ types: ["turn_started"], before: last.seq, last: 1 }) : [];
  return {
    first,
    points: pointsOf(session, first.seq - 1),
    holds: (seq) => seq >= first.seq && session.events({ after: seq - 1, before: seq + 1 }).length > 0,
  };
}

async function toRedo(session: Session): Promise<Stretch> {
  const events = await readBackwards((part) => session.redoable(part));
  if (!events[0]) throw new XalError("There is nothing to redo.", 409);
  const seqs = new Set(events.map(({ seq }) => seq));
  return { first: events[0], points: pointsIn(events), holds: (seq) => seqs.has(seq) };
}

/** With `only`, the plan has just that file. */
export async function planTrip(
  setting: Setting,
  { direction, seq }: Trip,
  only?: string,
): Promise<UndoPlan & { steps: Step[]; startedAt: number; cutAt: number }> {
  const { store, session } = setting;
  const isUndo = direction === "undo";
  const { first, points, holds } = isUndo ? toUndo(session, seq) : await toRedo(session);
  const commands = () => store.commandsOf(session.id).filter((command) => holds(command.seq));
  if (commands().some(({ gap }) => !gap)) await recoverCommands(setting);
  const file = only && resolve(session.cwd, only);
  const since = await store.changesOf(session.id, { from: first.seq, file, onBranch: isUndo });
  const changes = isUndo ? since : since.filter((change) => holds(change.seq));
  const steps = await planSteps(store, changes, direction, session.cwd);
  const gaps = commands().map(
    ({ gap }) => `What shell commands changed is not covered: ${gap ?? "one is still running"}.`,
  );
  return {
    steps,
    startedAt: first.at,
    seq: isUndo ? points[0]?.seq : undefined,
    cutAt: first.seq,
    prompt: points[0]?.text ?? "",
    messages: points.length,
    files: steps.map(({ path, action, conflict, lost, during }) => ({ path, action, conflict, lost, during })),
    gaps: [...new Set(gaps)],
  };
}
