import { useShell, type ViewProps } from "@/components/data/shell";
import { useWorkspace } from "@/components/data/workspace";
import { Button } from "@/components/ui/button";
import { ToneIcon } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { FileLink } from "@/components/ui/file-link";

export function WarningsView({ onClose }: ViewProps) {
  const { warnings, trust } = useWorkspace();
  const shell = useShell();
  return (
    <Dialog
      title="Workspace warnings"
      onClose={onClose}
      footer={trust !== "trusted" && <Button onClick={() => shell.openView("trust")}>Review trust</Button>}
    >
      {warnings.length === 0 && <p className="text-muted">Everything loaded.</p>}
      <ul className="flex flex-col gap-3">
        {warnings.map(({ text, path }) => (
          <li key={`${path} ${text}`} className="flex gap-2.5">
            <ToneIcon tone="warn" />
            <div className="wrap-anywhere min-w-0">
              {path && (
                <FileLink path={path} className="font-medium font-mono text-xs">
                  {path}
                </FileLink>
              )}
              <p className="whitespace-pre-wrap">{text}</p>
            </div>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
