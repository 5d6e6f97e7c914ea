import { CircleX, DatabaseZap, FoldVertical, Info, ListChecks, SquareTerminal, Target } from "lucide-react";
import type { ReactNode } from "react";
import { GoalBadge, Steps } from "@/components/progress/looks";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Markdown } from "@/components/ui/markdown";
import type { EventOf } from "@/lib/protocol/events";
import type { GoalState } from "@/lib/protocol/session";
import { formatTokens } from "@/lib/tokens";
import type { ShownEvent } from "@/lib/transcript";
import { Line } from "./line";
import { Output } from "./output";
import { useDisclosure } from "./transcript-context";
import { UserMessage } from "./user-message";

const COMPACTIONS: Record<EventOf<"compacted">["trigger"], string> = {
  manual: "Compacted the conversation",
  automatic: "Compacted the conversation to make room",
  overflow: "Compacted the conversation, which had outgrown the window",
  fresh_context: "Started with a fresh context",
  imported: "Compacted the conversation",
};

/** Like `Line`, for words that must be read in full. */
function Note({ icon, children }: { icon: ReactNode; children: ReactNode }) {
  return (
    <div className="flex gap-2 py-1 text-muted">
      <span className="mt-0.75 text-faint">{icon}</span>
      <div className="wrap-anywhere min-w-0 whitespace-pre-wrap">{children}</div>
    </div>
  );
}

function DirectShell({ event: { seq, command, output, exitCode } }: { event: EventOf<"direct_shell"> }) {
  const disclosure = useDisclosure(String(seq), true);
  const failed = exitCode !== 0;
  return (
    <div className="pt-3">
      <Line
        icon={failed ? <CircleX className="text-danger" /> : <SquareTerminal />}
        label="You ran"
        subject={command}
        outcome={
          failed && (
            <span className="font-medium text-danger">{exitCode === null ? "Stopped" : `Exit ${exitCode}`}</span>
          )
        }
        disclosure={disclosure}
      >
        <Output text={output} />
      </Line>
    </div>
  );
}

function Compaction({ event: { seq, trigger, summary, tokensBefore, tokensAfter } }: { event: EventOf<"compacted"> }) {
  const disclosure = useDisclosure(String(seq));
  const sizes =
    tokensBefore !== undefined &&
    tokensAfter !== undefined &&
    `${formatTokens(tokensBefore)} → ${formatTokens(tokensAfter)} tokens`;
  return (
    <div className="my-3 border-y border-dashed py-1">
      <Line
        icon={<FoldVertical />}
        label={COMPACTIONS[trigger]}
        outcome={sizes}
        disclosure={summary ? disclosure : undefined}
      >
        {summary && <Markdown text={summary} className="text-muted text-sm" />}
      </Line>
    </div>
  );
}

function Checklist({ event: { seq, steps } }: { event: EventOf<"checklist_updated"> }) {
  const done = steps.filter((step) => step.status === "done").length;
  const disclosure = useDisclosure(String(seq));
  if (steps.length === 0) return <Line icon={<ListChecks />} label="Cleared the checklist" />;
  const active = steps.find((step) => step.status === "active");
  return (
    <Line
      icon={<ListChecks />}
      label={active?.text ?? "Checklist"}
      outcome={`${done} of ${steps.length} done`}
      disclosure={disclosure}
    >
      <Steps steps={steps} />
    </Line>
  );
}

function Goal({ goal }: { goal: GoalState | null }) {
  if (!goal) return <Note icon={<Target />}>Cleared the goal</Note>;

  return (
    <Note icon={<Target />}>
      Goal: <span className="mr-1 text-fg">{goal.condition}</span>{" "}
      {goal.status === "active" && goal.reason ? <Badge>Not met yet</Badge> : <GoalBadge status={goal.status} />}
      {goal.reason && <p>{goal.reason}</p>}
    </Note>
  );
}

export function EventRow({ event }: { event: ShownEvent }): ReactNode {
  switch (event.type) {
    case "user_message":
      return <UserMessage event={event} />;
    case "direct_shell":
      return <DirectShell event={event} />;
    case "compacted":
      return <Compaction event={event} />;
    case "checklist_updated":
      return <Checklist event={event} />;
    case "goal_updated":
      return <Goal goal={event.goal} />;
    case "notice":
      return <Note icon={<Info />}>{event.label}</Note>;
    case "info":
      return <Note icon={<Info />}>{event.text}</Note>;
    case "cache_broken":
      return (
        <Note icon={<DatabaseZap />}>
          The {new Intl.ListFormat("en").format(event.reasons)} changed, so the provider's cache starts again.
        </Note>
      );
    case "error":
      return (
        <Callout tone="warn" className="my-2">
          {event.message}
        </Callout>
      );
  }
}
