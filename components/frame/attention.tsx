import { useEffect, useMemo, useRef, useState } from "react";
import { useRecentSessions } from "@/components/data/lists";
import { usePreference } from "@/components/data/storage";
import { useAttempt } from "@/components/ui/toast";
import type { SessionStatus, SessionSummary } from "@/lib/protocol/session";
import { goTo } from "./address";
import { titleOf } from "./session-status";

const NEWS: Record<SessionStatus, string> = {
  working: "Working",
  waiting: "Needs you",
  failed: "Failed",
  idle: "Done",
};

async function notify(session: SessionSummary): Promise<void> {
  // Every tab notices; the tag makes one notification of them.
  const notification = new Notification(`Xal: ${NEWS[session.status]}`, { body: titleOf(session), tag: session.id });
  notification.onclick = () => {
    focus();
    goTo({ sessionId: session.id });
  };
}

/** Says in the tab's title, and in a notification if the user wants one, when a session needs them or has finished. */
export function Attention({ session, folder }: { session?: SessionSummary; folder?: string }) {
  const recent = useRecentSessions();
  // The list is fetched now and then, and can miss a short turn. The session on screen is live.
  const sessions = useMemo(
    () => [...(recent ?? []).filter(({ id }) => id !== session?.id), ...(session ? [session] : [])],
    [recent, session],
  );
  const attempt = useAttempt();
  const [wanted] = usePreference("notifications");
  const [finishedUnseen, setFinishedUnseen] = useState<string>();
  const statuses = useRef(new Map<string, SessionStatus>());

  useEffect(() => {
    const before = statuses.current;
    statuses.current = new Map(sessions.map(({ id, status }) => [id, status]));
    if (document.hasFocus()) return;
    for (const changed of sessions) {
      if (before.get(changed.id) !== "working" || changed.status === "working") continue;
      if (changed.id === session?.id) setFinishedUnseen(changed.id);
      // Chrome on Android grants the permission and then refuses the notification.
      if (wanted && Notification.permission === "granted") void attempt(notify(changed));
    }
  }, [sessions, wanted, attempt, session?.id]);

  useEffect(() => {
    const seen = () => setFinishedUnseen(undefined);
    addEventListener("focus", seen);
    return () => removeEventListener("focus", seen);
  }, []);

  const own = session && (session.status !== "idle" || finishedUnseen === session.id) ? session.status : undefined;
  const status = sessions.some((other) => other.status === "waiting" && other.id !== session?.id) ? "waiting" : own;
  return <title>{[status && NEWS[status], session?.title || folder, "Xal"].filter(Boolean).join(" · ")}</title>;
}
