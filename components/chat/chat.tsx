import { Redo2, Undo2 } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { AskDock } from "@/components/asks/ask-dock";
import { Composer } from "@/components/composer/composer";
import { ContextMeter } from "@/components/context/context-meter";
import { useSessionView } from "@/components/data/session";
import { useShell } from "@/components/data/shell";
import { AgentBar } from "@/components/jobs/agent-bar";
import { ProgressStrip } from "@/components/progress/progress-strip";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { onDemand } from "@/components/ui/on-demand";
import type { SessionState } from "@/lib/protocol/session";
import type { WorkspaceInfo } from "@/lib/protocol/workspace";

import { Welcome } from "./welcome";

/** A new chat has no use for it yet, and with Markdown and diffs it is a fifth of the page's code. */
export const Transcript = onDemand(async () => (await import("./transcript")).Transcript, <div className="flex-1" />);
const PRELOAD_DELAY_MS = 50;

/** For screen readers, which would drown in streamed text. */
const ANNOUNCEMENTS = {
  working: "Xal is at work",
  waiting: "Xal has a question",
  idle: "Xal has finished",
  failed: "Xal could not finish",
};

interface ChatProps {
  session: SessionState;
  /** Without it the session can only be read. */
  workspace?: WorkspaceInfo;
  /** Says why there is no workspace. */
  obstacle?: ReactNode;
  focusSeq?: number;
}

export function Chat({ session, workspace, obstacle, focusSeq }: ChatProps) {
  const shell = useShell();
  const empty = useSessionView(session.id, (view) => view.events.length === 0) && session.status === "idle";
  useEffect(() => void setTimeout(Transcript.preload, PRELOAD_DELAY_MS), []);
  return (
    <>
      {empty ? <Welcome cwd={session.cwd} /> : <Transcript sessionId={session.id} focusSeq={focusSeq} />}
      <p aria-live="polite" className="sr-only">
        {!empty && ANNOUNCEMENTS[session.status]}
      </p>
      <div className="shrink-0 px-2 pb-2 sm:px-6 sm:pb-4">
        <div className="mx-auto min-h-22.5 max-w-reading">
          {obstacle}
          {workspace?.connected === false && (
            <Callout
              tone="warn"
              className="mb-2"
              action={
                <Button size="sm" onClick={() => shell.openView("connect")}>
                  Connect a model
                </Button>
              }
            >
              No model is connected.
            </Callout>
          )}
          {workspace && (
            <>
              {session.canRedo && session.status === "idle" && (
                <p className="mb-1 flex items-center gap-2 pl-3 text-muted text-xs">
                  <Undo2 className="text-faint" />
                  <span className="flex-1">Rewound. You can bring back what came after, until you send a message.</span>
                  <Button size="sm" variant="ghost" icon={Redo2} onClick={() => shell.openView("redo")}>
                    Redo
                  </Button>
                </p>
              )}
              <ProgressStrip session={session} />
              <AgentBar session={session} />
              <AskDock session={session} />
              <Composer session={session} workspace={workspace} meter={<ContextMeter sessionId={session.id} />} />
            </>
          )}
        </div>
      </div>
    </>
  );
}
