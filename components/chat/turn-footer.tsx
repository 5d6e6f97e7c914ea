import { CircleStop, FileDiff, FileMinus, FilePlus } from "lucide-react";
import { useSessionView } from "@/components/data/session";
import { useShell } from "@/components/data/shell";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { CopyButton } from "@/components/ui/copy-button";
import { DiffStat } from "@/components/ui/diff-view";
import { FileLink } from "@/components/ui/file-link";
import { formatDuration } from "@/components/ui/format";
import { Tooltip } from "@/components/ui/tooltip";
import { plural } from "@/lib/plural";
import type { Usage } from "@/lib/protocol/events";
import { formatTokens, totalTokens } from "@/lib/tokens";
import type { Row } from "@/lib/transcript";
import { ContinueButton } from "./continue-button";
import { Line } from "./line";
import { useDisclosure, useTranscriptScope } from "./transcript-context";

const FILES_SHOWN = 5;
const FILE_ICONS = { created: FilePlus, modified: FileDiff, deleted: FileMinus };
const INTERRUPTIONS = {
  user: "Interrupted",
  shutdown: "Interrupted: the server was stopped",
  crash: "Interrupted: the server ended unexpectedly",
};

type OutcomeRow = Extract<Row, { kind: "outcome" }>;

function ChangedFiles({ row: { key, seq, files, partial } }: { row: OutcomeRow }) {
  const [all, toggle] = useDisclosure(`files ${key}`);
  const shell = useShell();
  const { sessionId } = useTranscriptScope();
  // The pane has a diff of its own only for the last turn that changed files.
  const superseded = useSessionView(
    sessionId,
    ({ events }) => (events.findLast((event) => event.seq < seq || event.type === "files_changed")?.seq ?? 0) > seq,
  );
  const sum = (side: "added" | "removed") => files.reduce((total, file) => total + file[side], 0);
  return (
    <div className="my-2 rounded-md border">
      <div className="flex h-8 items-center gap-3 rounded-t-md border-b bg-subtle pr-0.5 pl-3 font-medium text-muted text-xs">
        {`${partial ? "At least " : ""}${plural(files.length, "file")} changed`}
        {files.length > 1 && <DiffStat added={sum("added")} removed={sum("removed")} />}
        {sessionId === shell.sessionId && (
          <Button
            size="sm"
            variant="ghost"
            className="ml-auto text-accent!"
            onClick={() => shell.openPane("changes", [superseded ? "session" : "turn"])}
          >
            {superseded ? "Review the session" : "Review changes"}
          </Button>
        )}
      </div>
      <ul className="py-1">
        {(all ? files : files.slice(0, FILES_SHOWN)).map(({ path, change, added, removed }) => {
          const Icon = FILE_ICONS[change];
          return (
            <li key={path} className="flex h-6.5 items-center gap-2 px-3 font-mono text-xs">
              <Icon role="img" aria-label={change} className="text-faint" />
              {change === "deleted" ? (
                <span className="truncate text-muted line-through">{path}</span>
              ) : (
                <FileLink path={path} className="truncate leading-6">
                  {path}
                </FileLink>
              )}
              <span className="flex-1" />
              <DiffStat added={added} removed={removed} />
            </li>
          );
        })}
      </ul>
      {files.length > FILES_SHOWN && (
        <button
          type="button"
          onClick={toggle}
          className="-outline-offset-2 h-7 w-full border-t text-muted text-xs hover:text-fg"
        >
          {all ? "Show fewer" : `Show ${files.length - FILES_SHOWN} more`}
        </button>
      )}
    </div>
  );
}

function Tokens({ usage }: { usage: Usage }) {
  const { totalInputTokens: input, cacheReadInputTokens: cached, outputTokens: output } = usage;
  if (totalTokens(usage) === 0) return null;
  return (
    <Tooltip
      text={`${input.toLocaleString("en")} in (${cached.toLocaleString("en")} from the cache), ${output.toLocaleString("en")} out`}
    >
      <span>
        {` · ${formatTokens(totalTokens(usage))} tokens`}
        {input > 0 && ` · ${Math.floor((100 * cached) / input)}% cached`}
      </span>
    </Tooltip>
  );
}

export function TurnFooter({ row }: { row: OutcomeRow }) {
  const { outcome, files, answer } = row;
  const counted = totalTokens(outcome.usage) > 0;
  return (
    <div className="group/footer">
      {outcome.type === "turn_failed" && (
        <Callout tone="danger" title="The turn failed" className="my-2" action={<ContinueButton seq={row.seq} />}>
          {outcome.error}
        </Callout>
      )}
      {outcome.type === "turn_interrupted" && (
        <Line
          icon={<CircleStop className="text-warn" />}
          label={INTERRUPTIONS[outcome.reason]}
          outcome={
            outcome.reason === "user" ? (
              !counted && formatDuration(outcome.durationMs)
            ) : (
              <ContinueButton seq={row.seq} />
            )
          }
        />
      )}
      {files.length > 0 && <ChangedFiles row={row} />}
      <div
        hidden={!counted && (outcome.type !== "turn_ended" || (!answer && outcome.durationMs < 1000))}
        className="flex h-7 items-center gap-2 text-faint text-xs"
      >
        <p>
          {formatDuration(outcome.durationMs)}
          <Tokens usage={outcome.usage} />
        </p>
        {answer && (
          <CopyButton
            text={answer}
            label="Copy answer"
            className="pointer-fine:opacity-0 focus-visible:opacity-100 group-hover/footer:opacity-100"
          />
        )}
      </div>
    </div>
  );
}
