import { useMemo, useSyncExternalStore } from "react";

/** `/s/ID` is a session, `/s/ID?at=SEQ` a place in it, and `/?workspace=ID` a new chat. */
interface Address {
  sessionId?: string;
  seq?: number;
  workspaceId?: string;
}

const CHANGED = "xal:address";

export function hrefOf({ sessionId, seq, workspaceId }: Address): string {
  if (sessionId) return `/s/${encodeURIComponent(sessionId)}${seq === undefined ? "" : `?at=${seq}`}`;
  return workspaceId ? `/?${new URLSearchParams({ workspace: workspaceId })}` : "/";
}

/** All these addresses are one page, so going between them asks the server for nothing. */
export function goTo(address: Address, how: "pushState" | "replaceState" = "pushState"): void {
  const href = hrefOf(address);
  if (href !== currentHref()) history[how](null, "", href);
  dispatchEvent(new Event(CHANGED));
}

function currentHref(): string {
  return location.pathname + location.search;
}

function subscribe(listener: () => void): () => void {
  for (const type of ["popstate", CHANGED]) addEventListener(type, listener);
  return () => {
    for (const type of ["popstate", CHANGED]) removeEventListener(type, listener);
  };
}

export function useAddress(): Address {
  const href = useSyncExternalStore(subscribe, currentHref);
  return useMemo(() => {
    const { pathname, searchParams } = new URL(href, location.origin);
    const sessionId = /^\/s\/([\w.~-]+)/.exec(pathname)?.[1];
    return sessionId
      ? { sessionId, seq: Number(searchParams.get("at")) || undefined }
      : { workspaceId: searchParams.get("workspace") || undefined };
  }, [href]);
}
