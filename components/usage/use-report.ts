import { useEffect, useState } from "react";
import { useApi, useQuery } from "@/components/data/server";
import { download } from "@/components/ui/download";
import type { Metric } from "@/lib/protocol/usage";
import type { View } from "@/lib/usage/arguments";

/** Other programs write the ledger without telling the server, and "today" moves on by itself. */
const REFRESH_MS = 10_000;
const PROGRESS_MS = 150;

export interface UsageState {
  view: View;
  metric: Metric;
  provider?: string;
  /** The date that the breakdown covers. */
  day?: string;
}

const timeZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

export function useReport({ provider, day }: UsageState, sessionId?: string) {
  return useQuery(
    ["usage", provider, day, sessionId],
    (api) => api.call("GET /usage", { query: { timeZone: timeZone(), provider, day, sessionId } }),
    ["usage"],
    { keepPreviousData: true, refreshInterval: REFRESH_MS },
  );
}

/** From 0 to 1, or undefined unless the ledger is being read. */
export function useReadingProgress(): number | undefined {
  // Most reports are there before the first question would be answered.
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setSlow, PROGRESS_MS, true);
    return () => clearTimeout(timer);
  }, []);
  const { data } = useQuery(slow ? ["usage-progress"] : null, (api) => api.call("GET /usage/progress"), [], {
    refreshInterval: PROGRESS_MS,
  });
  return data?.total ? data.done / data.total : undefined;
}

export function useExport(provider?: string): (format: "csv" | "json") => Promise<void> {
  const api = useApi();
  return async (format) => {
    const body = await api.call("GET /usage/export", { query: { timeZone: timeZone(), provider, format } });
    // Reading the response drops the byte-order mark that Excel needs to take a file for UTF-8.
    const text = typeof body === "string" ? `\uFEFF${body}` : `${JSON.stringify(body, null, 2)}\n`;
    download(`xal-usage${provider ? `-${provider}` : ""}.${format}`, text);
  };
}
