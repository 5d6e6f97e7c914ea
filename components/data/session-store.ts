import type { Api } from "@/lib/client";
import { XalError } from "@/lib/errors";
import type { InFlight, SessionMessage, StoredEvent } from "@/lib/protocol/events";
import type { SessionState } from "@/lib/protocol/session";
import { keepSocket } from "./socket";

/** Sessions that were left stay in memory, so that going back to one needs only what it missed. */
const KEPT_SESSIONS = 8;
const TOOL_OUTPUT_TAIL = 16_000;
/** Streamed text reads no better for being drawn more often, and scrolling and typing need the frames between. */
const DRAW_INTERVAL_MS = 40;

export interface SessionView {
  /** Missing until the stream has opened. */
  session?: SessionState;
  /** The loaded end of the log. */
  events: readonly StoredEvent[];
  hasEarlier: boolean;
  inFlight: InFlight;
  /** The session was deleted or never existed. */
  gone: boolean;
}

interface SessionStore {
  /** The stream is open while anyone listens. Listeners are called at most 25 times a second. */
  subscribe(listener: () => void): () => void;
  current(): SessionView;
  /** Loads one earlier page, or as many as it takes to reach the event `until`. */
  loadEarlier(until?: number): Promise<void>;
  /** Shows a session that was just created, without waiting for its stream. */
  seed(session: SessionState): void;
  inUse(): boolean;
}

export type SessionStores = (id: string) => SessionStore;

const NOTHING_IN_FLIGHT: InFlight = { text: "", reasoning: "", toolOutput: {} };
export const EMPTY_VIEW: SessionView = { events: [], hasEarlier: false, inFlight: NOTHING_IN_FLIGHT, gone: false };

function inFlightAfter(inFlight: InFlight, event: StoredEvent): InFlight {
  switch (event.type) {
    case "assistant_message":
    case "compacted":
      return { ...NOTHING_IN_FLIGHT, toolOutput: inFlight.toolOutput };
    case "tool_finished":
    case "direct_shell": {
      const { [event.callId]: _finished, ...toolOutput } = inFlight.toolOutput;
      return { ...inFlight, toolOutput };
    }
    case "turn_ended":
    case "turn_failed":
    case "turn_interrupted":
      return NOTHING_IN_FLIGHT;
    default:
      return inFlight;
  }
}

function applyMessage(view: SessionView, message: SessionMessage): SessionView {
  const { inFlight } = view;
  switch (message.type) {
    case "heartbeat":
      return view;
    case "snapshot": {
      const log = message.reset
        ? { events: message.events, hasEarlier: message.hasEarlier }
        : { events: [...view.events, ...message.events] };
      return { ...view, ...log, session: message.session, inFlight: message.inFlight };
    }
    case "session_updated":
      return { ...view, session: message.session };
    case "session_deleted":
      return { ...view, gone: true };
    case "text_delta":
      return { ...view, inFlight: { ...inFlight, retry: undefined, text: inFlight.text + message.text } };
    case "reasoning_delta":
      return { ...view, inFlight: { ...inFlight, retry: undefined, reasoning: inFlight.reasoning + message.text } };
    case "tool_output": {
      const tail = ((inFlight.toolOutput[message.callId] ?? "") + message.text).slice(-TOOL_OUTPUT_TAIL);
      return { ...view, inFlight: { ...inFlight, toolOutput: { ...inFlight.toolOutput, [message.callId]: tail } } };
    }
    case "retry_scheduled":
      return { ...view, inFlight: { ...inFlight, text: "", reasoning: "", retry: message } };
    default:
      return { ...view, events: [...view.events, message], inFlight: inFlightAfter(inFlight, message) };
  }
}

function createSessionStore(api: Api, token: string, id: string): SessionStore {
  const listeners = new Set<() => void>();
  let latest = EMPTY_VIEW;
  let shown = latest;
  let pending: ReturnType<typeof setTimeout> | undefined;
  let flushedAt = 0;
  let close: (() => void) | undefined;
  let loading: Promise<void> | undefined;

  function flush(): void {
    clearTimeout(pending);
    flushedAt = performance.now();
    pending = undefined;
    shown = latest;
    for (const listener of listeners) listener();
  }

  function update(view: SessionView): void {
    if (view === latest) return;
    latest = view;
    if (view.gone) close?.();
    if (!shown.session) flush();
    else pending ??= setTimeout(flush, flushedAt + DRAW_INTERVAL_MS - performance.now());
  }

  function open(): () => void {
    return keepSocket<SessionMessage>({
      token,
      path() {
        const cursor = latest.events.at(-1)?.seq;
        return `/sessions/${encodeURIComponent(id)}/events${cursor === undefined ? "" : `?after=${cursor}`}`;
      },
      onMessage: (message) => update(applyMessage(latest, message)),
      onLost() {
        api.call("GET /sessions/:id", { param: { id }, signal: AbortSignal.timeout(2000) }).catch((error: unknown) => {
          if (error instanceof XalError && error.status === 404) update({ ...latest, gone: true });
        });
      },
    });
  }

  async function loadPage(): Promise<void> {
    const first = latest.events[0];
    if (!first || !latest.hasEarlier) return;
    const page = await api.call("GET /sessions/:id/log", { param: { id }, query: { before: first.seq } });
    // An undo may have replaced the log meanwhile.
    if (latest.events[0] !== first) return;
    update({ ...latest, events: [...page.events, ...latest.events], hasEarlier: page.hasEarlier });
    flush();
  }

  return {
    current: () => shown,
    inUse: () => listeners.size > 0,
    seed: (session) => update({ session, ...latest }),
    async loadEarlier(until = Infinity) {
      do {
        loading ??= loadPage().finally(() => {
          loading = undefined;
        });
        await loading;
      } while (latest.hasEarlier && (latest.events[0]?.seq ?? 0) > until);
    },
    subscribe(listener) {
      listeners.add(listener);
      if (!latest.gone) close ??= open();
      return () => {
        listeners.delete(listener);
        // One component may leave in the same commit in which another arrives.
        queueMicrotask(() => {
          if (listeners.size > 0) return;
          close?.();
          close = undefined;
        });
      };
    },
  };
}

export function createSessionStores(api: Api, token: string): SessionStores {
  const stores = new Map<string, SessionStore>();
  return (id) => {
    const known = stores.get(id);
    if (known) return known;
    const idle = [...stores].filter(([, store]) => !store.inUse());
    for (const [oldId] of idle.slice(0, -KEPT_SESSIONS)) stores.delete(oldId);
    const store = createSessionStore(api, token, id);
    stores.set(id, store);
    return store;
  };
}
