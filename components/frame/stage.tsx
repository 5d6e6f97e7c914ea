import { FolderOpen, FolderX, MessageSquareOff } from "lucide-react";
import { useEffect } from "react";
import { Chat, Transcript } from "@/components/chat/chat";
import { useShell } from "@/components/data/shell";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { EmptyState } from "@/components/ui/empty-state";
import { onDemand } from "@/components/ui/on-demand";
import type { Place } from "./use-place";

const FirstRun = onDemand(async () => (await import("./connect")).FirstRun);

/** The middle of the frame: the chat, or whatever stands in its way. */
export function Stage({ place }: { place: Place }) {
  const { openView } = useShell();
  const { workspace, session, missing, error } = place;
  useEffect(() => {
    if (place.resumed) Transcript.preload();
  }, [place.resumed]);
  if (missing === "session") {
    return (
      <EmptyState
        icon={MessageSquareOff}
        title="This session does not exist"
        action={<Button onClick={() => openView("new")}>Start a new chat</Button>}
      >
        It was deleted, or the address is wrong.
      </EmptyState>
    );
  }
  if (missing === "workspace") {
    return (
      <EmptyState
        icon={FolderOpen}
        title="No folder is open"
        action={
          <Button variant="primary" onClick={() => openView("folder")}>
            Choose a folder
          </Button>
        }
      >
        Xal works in one of your project folders. Choose one here, or run xal in it.
      </EmptyState>
    );
  }
  const remedies = (
    <>
      {place.cwd && (
        <Button variant="ghost" onClick={() => openView("trust")}>
          Review trust
        </Button>
      )}
      <Button onClick={place.retry}>Try again</Button>
    </>
  );
  if (session && (workspace || place.resumed)) {
    const obstacle = place.closed ? (
      <Callout
        action={
          <Button size="sm" onClick={() => openView("folder", [session.cwd])}>
            Open it
          </Button>
        }
      >
        This session's folder is no longer open.
      </Callout>
    ) : (
      error && (
        <Callout
          tone="danger"
          title="This workspace cannot open"
          action={
            <Button size="sm" onClick={place.retry}>
              Try again
            </Button>
          }
        >
          {error}
        </Callout>
      )
    );
    return <Chat key={session.id} session={session} workspace={workspace} focusSeq={place.seq} obstacle={obstacle} />;
  }
  if (error) {
    return (
      <EmptyState icon={FolderX} title="This workspace cannot open" action={remedies}>
        <Callout tone="danger" className="mt-2">
          {error}
        </Callout>
      </EmptyState>
    );
  }
  return workspace?.connected === false && !place.resumed && <FirstRun onConnected={place.retry} />;
}
