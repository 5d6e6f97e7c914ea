import { useCallback, useMemo, useSyncExternalStore } from "react";

function subscribe(listener: () => void): () => void {
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

/** Keeps a text for all of this browser's tabs. An empty one is removed. */
export function store(key: string, text: string): void {
  if (text) localStorage.setItem(key, text);
  else localStorage.removeItem(key);
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent("storage", { key }));
}

export function keysUnder(prefix: string, storage = localStorage): string[] {
  return Object.keys(storage)
    .filter((key) => key.startsWith(prefix))
    .sort();
}

/** The stored texts whose keys start with `prefix`, as they change. */
export function useStored(prefix: string): Map<string, string> {
  const json = useSyncExternalStore(subscribe, () =>
    JSON.stringify(keysUnder(prefix).map((key) => [key, localStorage.getItem(key)])),
  );
  return useMemo(() => new Map(JSON.parse(json)), [json]);
}

/** An on/off preference of this browser. Off until it is set. */
export function usePreference(name: string): [on: boolean, set: (on: boolean) => void] {
  const key = `xal.${name}`;
  return [useStored(key).has(key), useCallback((on) => store(key, on ? "on" : ""), [key])];
}
