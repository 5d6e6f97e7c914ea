import clsx from "clsx";
import { FoldVertical } from "lucide-react";
import { useSend } from "@/components/data/send";
import { useSessionView } from "@/components/data/session";
import type { PaneProps } from "@/components/data/shell";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Section } from "@/components/ui/section";
import { Loading } from "@/components/ui/spinner";
import type { CompactionLimit, ContextSize } from "@/lib/protocol/context";
import { formatTokens } from "@/lib/tokens";
import { CacheChart } from "./cache-chart";
import { isNearLimit, percent } from "./fill";
import { PartList } from "./part-list";
import { useContextReport } from "./use-context";

const REASONS: Record<CompactionLimit["source"], string> = {
  window: "80% of the window",
  provider: "the provider's limit",
  saved: "your saved limit",
};

function CompactButton({ sessionId }: PaneProps) {
  const send = useSend(sessionId);
  const possible = useSessionView(
    sessionId,
    ({ events, session }) => events.length > 0 && (session?.status === "idle" || session?.status === "failed"),
  );

  return (
    <Button size="sm" icon={FoldVertical} disabled={!possible} onClick={() => send("/compact")}>
      Compact now
    </Button>
  );
}

function WindowBar({ size }: { size: ContextSize }) {
  const { tokens, contextWindow, limit } = size;
  if (!contextWindow || !limit) {
    return (
      <p className="mt-2 text-muted">
        This model's window is not known, so the conversation is compacted only when the provider refuses a request.
      </p>
    );
  }
  const along = (value: number): string => `${Math.min(100, (100 * value) / contextWindow)}%`;
  return (
    <>
      <div aria-hidden className="relative mt-3 h-2 rounded-full bg-hover">
        <div className="h-full min-w-1 rounded-full bg-accent-solid" style={{ width: along(tokens) }} />
        <div className="absolute -inset-y-1 w-px bg-faint" style={{ left: along(limit.tokens) }} />
      </div>
      <p className="mt-2 flex flex-wrap justify-between gap-x-4 text-muted text-xs">
        <span>
          Compacts at {formatTokens(limit.tokens)}, {REASONS[limit.source]}
        </span>
        <span className={clsx(isNearLimit(size) && "font-medium text-warn")}>
          {tokens < limit.tokens ? `${formatTokens(limit.tokens - tokens)} to go` : "Before the next request"}
        </span>
      </p>
    </>
  );
}

export function ContextPane({ sessionId }: PaneProps) {
  const { data: report, error } = useContextReport(sessionId);
  if (!report) {
    if (!error) return <Loading />;
    return (
      <Callout tone="danger" title="Could not measure the context" className="m-3">
        {error.message}
      </Callout>
    );
  }
  const { tokens, contextWindow, measured, parts, requests } = report;
  return (
    <div className="p-4">
      <div>
        <div className="flex items-start justify-between gap-3">
          <div>
            <p className="text-muted">
              <span className="font-semibold text-fg text-lg">{formatTokens(tokens)}</span>
              {contextWindow
                ? ` of ${formatTokens(contextWindow)} tokens, ${percent(tokens, contextWindow)}`
                : " tokens"}
            </p>
            <p className="text-faint text-xs">{measured ? "From the provider's last count" : "Estimated"}</p>
          </div>
          <CompactButton sessionId={sessionId} />
        </div>
        <WindowBar size={report} />
      </div>
      <Section title="What fills it">
        <PartList parts={parts} total={tokens} />
      </Section>
      <Section title="Cache">
        <CacheChart requests={requests} />
      </Section>
    </div>
  );
}
