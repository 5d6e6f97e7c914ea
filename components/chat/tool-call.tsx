import { Ban, CircleX, FileText, MessagesSquare, Search, SquareTerminal } from "lucide-react";
import { useSessionView } from "@/components/data/session";
import { useShell } from "@/components/data/shell";
import { Button } from "@/components/ui/button";
import { DiffStat, DiffView } from "@/components/ui/diff-view";
import { Elapsed } from "@/components/ui/elapsed";
import { FileLink } from "@/components/ui/file-link";
import { formatDuration } from "@/components/ui/format";
import { Markdown } from "@/components/ui/markdown";
import { Spinner } from "@/components/ui/spinner";
import { plural } from "@/lib/plural";
import type { CodeLocation, EventOf, ToolDetails } from "@/lib/protocol/events";
import type { CallEntry } from "@/lib/transcript";
import { Line } from "./line";
import { Images, Output, OutputTail, ScrollBox } from "./output";
import { lookOf, subjectOf } from "./tool-looks";
import { useDisclosure, useTranscriptScope } from "./transcript-context";

type Finished = EventOf<"tool_finished">;

/** A diff with more changed lines than this starts closed. */
const OPEN_DIFF_LINES = 60;
const MAX_SUBJECT_CHARACTERS = 300;
const DENIERS: Record<NonNullable<Finished["deniedBy"]>, string> = {
  user: "Denied by you",
  rule: "Denied by a rule",
  mode: "Denied by the mode",
  headless: "Denied: nobody to ask",
  hook: "Denied by a hook",
};

function commandFailure(details?: ToolDetails): string | undefined {
  if (details?.kind !== "command") return undefined;
  if (details.timedOut) return "Timed out";
  return details.signal ?? (details.exitCode ? `Exit ${details.exitCode}` : undefined);
}

/** Why a call did not succeed. `failed` tells an error from a call that was stopped. */
function troubleOf({ finished, abandoned }: CallEntry): { text: string; failed: boolean } | undefined {
  if (abandoned || finished?.status === "interrupted") return { text: "Interrupted", failed: false };
  if (finished?.status === "denied")
    return { text: finished.deniedBy ? DENIERS[finished.deniedBy] : "Denied", failed: false };
  const text = commandFailure(finished?.details) ?? (finished?.status === "error" ? "Failed" : undefined);
  return text === undefined ? undefined : { text, failed: true };
}

function Summary({ details }: { details?: ToolDetails }) {
  switch (details?.kind) {
    case "diff":
      return <DiffStat added={details.added} removed={details.removed} />;
    case "file": {
      const { from = 1, to, totalLines } = details;
      if (to !== undefined && (from > 1 || to !== totalLines)) return <span>lines {`${from}–${to}`}</span>;
      return totalLines !== undefined && <span>{plural(totalLines, "line")}</span>;
    }
    case "locations":
      return <span>{plural(details.total, "result")}</span>;
    case "command":
      return details.jobId && <span>In the background</span>;
    case "summary":
      return <span className="max-w-48 truncate">{details.text}</span>;
    default:
      return null;
  }
}

function Locations({ locations, total }: { locations: CodeLocation[]; total: number }) {
  return (
    <ScrollBox>
      {locations.map(({ path, line, text }, index) => (
        <div key={index} className="flex gap-3">
          <FileLink path={path} line={line} className="max-w-full shrink-0 truncate text-accent">
            {line ? `${path}:${line}` : path}
          </FileLink>
          <span className="truncate text-muted">{text}</span>
        </div>
      ))}
      {total > locations.length && (
        <div className="font-sans text-faint">and {(total - locations.length).toLocaleString("en")} more</div>
      )}
    </ScrollBox>
  );
}

