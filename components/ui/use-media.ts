import { useSyncExternalStore } from "react";

function onResize(listener: () => void): () => void {
  addEventListener("resize", listener);
  return () => removeEventListener("resize", listener);
}

export function useMedia(query: string): boolean {
  return useSyncExternalStore(onResize, () => matchMedia(query).matches);
}
