import { ChevronsDownUp, ChevronsUpDown, Columns2, FileDiff, Maximize2 } from "lucide-react";
import { useEffect, useState } from "react";
import { useApi, useQuery } from "@/components/data/server";
import { useSessionView } from "@/components/data/session";
import { type PaneProps, useShell, type ViewProps } from "@/components/data/shell";
import { useWorkspace } from "@/components/data/workspace";
import { Button, IconButton } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { Segmented } from "@/components/ui/segmented";
import { Loading } from "@/components/ui/spinner";
import { useMedia } from "@/components/ui/use-media";
import { plural } from "@/lib/plural";
import { REVIEW_SCOPES, type ReviewScope } from "@/lib/protocol/review";
import { isTurnOutcome } from "@/lib/reply";
import type { ReviewRoutes } from "@/lib/routes";
import { commentText, useUnsentComments } from "./comments";
import { FileSection } from "./file-section";

const OPEN_AT_FIRST = 8;
const SCOPES: Record<ReviewScope, { label: string; empty: string }> = {
  turn: { label: "Last turn", empty: "Files that Xal changes appear here, where you can comment on their lines." },
  session: { label: "Session", empty: "This session has changed no file." },
  tree: { label: "Working tree", empty: "Everything is committed." },
};

const scopeIn = (args?: string[]): ReviewScope => REVIEW_SCOPES.find((scope) => scope === args?.[0]) ?? "turn";

/** Counts every unsent comment, also one whose line has since left the diff. */
function CommentsBar({ sessionId, hint }: { sessionId: string; hint: boolean }) {
  const { offerDraft } = useShell();
  const { unsent, keep } = useUnsentComments(sessionId);
  function addAll(): void {
    for (const [heading, text] of unsent) {
      offerDraft(commentText(heading, text));
      keep(heading, "");
    }
  }
  if (unsent.size === 0 && !hint) return null;
  return (
    <div className="flex h-11 shrink-0 items-center justify-between border-t pr-2 pl-3 text-faint text-xs">
      {unsent.size === 0 ? (
        "Choose a line's number to comment on it."
      ) : (
        <>
          <span className="text-muted">{plural(unsent.size, "unsent comment")}</span>
          <Button size="sm" onClick={addAll}>
            Add {unsent.size === 1 ? "it" : "them"} to your message
          </Button>
        </>
      )}
    </div>
  );
}

/** The first argument names the scope to show. */
export function ChangesPane({ sessionId, args, wide }: PaneProps & { wide?: boolean }) {
  const { openView } = useShell();
  const call = useApi().plugin<ReviewRoutes>(useWorkspace().id, "review");
  const [scope, setScope] = useState(scopeIn(args));
  useEffect(() => setScope(scopeIn(args)), [args]);
  const [splitWanted, setSplit] = useState(!!wide);
  const hasRoom = useMedia("(width >= 48rem)");
  const split = splitWanted && hasRoom;
  const [folded, setFolded] = useState(false);
  const param = { id: sessionId };
  const { data, error, mutate } = useQuery(
    ["review", sessionId, scope],
    () => call("GET /sessions/:id/files", { param, query: { scope } }),
    [],
    { revalidateOnFocus: true },
  );
  const changedAt = useSessionView(
    sessionId,
    ({ events }) => events.findLast((event) => event.type === "files_changed" || isTurnOutcome(event))?.seq,
  );
  useEffect(() => void mutate(), [changedAt, mutate]);

  return (
    <div className="@container flex min-h-0 flex-1 flex-col">
      <div className="flex items-center gap-1 border-b px-3 py-2">
        <Segmented
          label="Which changes"
          value={scope}
          onChange={setScope}
          options={REVIEW_SCOPES.map((value) => ({ value, label: SCOPES[value].label }))}
        />
        <span className="flex-1 truncate px-1 text-right text-muted text-xs">
          {data && data.total > 0 && plural(data.total, "file")}
        </span>
        {data && data.total > 1 && (
          <IconButton
            icon={folded ? ChevronsUpDown : ChevronsDownUp}
            label={folded ? "Show the diffs" : "List only the files"}
            onClick={() => setFolded(!folded)}
          />
        )}
        <IconButton
          icon={Columns2}
          label="Side by side"
          aria-pressed={split}
          className={split ? undefined : "@max-2xl:hidden max-md:hidden"}
          onClick={() => setSplit(!split)}
        />
        {!wide && (
          <IconButton
            icon={Maximize2}
            label="Open wide, side by side"
            className="max-lg:hidden"
            onClick={() => openView("changes", [scope])}
          />
        )}
      </div>
      {error && (
        <EmptyState icon={FileDiff} title="Nothing to compare">
          {error.message}
        </EmptyState>
      )}
      {!error && !data && <Loading />}
      {!error && data?.total === 0 && (
        <EmptyState icon={FileDiff} title="No changes">
          {SCOPES[scope].empty}
        </EmptyState>
      )}
      {!error && data && data.total > 0 && (
        <ul key={`${scope} ${folded}`} aria-label="Changed files" className="min-h-0 flex-1 overflow-y-auto">
          {data.files.map((file, index) => (
            <FileSection
              key={file.path}
              file={file}
              split={split}
              startsOpen={!folded && index < OPEN_AT_FIRST}
              loadDiff={() => call("GET /sessions/:id/diff", { param, query: { scope, path: file.path } })}
            />
          ))}
          {data.total > data.files.length && (
            <li className="px-3 py-2.5 text-muted">And {plural(data.total - data.files.length, "more file")}</li>
          )}
        </ul>
      )}
      <CommentsBar sessionId={sessionId} hint={!error && !!data?.total} />
    </div>
  );
}

export function ChangesView({ args, onClose }: ViewProps) {
  const { sessionId = "" } = useShell();
  return (
    <Dialog flush size="full" title="Changes" onClose={onClose}>
      <ChangesPane wide sessionId={sessionId} args={args} />
    </Dialog>
  );
}
