import { randomUUID } from "node:crypto";
import type { SessionSummary } from "../../lib/protocol/session";
import type { SessionRow } from "../sessions/schema";
import { LiveSession, type SessionServices } from "./live-session";
import { recover, suspendGoal } from "./recovery";
import { noSuchSession } from "./refusals";
import { summarize } from "./views";

type NewSession = Pick<SessionRow, "workspaceId" | "cwd" | "mode" | "model" | "thinking"> & Partial<SessionRow>;

/** Finds and makes sessions. One stays in memory for as long as a turn, a subscriber or a job refers to it. */
export function createDirectory(services: SessionServices) {
  const { store } = services;
  const loaded = new Map<string, WeakRef<LiveSession>>();
  const collected = new FinalizationRegistry<string>((id) => {
    if (!loaded.get(id)?.deref()) loaded.delete(id);
  });

  function load(row: SessionRow): LiveSession {
    const session = new LiveSession(row, services, row.parentId ? get(row.parentId) : undefined);
    loaded.set(row.id, new WeakRef(session));
    collected.register(session, row.id);
    return session;
  }

  function get(id: string): LiveSession {
    const session = loaded.get(id)?.deref();
    if (session?.deleted) throw noSuchSession(id);
    if (session) return session;
    const row = store.get(id);
    if (!row) throw noSuchSession(id);
    const stored = load(row);
    recover(stored);
    return stored;
  }

  function rowFor(fields: NewSession): SessionRow {
    const now = Date.now();
    const fresh = { id: randomUUID(), failed: false, previousMode: null, redo: [], createdAt: now, updatedAt: now };
    return { title: "", kind: "primary", parentId: null, ...fields, ...fresh };
  }

  return {
    get,

    summaryOf: (row: SessionRow): SessionSummary => loaded.get(row.id)?.deref()?.summary() ?? summarize(row),

    create(fields: NewSession): LiveSession {
      const row = rowFor(fields);
      store.insert(row);
      return load(row);
    },

    async fork(from: LiveSession): Promise<LiveSession> {
      // The start date is in the system prompt, and keeping it keeps the provider's cache.
      const row = { ...rowFor({ ...from.row, title: `${from.row.title} (fork)` }), createdAt: from.row.createdAt };
      await store.fork(row, from.id, from.head);
      services.changed("sessions");
      const fork = load(row);
      suspendGoal(fork, "The session was forked.");
      return fork;
    },

    async remove(session: LiveSession): Promise<void> {
      session.deleted = true;
      await store.remove(session.id).finally(() => loaded.delete(session.id));
      session.feed.publish({ type: "session_deleted" });
      services.changed("sessions");
    },
  };
}
