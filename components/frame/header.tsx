import { PanelLeft, PanelRight, ShieldOff, SquarePen, SquareTerminal, TriangleAlert } from "lucide-react";
import { useShell } from "@/components/data/shell";
import { useJobs } from "@/components/jobs/use-jobs";
import { Button, IconButton } from "@/components/ui/button";
import { baseName } from "@/components/ui/format";
import { plural } from "@/lib/plural";
import { SessionMenu } from "./session-menu";
import { titleOf } from "./session-status";
import { SHORTCUTS } from "./shortcuts";
import type { Place } from "./use-place";

function RunningJobs({ sessionId }: { sessionId: string }) {
  const shell = useShell();
  const { data: jobs } = useJobs(sessionId);
  const running = jobs?.filter((job) => job.state === "running").length ?? 0;
  if (running === 0) return null;
  return (
    <Button variant="ghost" size="sm" icon={SquareTerminal} onClick={() => shell.openPane("jobs")}>
      {plural(running, "job")}
    </Button>
  );
}

interface HeaderProps {
  place: Place;
  /** Given while the sidebar is hidden. */
  onShowSidebar?(): void;
  /** Given while the pane is hidden. */
  onShowPane?(): void;
}

export function Header({ place: { cwd, workspace, session, resumed }, onShowSidebar, onShowPane }: HeaderProps) {
  const { openView } = useShell();
  // A first run would warn of the trust that it has not asked for yet.
  const firstRun = workspace?.connected === false && workspace.trust === "undecided";
  const warnings = firstRun ? 0 : (workspace?.warnings.length ?? 0);
  return (
    <header className="flex h-11 shrink-0 items-center gap-1 border-b px-2">
      {onShowSidebar && (
        <IconButton icon={PanelLeft} label="Show sidebar" shortcut={SHORTCUTS.sidebar.keys} onClick={onShowSidebar} />
      )}
      <div className="flex min-w-0 items-center gap-2 pl-2">
        {cwd && (
          <span
            title={cwd}
            className={session ? "flex max-w-48 shrink-0 gap-2 text-muted max-sm:hidden" : "truncate text-muted"}
          >
            <span className="truncate">{baseName(cwd)}</span>
            {session && <span className="text-faint">/</span>}
          </span>
        )}
        {session && <h1 className="truncate font-medium">{titleOf(session)}</h1>}
      </div>
      {session && resumed && <SessionMenu session={session} label="Actions for this session" />}
      <div className="flex-1" />
      {session && resumed && <RunningJobs sessionId={session.id} />}
      {workspace && workspace.trust === "untrusted" && (
        <Button variant="ghost" size="sm" icon={ShieldOff} onClick={() => openView("trust")}>
          <span className="max-sm:sr-only">Not trusted</span>
        </Button>
      )}
      {warnings > 0 && (
        <Button variant="ghost" size="sm" onClick={() => openView("warnings")}>
          <TriangleAlert className="text-warn" />
          <span className="max-sm:sr-only">{plural(warnings, "warning")}</span>
        </Button>
      )}
      {onShowSidebar && resumed && (
        <IconButton
          icon={SquarePen}
          label="New chat"
          shortcut={SHORTCUTS.newChat.keys}
          onClick={() => openView("new")}
        />
      )}
      {workspace && session && onShowPane && (
        <IconButton icon={PanelRight} label="Show details" shortcut={SHORTCUTS.pane.keys} onClick={onShowPane} />
      )}
    </header>
  );
}
