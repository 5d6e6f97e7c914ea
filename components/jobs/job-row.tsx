import clsx from "clsx";
import { Bot, ChevronRight, CircleStop } from "lucide-react";
import { useState } from "react";
import { useApi } from "@/components/data/server";
import { useShell } from "@/components/data/shell";
import { Badge, StatusDot, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Elapsed } from "@/components/ui/elapsed";
import { formatDuration } from "@/components/ui/format";
import { useAttempt } from "@/components/ui/toast";
import { useAction } from "@/components/ui/use-action";
import type { AgentAccess, JobInfo, JobState } from "@/lib/protocol/jobs";
import { JobLog } from "./job-log";

const STATES: Record<JobState | "waiting", { tone: Tone; label: string }> = {
  running: { tone: "accent", label: "Running" },
  waiting: { tone: "warn", label: "Waiting" },
  done: { tone: "ok", label: "Done" },
  failed: { tone: "danger", label: "Failed" },
  stopped: { tone: "neutral", label: "Stopped" },
};
const ACCESS: Record<AgentAccess, string> = { read: "Read-only", write: "Writes", worktree: "Worktree" };

/** A command unfolds its output, and an agent opens its session. */
export function JobRow({ job, startsOpen }: { job: JobInfo; startsOpen: boolean }) {
  const { id, agentSessionId, endedAt, startedAt } = job;
  const api = useApi();
  const shell = useShell();
  const attempt = useAttempt();
  const [open, setOpen] = useState(startsOpen && !agentSessionId);
  const stop = useAction(() => attempt(api.call("POST /jobs/:id/stop", { param: { id } })));
  const isOnScreen = agentSessionId !== undefined && agentSessionId === shell.sessionId;
  const note = [job.detail, job.branch].filter(Boolean).join(" · ");
  const { tone, label } = STATES[job.waiting ? "waiting" : job.state];
  const Icon = job.kind === "agent" ? Bot : ChevronRight;
  return (
    <li>
      <div className={clsx("flex items-start gap-2 pr-3 hover:bg-hover", isOnScreen && "bg-subtle")}>
        <button
          type="button"
          aria-expanded={agentSessionId ? undefined : open}
          aria-current={isOnScreen ? "page" : undefined}
          onClick={() => (agentSessionId ? shell.openSession(agentSessionId) : setOpen(!open))}
          className="flex min-w-0 flex-1 items-start gap-2 py-2.5 pl-3 text-left -outline-offset-2"
        >
          <Icon className={clsx("mt-0.5 text-muted", open && "rotate-90")} />
          <span className="min-w-0 flex-1">
            <span className="flex items-center gap-2">
              <span
                className={clsx(
                  "min-w-0",
                  job.kind === "command" && "font-mono text-xs",
                  open ? "wrap-anywhere whitespace-pre-wrap" : "truncate",
                )}
              >
                {job.title}
              </span>
              {job.access && <Badge>{ACCESS[job.access]}</Badge>}
            </span>
            <span className="mt-1 flex gap-2 text-muted text-xs tabular-nums">
              <StatusDot tone={tone}>{label}</StatusDot>
              <span className="shrink-0">
                {endedAt ? formatDuration(endedAt - startedAt) : <Elapsed since={startedAt} />}
              </span>
              <span className="truncate" title={note}>
                {note}
              </span>
            </span>
          </span>
        </button>
        {job.state === "running" && (
          <Button
            size="sm"
            icon={CircleStop}
            busy={stop.busy}
            aria-label={`Stop ${job.title}`}
            onClick={stop.run}
            className="mt-3.5"
          >
            Stop
          </Button>
        )}
      </div>
      {open && <JobLog job={job} />}
    </li>
  );
}
