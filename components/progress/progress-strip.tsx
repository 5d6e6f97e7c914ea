import clsx from "clsx";
import { ChevronRight, ListChecks, type LucideIcon, Play, Target, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { focusComposer } from "@/components/composer/focus";
import { useSend } from "@/components/data/send";
import { Button, IconButton } from "@/components/ui/button";
import { ScrollArea } from "@/components/ui/scroll-area";
import { plural } from "@/lib/plural";
import type { SessionState } from "@/lib/protocol/session";
import { GoalBadge, Steps } from "./looks";

interface RowProps {
  icon: LucideIcon;
  name: string;
  summary: string;
  status: ReactNode;
  actions: ReactNode;
  children: ReactNode;
}

function Row({ icon: Icon, name, summary, status, actions, children }: RowProps) {
  const [open, setOpen] = useState(false);
  return (
    <section aria-label={name}>
      <div className="flex items-center gap-1 pr-1.5">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="-outline-offset-2 flex h-9 min-w-0 flex-1 items-center gap-2 rounded-md pr-1 pl-3 text-left"
        >
          <Icon className="text-faint" />
          <span className={clsx("text-muted", !open && "max-sm:sr-only")}>{name}</span>{" "}
          {!open && <span className="truncate">{summary}</span>}{" "}
          <ChevronRight className={clsx("mr-auto size-3 text-faint", open && "rotate-90")} />
          {status}
        </button>
        {actions}
      </div>
      {open && <ScrollArea className="max-h-[22dvh] px-3 pb-2.5">{children}</ScrollArea>}
    </section>
  );
}

/** The goal and the checklist, a line each. Its buttons send the commands that a user could type. */
export function ProgressStrip({ session }: { session: SessionState }) {
  const sendText = useSend(session.id);
  const { goal, checklist, status } = session;
  const busy = status === "working" || status === "waiting";
  const done = checklist.filter((step) => step.status === "done").length;
  const current =
    checklist.find((step) => step.status === "active") ?? checklist.find((step) => step.status === "pending");
  if (!goal && !current) return null;

  function send(text: string): void {
    void sendText(text);
    focusComposer();
  }

  return (
    // On a phone, a waiting question needs the room.
    <div className={clsx("mb-2 divide-y rounded-md border bg-subtle", status === "waiting" && "max-sm:hidden")}>
      {goal && (
        <Row
          icon={Target}
          name="Goal"
          summary={goal.condition}
          status={<GoalBadge status={goal.status} />}
          actions={
            <>
              {(goal.status === "suspended" || (goal.status === "active" && !busy)) && (
                <Button size="sm" variant="ghost" icon={Play} onClick={() => send("/goal resume")}>
                  <span className="max-sm:sr-only">Resume</span>
                </Button>
              )}
              <IconButton size="sm" icon={X} label="Clear the goal" onClick={() => send("/goal clear")} />
            </>
          }
        >
          <div className="wrap-anywhere flex flex-col gap-1 whitespace-pre-wrap pl-5.5">
            <p>{goal.condition}</p>
            {goal.reason && <p className="text-muted">{goal.reason}</p>}
            <p className="text-faint text-xs">{plural(goal.evaluations, "evaluation")}</p>
          </div>
        </Row>
      )}
      {current && (
        <Row
          icon={ListChecks}
          name="Checklist"
          summary={current.text}
          status={
            <span className="shrink-0 text-muted text-xs">
              {done} of {checklist.length} done
            </span>
          }
          actions={
            <IconButton size="sm" icon={X} label="Clear the checklist" onClick={() => send("/checklist clear")} />
          }
        >
          <Steps steps={checklist} />
        </Row>
      )}
    </div>
  );
}
