import { type RefCallback, useCallback, useMemo, useState } from "react";
import { Kbd } from "@/components/ui/kbd";
import { onDemand } from "@/components/ui/on-demand";
import { Segmented } from "@/components/ui/segmented";
import { Loading } from "@/components/ui/spinner";
import { plural } from "@/lib/plural";
import type { UsageReport } from "@/lib/protocol/usage";
import { formatTokens } from "@/lib/tokens";
import { VIEWS } from "@/lib/usage/arguments";
import { YEAR_WEEKS } from "@/lib/usage/calendar";
import { weeksOf } from "@/lib/usage/chart";
import { formatDate, formatShare, spanName, titleOf } from "@/lib/usage/format";
import { GUTTER, Heatmap, Legend, MIN_WEEK_WIDTH, MONTHS_HEIGHT } from "./heatmap";
import type { UsageState } from "./use-report";

const Bars = onDemand(async () => (await import("./bars")).Bars, <Loading />);

const VIEW_OPTIONS = VIEWS.map((value) => ({ value, label: titleOf(value) }));
/** Where the whole year does not fit, cells grow to what a finger can hit. */
const NARROW_WEEK_WIDTH = 16;

function useWidth(): [number, RefCallback<HTMLDivElement>] {
  const [width, setWidth] = useState(0);
  const ref = useCallback((element: HTMLDivElement | null) => {
    if (!element) return;
    setWidth(element.clientWidth);
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [width, ref];
}

function Fact({ name, value, note }: { name: string; value: string; note?: string }) {
  return (
    <div className="min-w-0 bg-canvas px-4 py-2.5">
      <dt className="text-muted text-xs">{name}</dt>
      <dd className="flex flex-wrap items-baseline gap-x-1.5">
        <span className="font-medium text-base">{value}</span> <span className="text-faint text-xs">{note}</span>
      </dd>
    </div>
  );
}

interface ActivityProps {
  report: UsageReport;
  state: UsageState;
  change(change: Partial<UsageState>): void;
}

export function Activity({ report, state: { view, metric, day }, change }: ActivityProps) {
  const [width, ref] = useWidth();
  const room = width - GUTTER;
  const count = room >= YEAR_WEEKS * MIN_WEEK_WIDTH ? YEAR_WEEKS : Math.max(1, Math.floor(room / NARROW_WEEK_WIDTH));
  const weeks = useMemo(() => weeksOf(report, count), [report, count]);
  // Every view has the heatmap's height, so that switching moves nothing.
  const height = MONTHS_HEIGHT + 7 * Math.floor(Math.max(0, room) / count);
  const charted = weeks.reduce((sum, week) => sum + week.sum[metric], 0);
  const peak = report.peakDay?.[metric];

  return (
    <section aria-label="Activity" className="rounded-md border bg-canvas">
      <div className="px-4 pt-3.5 pb-3">
        <header className="mb-3 flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
          <h2 className="text-muted">
            <span className="font-semibold text-base text-fg">
              {formatTokens(charted)} {metric === "uncached" && "uncached "}tokens
            </span>{" "}
            in {spanName(count)}
          </h2>
          <Segmented label="View" value={view} options={VIEW_OPTIONS} onChange={(next) => change({ view: next })} />
        </header>
        <div ref={ref} className="relative flex flex-col" style={{ height }}>
          {room > 0 && view === "daily" && (
            <Heatmap {...{ weeks, metric, width }} selected={day} onSelect={(date) => change({ day: date })} />
          )}
          {room > 0 && view !== "daily" && (
            <Bars {...{ weeks, metric, width, height }} cumulative={view === "cumulative"} />
          )}
        </div>
        <footer className="mt-2.5 flex h-5 items-center gap-4 text-faint text-xs">
          <span className="@2xl:flex hidden items-center gap-1">
            <Kbd>←</Kbd>
            <Kbd>→</Kbd>
            <Kbd>D</Kbd>
            <Kbd>W</Kbd>
            <Kbd className="mr-0.5">C</Kbd> View
            <Kbd className="mr-0.5 ml-3">M</Kbd> Total or uncached
          </span>
          <div className="ml-auto">
            {view === "daily" ? <Legend /> : view === "weekly" ? "Weeks start on Monday" : "Running total of all time"}
          </div>
        </footer>
      </div>
      <dl className="grid @2xl:grid-cols-4 grid-cols-2 gap-px overflow-hidden rounded-b-md border-t bg-line">
        <Fact name="Cache-read share" value={formatShare(report.cacheReadShare)} note="of input" />
        <Fact name="Peak day" value={peak ? formatTokens(peak[metric]) : "–"} note={peak && formatDate(peak.date)} />
        <Fact name="Current streak" value={plural(report.streak.current, "day")} />
        <Fact name="Best streak" value={plural(report.streak.best, "day")} />
      </dl>
    </section>
  );
}