function Result({ call, finished }: { call: CallEntry; finished: Finished }) {
  const shell = useShell();
  const { details, output, images } = finished;
  const command = call.name === "bash" ? String(call.input?.command ?? subjectOf(call)) : undefined;
  if (details?.kind === "diff") {
    // Whatever follows the first line was added for the model, such as errors that the edit introduced.
    const remarks = output.split("\n").slice(1).join("\n").trim();
    return (
      <>
        {details.patch && <DiffView patch={details.patch} path={details.path} />}
        {remarks && <Output text={remarks} />}
      </>
    );
  }
  if (details?.kind === "locations" && details.locations.length > 0) return <Locations {...details} />;
  if (details?.kind === "markdown") return <Markdown text={details.text} className="rounded-md border px-4 py-3" />;
  return (
    <>
      {call.name.startsWith("mcp__") && call.input && <Output text={JSON.stringify(call.input, null, 2)} />}
      <Output text={output} command={command} />
      <Images id={call.key} images={images} />
      {details?.kind === "file" && !images?.length && (
        <Button
          size="sm"
          icon={FileText}
          className="self-start"
          onClick={() => shell.openFile(details.path, details.from)}
        >
          Open file
        </Button>
      )}
      {details?.kind === "command" && details.jobId && (
        <Button size="sm" icon={SquareTerminal} className="self-start" onClick={() => shell.openPane("jobs")}>
          Show the job
        </Button>
      )}
      {details?.kind === "agent" && (
        <Button
          size="sm"
          icon={MessagesSquare}
          className="self-start"
          onClick={() => shell.openSession(details.sessionId)}
        >
          Open agent
        </Button>
      )}
    </>
  );
}

export function ToolCall({ call }: { call: CallEntry }) {
  const { sessionId } = useTranscriptScope();
  const { started, finished } = call;
  const open = !finished && !call.abandoned;
  const live = useSessionView(open ? sessionId : undefined, (view) => view.inFlight.toolOutput[call.callId]);
  const waiting = useSessionView(open ? sessionId : undefined, (view) => view.session?.status === "waiting");
  const details = finished?.details;
  const disclosure = useDisclosure(
    call.key,
    details?.kind === "diff" && details.added + details.removed <= OPEN_DIFF_LINES,
  );
  // The checklist has a row of its own.
  if (call.name === "update_plan" && finished?.status === "ok") return null;

  const trouble = troubleOf(call);
  const running = open && started && !waiting;
  const { icon: Icon, label, prose } = lookOf(call, Boolean(running));
  const icon = trouble?.failed ? (
    <CircleX className="text-danger" />
  ) : trouble ? (
    <Ban className="text-warn" />
  ) : running ? (
    <Spinner label="Running" />
  ) : (
    <Icon />
  );
  const outcome = (
    <>
      {trouble ? (
        <span className={trouble.failed ? "font-medium text-danger" : "font-medium text-warn"}>{trouble.text}</span>
      ) : (
        <Summary details={details} />
      )}{" "}
      {finished && finished.status !== "denied" && finished.durationMs > 0 && (
        <span className="min-w-9 text-right max-sm:hidden">{formatDuration(finished.durationMs)}</span>
      )}
      {running && <Elapsed since={started.at} />}
      {open && !running && "Waiting"}
    </>
  );
  return (
    <>
      <Line
        icon={icon}
        label={label}
        subject={subjectOf(call).slice(0, MAX_SUBJECT_CHARACTERS)}
        prose={prose}
        outcome={outcome}
        disclosure={finished || live ? disclosure : undefined}
      >
        {finished ? <Result call={call} finished={finished} /> : live && <Output live text={live} />}
      </Line>
      {live?.trim() && !disclosure[0] && (
        <div className="pt-1 pb-2 sm:pl-5.5">
          <OutputTail text={live} />
        </div>
      )}
    </>
  );
}

/** A run of reads and searches. */
export function Lookups({ id, calls }: { id: string; calls: CallEntry[] }) {
  const disclosure = useDisclosure(`lookups ${id}`);
  const reads = calls.filter((call) => call.name === "read");
  const files = new Set(reads.map((call) => subjectOf(call) || call.key)).size;
  const searches = calls.length - reads.length;
  const troubles = calls.flatMap((call) => troubleOf(call) ?? []);
  const failures = troubles.filter((trouble) => trouble.failed).length;
  const running = calls.some((call) => !call.finished && !call.abandoned);
  const counts = [files > 0 && plural(files, "file"), searches > 0 && plural(searches, "search", "searches")];
  return (
    <Line
      icon={running ? <Spinner label="Running" /> : <Search />}
      label={
        <>
          {running ? "Exploring" : "Explored"} <span className="ml-1 text-fg">{counts.filter(Boolean).join(", ")}</span>
        </>
      }
      outcome={
        <>
          {failures > 0 && <span className="font-medium text-danger">{failures} failed</span>}
          {troubles.length > failures && (
            <span className="font-medium text-warn">{troubles.length - failures} not run</span>
          )}
        </>
      }
      disclosure={disclosure}
    >
      <div className="-my-1 max-sm:pl-3">
        {calls.map((call) => (
          <ToolCall key={call.key} call={call} />
        ))}
      </div>
    </Line>
  );
}
