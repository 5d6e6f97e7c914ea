import type { InFlight, Retry, SessionMessage } from "../../lib/protocol/events";
import type { Redactor } from "../permissions/types";

const TOOL_TAIL = 16_000;
const TOOL_FLUSH_MS = 50;

export type Listener = (message: SessionMessage) => void;
export type Feed = ReturnType<typeof createFeed>;

/** Carries one session's messages to its subscribers, and remembers what is in flight for those who come late. */
export function createFeed(redactor: Redactor) {
  const listeners = new Set<Listener>();
  const inFlight: InFlight = { text: "", reasoning: "", toolOutput: {} };
  let redacting = { text: redactor.stream(), reasoning: redactor.stream() };
  let unsent: { kind: "text" | "reasoning"; text: string } | undefined;

  function flush(): void {
    if (!unsent) return;
    const { kind, text } = unsent;
    unsent = undefined;
    inFlight[kind] += text;
    inFlight.retry = undefined;
    for (const listener of listeners) listener({ type: `${kind}_delta`, text });
  }

  function publish(message: SessionMessage): void {
    flush();
    for (const listener of listeners) listener(message);
  }

  /** Deltas that arrive together leave as one message. */
  function stream(kind: "text" | "reasoning", text: string): void {
    if (!text) return;
    if (unsent?.kind !== kind) flush();
    if (unsent) {
      unsent.text += text;
      return;
    }
    unsent = { kind, text };
    setImmediate(flush);
  }

  function clearReply(): void {
    flush();
    Object.assign(inFlight, { text: "", reasoning: "", retry: undefined });
    redacting = { text: redactor.stream(), reasoning: redactor.stream() };
  }

  return {
    publish,
    clearReply,
    isHeard: (): boolean => listeners.size > 0,

    inFlight(): InFlight {
      flush();
      return inFlight;
    },

    subscribe(listener: Listener): void {
      flush();
      listeners.add(listener);
    },

    unsubscribe(listener: Listener): void {
      listeners.delete(listener);
    },

    delta: (kind: "text" | "reasoning", text: string): void => stream(kind, redacting[kind].push(text)),

    /** Lets go of what was held back as the possible start of a secret. */
    endReply(): void {
      stream("reasoning", redacting.reasoning.end());
      stream("text", redacting.text.end());
    },

    retry(retry: Retry): void {
      clearReply();
      inFlight.retry = redactor.json(retry);
      publish({ type: "retry_scheduled", ...inFlight.retry });
    },

    /** However fast a command prints, subscribers get only its tail, twenty times a second. */
    toolOutput(callId: string): { emit(text: string): void; end(): void } {
      let hiding: ReturnType<Redactor["stream"]> | undefined;
      let pending = "";
      let timer: NodeJS.Timeout | undefined;
      let ended = false;
      function send(): void {
        inFlight.toolOutput[callId] = ((inFlight.toolOutput[callId] ?? "") + pending).slice(-TOOL_TAIL);
        if (pending) publish({ type: "tool_output", callId, text: pending });
        pending = "";
        timer = undefined;
      }
      return {
        emit(text) {
          if (ended) return;
          hiding ??= redactor.stream();
          pending = (pending + hiding.push(text)).slice(-TOOL_TAIL);
          timer ??= setTimeout(send, TOOL_FLUSH_MS);
        },
        end() {
          ended = true;
          clearTimeout(timer);
          delete inFlight.toolOutput[callId];
        },
      };
    },
  };
}
