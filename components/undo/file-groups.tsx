import { useId } from "react";
import { plural } from "@/lib/plural";
import type { PlannedFile } from "@/lib/protocol/undo";
import { FileRow } from "./file-row";

const MOST_SHOWN = 300;

interface FilesProps {
  files: PlannedFile[];
  isIncluded(file: PlannedFile): boolean;
  onInclude(files: PlannedFile[], included: boolean): void;
  loadPatch(path: string): Promise<string | null>;
}

function Group({ files, room, isIncluded, onInclude, loadPatch }: FilesProps & { room: number }) {
  const reasonId = useId();
  const { conflict, during, lost } = files[0] ?? {};
  const hasReason = !!(conflict || during);
  const isMany = files.length > 1;
  return (
    <fieldset aria-labelledby={hasReason ? reasonId : undefined} className="min-w-0 divide-y rounded-md border">
      {hasReason && (
        <div className="flex items-start gap-2.5 px-3 py-2 text-xs">
          {isMany && !lost && (
            <input
              type="checkbox"
              aria-label={`These ${files.length} files`}
              className="mt-px"
              checked={files.every(isIncluded)}
              onChange={(event) => onInclude(files, event.target.checked)}
            />
          )}
          <div id={reasonId} className="min-w-0 flex-1">
            <p className={conflict ? "text-warn" : "text-muted"}>
              {isMany ? `Each of these ${files.length} files` : "This file"}{" "}
              {conflict ?? "changed while a command ran, and is taken for its work"}.
            </p>
            {during && (
              <p className="truncate text-muted">
                The command: <code className="font-mono">{during}</code>
              </p>
            )}
          </div>
        </div>
      )}
      <ul className="divide-y">
        {files.slice(0, room).map((file) => (
          <FileRow
            key={file.path}
            file={file}
            included={isIncluded(file)}
            onInclude={(included) => onInclude([file], included)}
            loadPatch={() => loadPatch(file.path)}
          />
        ))}
        {files.length > room && (
          <li className="px-3 py-2 text-muted">And {plural(files.length - room, "more file")}</li>
        )}
      </ul>
    </fieldset>
  );
}

/** Files that are in doubt for one reason, such as all that a formatter wrote, are explained and ticked together. */
export function FileGroups({ files, ...rest }: FilesProps) {
  const groups = new Map<string, PlannedFile[]>();
  for (const file of files) {
    const reason = JSON.stringify([file.conflict, file.during]);
    groups.get(reason)?.push(file) ?? groups.set(reason, [file]);
  }
  const room = files.length > MOST_SHOWN ? Math.ceil(MOST_SHOWN / groups.size) : MOST_SHOWN;
  return [...groups].map(([reason, members]) => <Group key={reason} {...rest} files={members} room={room} />);
}
