import { useEffect, useState } from "react";
import { useOnline, useServer } from "@/components/data/server";
import { useSession, useSessionView } from "@/components/data/session";
import { useAttempt } from "@/components/ui/toast";
import { messageOf } from "@/lib/errors";
import type { SessionSettings } from "@/lib/protocol/requests";
import type { SessionState } from "@/lib/protocol/session";
import type { WorkspaceInfo } from "@/lib/protocol/workspace";

type Defaults = WorkspaceInfo["defaults"];

const keyOf = (workspaceId: string) => `xal.new-chat.${workspaceId}`;

function recall(workspaceId: string): { id: string; defaults: Defaults } | null {
  return JSON.parse(sessionStorage.getItem(keyOf(workspaceId)) ?? "null");
}

function remember({ id: workspaceId, defaults }: WorkspaceInfo, id: string): void {
  sessionStorage.setItem(keyOf(workspaceId), JSON.stringify({ id, defaults }));
}

export function forgetEmptySession(workspaceId: string): void {
  sessionStorage.removeItem(keyOf(workspaceId));
}

/** A chat that has not begun takes new defaults, but keeps a mode or effort that was picked for it. */
function settingsToFollow(
  session: SessionState,
  old: Defaults,
  { mode, thinking, connection, model }: Defaults,
): SessionSettings {
  return {
    ...(mode !== old.mode && session.mode === old.mode && { mode }),
    ...(thinking !== old.thinking && session.thinking === old.thinking && { thinking: thinking ?? null }),
    ...((connection !== old.connection || model !== old.model) && connection && { connection, model }),
  };
}

/** A tab keeps one empty session per workspace, so that what was typed or picked for it outlives a reload. */
export function useEmptySession(workspace: WorkspaceInfo | undefined): { id?: string; error?: string } {
  const { api, sessions } = useServer();
  const online = useOnline();
  const attempt = useAttempt();
  const [outcome, setOutcome] = useState<{ workspaceId: string; error?: string }>();
  const id = workspace && recall(workspace.id)?.id;
  const session = useSession(id);
  const gone = useSessionView(id, (view) => view.gone);
  const needed = workspace?.connected && (!id || gone) && online ? workspace.id : undefined;

  useEffect(() => {
    if (!workspace || !needed) return;
    api.call("POST /sessions", { json: { workspaceId: needed } }).then(
      (created) => {
        sessions(created.id).seed(created);
        // The user may have left and come back meanwhile, and be typing in the session of the later request.
        if (recall(needed)?.id === id) remember(workspace, created.id);
        setOutcome({ workspaceId: needed });
      },
      (error: unknown) => setOutcome({ workspaceId: needed, error: messageOf(error) }),
    );
  }, [api, sessions, needed]);

  useEffect(() => {
    const old = workspace && recall(workspace.id)?.defaults;
    if (!workspace || !old || !session || gone) return;
    remember(workspace, session.id);
    const json = settingsToFollow(session, old, workspace.defaults);
    if (Object.keys(json).length > 0)
      void attempt(api.call("PATCH /sessions/:id", { param: { id: session.id }, json }));
  }, [api, attempt, workspace, session, gone]);

  if (id && !gone) return { id };
  return { error: outcome?.workspaceId === workspace?.id ? outcome?.error : undefined };
}
