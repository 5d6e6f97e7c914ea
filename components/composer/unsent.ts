// What is typed into a card or a queued message. Each tab keeps its own: one that is behind in a session would take
// another's question for closed.
import { useEffect, useEffectEvent, useState } from "react";
import { useShell } from "@/components/data/shell";
import { keysUnder } from "@/components/data/storage";
import type { SessionState } from "@/lib/protocol/session";

const RETURNED_EVENT = "xal:unsent";

interface Unsent<Value> {
  value: Value;
  /** The part that the user would have to type again. */
  words: string;
}

const keyOf = (sessionId: string, ownerId: string): string => `xal.unsent.${sessionId}.${ownerId}`;

function read<Value>(key: string): Unsent<Value> | null {
  return JSON.parse(sessionStorage.getItem(key) ?? "null");
}

function write(key: string, unsent: Unsent<unknown>): void {
  try {
    sessionStorage.setItem(key, JSON.stringify(unsent));
  } catch {
    // With storage full, it can still be sent.
  }
}

/** State that survives a reload and a visit to another session. `ownerId` is that of the ask or queued message. */
export function useUnsent<Value>(
  ownerId: string,
  initial: Value,
  wordsOf: (value: Value) => string,
): [Value, (value: Value) => void] {
  const key = keyOf(useShell().sessionId ?? "", ownerId);
  const [value, setValue] = useState(() => read<Value>(key)?.value ?? initial);
  function set(next: Value): void {
    setValue(next);
    write(key, { value: next, words: wordsOf(next).trim() });
  }
  return [value, set];
}

/** Forgets what was typed unless `request` fails. It goes first, since its owner can leave before the answer comes. */
export async function handOver(sessionId: string, ownerId: string, request: () => Promise<unknown>): Promise<void> {
  const key = keyOf(sessionId, ownerId);
  const unsent = read(key);
  sessionStorage.removeItem(key);
  try {
    await request();
  } catch (error) {
    if (unsent) write(key, unsent);
    dispatchEvent(new Event(RETURNED_EVENT));
    throw error;
  }
}

/** Gives `rescue` the words whose ask has closed, or whose message has left the queue, before they were sent. */
export function useRescue({ id, asks, queue }: SessionState, rescue: (words: string) => void): void {
  const sweep = useEffectEvent(() => {
    const owned = [...asks.map((ask) => keyOf(id, ask.id)), ...queue.map(({ clientId }) => keyOf(id, clientId))];
    for (const key of keysUnder(keyOf(id, ""), sessionStorage)) {
      if (owned.includes(key)) continue;
      const words = read(key)?.words;
      if (words) rescue(words);
      sessionStorage.removeItem(key);
    }
  });
  useEffect(() => {
    const listener = () => sweep();
    listener();
    addEventListener(RETURNED_EVENT, listener);
    return () => removeEventListener(RETURNED_EVENT, listener);
  }, [asks, queue]);
}
