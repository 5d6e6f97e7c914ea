import type { Snapshot, StoredEvent } from "../../lib/protocol/events";
import type { SessionStatus, SessionSummary } from "../../lib/protocol/session";
import type { SessionLog } from "../sessions/log";
import type { SessionRow } from "../sessions/schema";

export function summarize(row: SessionRow, status: SessionStatus = row.failed ? "failed" : "idle"): SessionSummary {
  const { id, title, cwd, workspaceId, kind, parentId, createdAt, updatedAt } = row;
  return { id, title, cwd, workspaceId, kind, parentId: parentId ?? undefined, status, createdAt, updatedAt };
}

export const isSentToClients = ({ type }: StoredEvent): boolean => type !== "state_changed";

/** What follows `after`, or the newest page when there is no cursor or undo has taken it off the branch. */
export function eventsSince(log: SessionLog, after?: number): Pick<Snapshot, "reset" | "events" | "hasEarlier"> {
  if (after === undefined || !log.isOnBranch(after)) return { reset: true, ...log.page() };
  const missed = log.read({ after }).filter(isSentToClients);
  return { reset: false, events: missed, hasEarlier: false };
}
