import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useId, useState } from "react";
import { useQuery } from "@/components/data/server";
import { IconButton } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { DiffView } from "@/components/ui/diff-view";
import { Loading } from "@/components/ui/spinner";
import type { PlannedFile } from "@/lib/protocol/undo";

const ACTIONS = { restore: "Restore", recreate: "Bring back", delete: "Delete" };

interface FileRowProps {
  file: PlannedFile;
  included: boolean;
  onInclude(included: boolean): void;
  loadPatch(): Promise<string | null>;
}

function Preview({ path, loadPatch }: { path: string } & Pick<FileRowProps, "loadPatch">) {
  const { data, error } = useQuery(["undo-diff", useId()], async () => ({ patch: await loadPatch() }));
  if (error) return <Callout tone="danger">{error.message}</Callout>;
  if (!data) return <Loading />;
  if (data.patch) return <DiffView patch={data.patch} path={path} />;
  return (
    <p className="text-muted text-xs">{data.patch === null ? "There is no text to compare." : "No line differs."}</p>
  );
}

export function FileRow({ file: { path, action, lost }, included, onInclude, loadPatch }: FileRowProps) {
  const [open, setOpen] = useState(false);
  return (
    <li className="space-y-2 py-1.5 pr-2 pl-3">
      <div className="flex items-start gap-2">
        <label className="flex min-w-0 flex-1 items-start gap-2.5">
          <input
            type="checkbox"
            className="mt-1.25"
            checked={included}
            disabled={lost}
            onChange={(event) => onInclude(event.target.checked)}
          />
          <span className="wrap-anywhere min-w-0 flex-1 font-mono text-xs leading-6">{path}</span>
          <span className={clsx("shrink-0 text-xs leading-6", included ? "text-fg" : "text-muted")}>
            {included ? ACTIONS[action] : "Leave"}
          </span>
        </label>
        <IconButton
          size="sm"
          icon={ChevronRight}
          label={`Show what changes in ${path}`}
          aria-expanded={open}
          className={clsx(open && "rotate-90")}
          onClick={() => setOpen(!open)}
        />
      </div>
      {open && <Preview path={path} loadPatch={loadPatch} />}
    </li>
  );
}
