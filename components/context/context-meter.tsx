import clsx from "clsx";
import { memo } from "react";
import { useShell } from "@/components/data/shell";
import { Button } from "@/components/ui/button";
import { Tooltip } from "@/components/ui/tooltip";
import { formatTokens } from "@/lib/tokens";
import { isNearLimit, percent } from "./fill";
import { useContextSize } from "./use-context";

/** Any context at all shows as a sliver, or the pie would look like an empty radio button. */
const LEAST_SHARE = 0.06;

/** A pie, since a partly drawn ring would pass for a spinner. */
function Pie({ share, className }: { share: number; className: string }) {
  const shown = Math.max(LEAST_SHARE, Math.min(1, share));
  return (
    <svg aria-hidden viewBox="0 0 14 14" fill="none" className="size-3.5 -rotate-90">
      <circle cx={7} cy={7} r={6.5} className="fill-line-strong" />
      <circle
        cx={7}
        cy={7}
        r={3.25}
        strokeWidth={6.5}
        pathLength={1}
        strokeDasharray={`${shown} 1`}
        className={className}
      />
    </svg>
  );
}

/** How full the window is. It opens the Context pane. */
export const ContextMeter = memo(function ContextMeter({ sessionId }: { sessionId: string }) {
  const { openPane } = useShell();
  const { data: size } = useContextSize(sessionId);
  if (!size) return null;
  const { tokens, contextWindow, limit } = size;
  const near = isNearLimit(size);
  const amount = contextWindow ? percent(tokens, contextWindow) : formatTokens(tokens);
  const used = `${formatTokens(tokens)}${contextWindow ? ` of ${formatTokens(contextWindow)}` : ""} tokens in the context`;
  return (
    <Tooltip text={limit ? `${used}. Compacts at ${formatTokens(limit.tokens)}.` : used}>
      <Button
        variant="ghost"
        size="sm"
        aria-label={`Context: ${amount}${contextWindow ? " full" : " tokens"}${near ? ", compacts soon" : ""}`}
        className={clsx("font-normal!", near && "text-warn!")}
        onClick={() => openPane("context")}
      >
        {contextWindow && <Pie share={tokens / contextWindow} className={near ? "stroke-warn" : "stroke-accent"} />}
        <span className={clsx(contextWindow && "max-sm:hidden")}>{amount}</span>
        {!contextWindow && <span className="-ml-0.5 max-sm:hidden">tokens</span>}
      </Button>
    </Tooltip>
  );
});
