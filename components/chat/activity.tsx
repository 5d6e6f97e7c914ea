import { Hand, RefreshCw } from "lucide-react";
import { useOnline } from "@/components/data/server";
import { useSession, useSessionView } from "@/components/data/session";
import { Elapsed } from "@/components/ui/elapsed";
import { formatSeconds } from "@/components/ui/format";
import { Spinner } from "@/components/ui/spinner";
import { useNow } from "@/components/ui/use-now";
import type { Retry } from "@/lib/protocol/events";
import { Line } from "./line";

import { useTranscriptScope } from "./transcript-context";

function RetryCountdown({ retry: { retryAt, attempt, maxAttempts, reason } }: { retry: Retry }) {
  const seconds = Math.ceil((retryAt - useNow(250)) / 1000);
  return (
    <Line
      icon={<RefreshCw className="text-warn" />}
      label={seconds > 0 ? `Retrying in ${formatSeconds(seconds)}` : "Retrying"}
      outcome={`Attempt ${attempt} of ${maxAttempts}`}
    >
      <p className="wrap-anywhere -mt-1 text-faint text-xs">{reason}</p>
    </Line>
  );
}

/** The transcript's last row: what the turn is doing now. */
export function Activity({ since }: { since?: number }) {
  const { sessionId } = useTranscriptScope();
  const session = useSession(sessionId);
  const online = useOnline();
  const retry = useSessionView(sessionId, (view) => view.inFlight.retry);
  if (!online) return null;
  if (retry) return <RetryCountdown retry={retry} />;
  if (session?.status === "waiting") return <Line icon={<Hand className="text-warn" />} label="Waiting for you" />;
  if (session?.status !== "working") return null;
  return (
    <Line
      icon={<Spinner className="text-accent" />}
      label={session.activity ?? "Working"}
      outcome={since !== undefined && <Elapsed since={since} />}
    />
  );
}
