import clsx from "clsx";
import { ChevronRight, FileText } from "lucide-react";
import { useState } from "react";
import { useQuery } from "@/components/data/server";
import { useShell } from "@/components/data/shell";
import { Badge } from "@/components/ui/badge";
import { IconButton } from "@/components/ui/button";
import { DiffStat } from "@/components/ui/diff-view";
import { baseName } from "@/components/ui/format";
import { Loading } from "@/components/ui/spinner";
import type { FileDiff, ReviewFile } from "@/lib/protocol/review";
import { CommentableDiff } from "./commentable-diff";

interface FileSectionProps {
  file: ReviewFile;
  startsOpen: boolean;
  split: boolean;
  loadDiff(): Promise<FileDiff>;
}

export function FileSection({ file: { path, change, revision }, startsOpen, split, loadDiff }: FileSectionProps) {
  const { openFile } = useShell();
  const [open, setOpen] = useState(startsOpen);
  const { data: diff, error } = useQuery(open ? ["review-diff", path, revision] : null, loadDiff, [], {
    keepPreviousData: true,
  });
  const problem = error?.message ?? (diff && "problem" in diff ? diff.problem : undefined);
  return (
    <li aria-label={path} className="border-b">
      <div className={clsx("sticky top-0 z-10 flex items-center bg-subtle pr-2", open && "border-b")}>
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="-outline-offset-2 flex min-h-9 min-w-0 flex-1 items-center gap-2 py-1.5 pr-2 pl-3 text-left"
        >
          <ChevronRight className={clsx("text-faint", open && "rotate-90")} />
          <span className="wrap-anywhere min-w-0 flex-1 font-mono text-xs">
            <span className="text-muted">{path.slice(0, path.lastIndexOf("/") + 1)}</span>
            <span className="inline-block font-medium">{baseName(path)}</span>
          </span>
          {change !== "modified" && (
            <Badge tone={change === "created" ? "ok" : "danger"}>{change === "created" ? "New" : "Deleted"}</Badge>
          )}
          {diff && "patch" in diff && <DiffStat added={diff.added} removed={diff.removed} />}
        </button>
        <IconButton
          size="sm"
          icon={FileText}
          label={`Open ${path}`}
          disabled={change === "deleted"}
          onClick={() => openFile(path)}
        />
      </div>
      {open && problem && <p className="px-3 py-2.5 text-muted text-xs">{problem}</p>}
      {open &&
        !problem &&
        (diff && "patch" in diff ? (
          <CommentableDiff path={path} patch={diff.patch} split={split && change === "modified"} />
        ) : (
          <Loading />
        ))}
    </li>
  );
}
