import clsx from "clsx";
import { ArrowDown } from "lucide-react";
import { memo, type ReactNode, useCallback, useEffect, useLayoutEffect, useMemo, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { useServer } from "@/components/data/server";
import { useSessionView } from "@/components/data/session";
import { IconButton } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { ErrorBoundary } from "@/components/ui/error-boundary";
import { ScrollArea } from "@/components/ui/scroll-area";
import { useAttempt } from "@/components/ui/toast";
import { nextPartKey, type Row } from "@/lib/transcript";
import { Activity } from "./activity";
import { AssistantText, Reasoning } from "./assistant-text";
import { EventRow } from "./event-row";
import { Lookups, ToolCall } from "./tool-call";
import { TranscriptContext } from "./transcript-context";
import { TurnFooter } from "./turn-footer";
import { useFollow } from "./use-follow";
import { useTranscript } from "./use-transcript";

const TOP_MARGIN_PX = 12;
const LOAD_EARLIER_PX = 1200;

/** A stored row, or text that is still streaming. */
type Item = Row | { key: string; kind: "text" | "reasoning"; text?: undefined };

const ItemContent = memo(function ItemContent({ item }: { item: Item }): ReactNode {
  switch (item.kind) {
    case "text":
      return <AssistantText text={item.text} />;
    case "reasoning":
      return <Reasoning id={item.key} text={item.text} />;
    case "calls":
      return item.calls.length > 1 ? (
        <Lookups id={item.key} calls={item.calls} />
      ) : (
        item.calls[0] && <ToolCall call={item.calls[0]} />
      );
    case "event":
      return <EventRow event={item.event} />;
    case "outcome":
      return <TurnFooter row={item} />;
  }
});

/** Any session's conversation, live. Give it `key={sessionId}` and a flex column to fill. `focusSeq` names an event to scroll to. */
export function Transcript({ sessionId, focusSeq }: { sessionId: string; focusSeq?: number }) {
  const { sessions } = useServer();
  const attempt = useAttempt();
  const { events, transcript, prepended } = useTranscript(sessionId);
  const hasEarlier = useSessionView(sessionId, (view) => view.hasEarlier);
  const reasoning = useSessionView(sessionId, (view) => view.inFlight.reasoning !== "");
  const writing = useSessionView(sessionId, (view) => view.inFlight.text !== "");
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const [follow, away] = useFollow(scroller);
  const scope = useMemo(
    () => ({ sessionId, disclosures: new Map<string, boolean>(), holdPosition: follow.pause }),
    [sessionId, follow],
  );

  const items = useMemo(() => {
    const streaming = [...(reasoning ? ["reasoning" as const] : []), ...(writing ? ["text" as const] : [])];
    const live = streaming.map((kind): Item => ({ key: nextPartKey(transcript, kind), kind }));
    return [...transcript.rows, ...live, "activity" as const];
  }, [transcript, reasoning, writing]);

  // The list must be told in exactly the render that adds rows at its start.
  const drawn = useRef(transcript);
  const shift = prepended && drawn.current !== transcript;
  useLayoutEffect(() => {
    drawn.current = transcript;
  });

  const loadEarlier = useCallback(
    (until?: number) => void attempt(sessions(sessionId).loadEarlier(until)),
    [attempt, sessions, sessionId],
  );
  function loadEarlierIfNearTop(): void {
    if (hasEarlier && (scroller.current?.scrollTop ?? 0) < LOAD_EARLIER_PX) loadEarlier();
  }
  function loadEarlierIfShort(): void {
    if (hasEarlier && scroller.current?.scrollHeight === scroller.current?.clientHeight) loadEarlier();
  }
  // A reader who is at the very top when a page arrives causes no further scroll event.
  useEffect(() => {
    if (away) loadEarlierIfNearTop();
  }, [away, events[0]]);

  const focusLoaded = focusSeq !== undefined && (!hasEarlier || (events[0]?.seq ?? 0) <= focusSeq);
  const focusIndex = focusLoaded ? transcript.rows.findLastIndex((row) => row.seq <= focusSeq) : -1;
  const focusKey = transcript.rows[focusIndex]?.key;

  useEffect(() => {
    if (focusSeq !== undefined && !focusLoaded) loadEarlier(focusSeq);
  }, [focusSeq, focusLoaded, loadEarlier]);
  // Earlier pages change the index, and must not scroll again.
  useEffect(() => {
    if (focusKey === undefined) return;
    follow.pause();
    // The list scrolls a moment later, and until then a view that is still at its end would be followed again.
    scroller.current?.scrollTo(0, list.current?.getItemOffset(focusIndex) ?? 0);
    list.current?.scrollToIndex(focusIndex, { align: "center" });
  }, [focusKey, follow]);

  return (
    <div className="@container relative flex min-h-0 flex-1 flex-col">
      <ScrollArea
        role="region"
        ref={scroller}
        aria-label="Transcript"
        className="min-h-0 flex-1 [overflow-anchor:none] sm:[scrollbar-gutter:stable_both-edges]"
      >
        <div style={{ height: TOP_MARGIN_PX }} />
        <TranscriptContext value={scope}>
          <Virtualizer
            ref={list}
            data={items}
            shift={shift}
            startMargin={TOP_MARGIN_PX}
            bufferSize={400}
            onScroll={loadEarlierIfNearTop}
            onResize={loadEarlierIfShort}
          >
            {(item) => (
              <div key={item === "activity" ? item : item.key} className="max-sm:px-4">
                <div
                  className={clsx(
                    // As wide as the composer, whatever room the scroll bar takes.
                    "mx-auto flow-root max-w-reading sm:w-[calc(100cqw-3rem)] sm:px-3",
                    item === "activity" ? "pb-5" : item.key === focusKey && "animate-found rounded-md",
                  )}
                >
                  <ErrorBoundary
                    fallback={(message) => <Callout tone="warn">This entry cannot be shown: {message}</Callout>}
                  >
                    {item === "activity" ? <Activity since={transcript.turn.startedAt} /> : <ItemContent item={item} />}
                  </ErrorBoundary>
                </div>
              </div>
            )}
          </Virtualizer>
        </TranscriptContext>
      </ScrollArea>
      <div className="pointer-events-none absolute inset-x-3 bottom-0 h-4 bg-linear-to-t from-canvas" />
      {away && (
        <IconButton
          variant="secondary"
          icon={ArrowDown}
          label="Jump to the latest"
          onClick={follow.resume}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 shadow-float"
        />
      )}
    </div>
  );
}
