import { createContext, type ReactNode, use, useEffect, useMemo, useState } from "react";
import useSWR, { type SWRConfiguration, type SWRResponse, useSWRConfig } from "swr";
import { type Api, createApi } from "@/lib/client";
import { XalError } from "@/lib/errors";
import type { ServerMessage } from "@/lib/protocol/events";
import { createSessionStores, type SessionStores } from "./session-store";
import { keepSocket } from "./socket";

/** Changes that come in a burst cause one refresh. */
const REFRESH_DELAY_MS = 40;
/** The first catching up waits for the page's own requests, whose answers it would otherwise throw away. */
const FIRST_REFRESH_DELAY_MS = 400;

interface QueryKey {
  key: readonly unknown[];
  topics: readonly string[];
}

const ServerContext = createContext<{ api: Api; sessions: SessionStores } | null>(null);
const OnlineContext = createContext(true);

function browserApi(token: string, onRefused: () => void): Api {
  return createApi(async ({ method, path, body, signal }) => {
    const headers = {
      authorization: `Bearer ${encodeURIComponent(token)}`,
      ...(body && { "content-type": "application/json" }),
    };
    const response = await fetch(`/api${path}`, { method, body, signal, headers }).catch((cause: unknown) => {
      throw signal?.aborted
        ? cause
        : new XalError("Xal's server cannot be reached. Run xal to start it.", 503, { cause });
    });
    // A provider that refuses a key can be a 401 too, so only a route that does nothing else decides.
    if (response.status === 401 && method === "GET" && path === "/workspaces") onRefused();
    return {
      status: response.status,
      contentType: response.headers.get("content-type") ?? "",
      text: await response.text(),
    };
  });
}

export function ServerProvider({
  token,
  onRefused,
  children,
}: {
  token: string;
  onRefused(): void;
  children: ReactNode;
}) {
  const { cache, mutate } = useSWRConfig();
  const [online, setOnline] = useState(true);
  const server = useMemo(() => {
    const api = browserApi(token, onRefused);
    return { api, sessions: createSessionStores(api, token) };
  }, [token, onRefused]);

  useEffect(() => {
    const changed = new Set<string>();
    let failures = 0;
    function refresh(): void {
      const topics = new Set(changed);
      changed.clear();
      void mutate((query?: Partial<QueryKey>) => query?.topics?.some((topic) => topics.has(topic)) ?? false);
    }
    return keepSocket<ServerMessage>({
      token,
      path: () => "/events",
      onOpen() {
        // Also the first time: something may have changed between a query and this subscription.
        for (const key of cache.keys()) setTimeout(mutate, failures > 0 ? 0 : FIRST_REFRESH_DELAY_MS, key);
        failures = 0;
        setOnline(true);
      },
      onLost() {
        if (++failures > 1) setOnline(false);
        // A WebSocket does not tell why it was refused; a plain request does.
        server.api
          .call("GET /workspaces", { signal: AbortSignal.timeout(2000) })
          .catch(() => failures > 0 && setOnline(false));
      },
      onMessage(message) {
        if (message.type !== "changed") return;
        if (changed.size === 0) setTimeout(refresh, REFRESH_DELAY_MS);
        changed.add(message.topic);
      },
    });
  }, [token, server, cache, mutate]);

  return (
    <ServerContext value={server}>
      <OnlineContext value={online}>{children}</OnlineContext>
    </ServerContext>
  );
}

export function useServer(): { api: Api; sessions: SessionStores } {
  const server = use(ServerContext);
  if (!server) throw new Error("This component must be inside ServerProvider.");
  return server;
}

export function useApi(): Api {
  return useServer().api;
}

export function useOnline(): boolean {
  return use(OnlineContext);
}

/**
 * Loads something and keeps it fresh: it is asked for again when one of `topics` changes on the server, and after a
 * lost connection. Queries with equal keys and topics share their result. A null key loads nothing.
 */
export function useQuery<Data>(
  key: readonly unknown[] | null,
  load: (api: Api) => Promise<Data>,
  topics: readonly string[] = [],
  options?: SWRConfiguration<Data, Error>,
): SWRResponse<Data, Error> {
  const api = useApi();
  const query: QueryKey | null = key && { key, topics };
  return useSWR<Data, Error>(query, () => load(api), { shouldRetryOnError: false, dedupingInterval: 100, ...options });
}
