import { useState } from "react";
import { Dialog } from "@/components/ui/dialog";
import { ErrorBoundary } from "@/components/ui/error-boundary";
import type { WorkspaceInfo } from "@/lib/protocol/workspace";
import type { Place } from "./use-place";
import { VIEWS } from "./views";

export interface OpenView {
  name: string;
  args: string[];
}

/** What a workspace asks before its first message, in order: a model (the page does that), trust, then its plugins. */
function questionsOf(workspace: WorkspaceInfo | undefined): { name: string; key: string }[] {
  if (!workspace?.connected) return [];
  const { id, trust, pendingViews } = workspace;
  const names = trust === "undecided" || trust === "changed" ? ["trust", ...pendingViews] : pendingViews;
  return names.map((name) => ({ name, key: `${id} ${name} ${name === "trust" ? trust : ""}` }));
}

/** Shows the view that was asked for, or else the next thing that the workspace has to ask. */
export function ViewHost({ place, view, onClose }: { place: Place; view?: OpenView; onClose(): void }) {
  // A question that was closed stays closed for as long as the workspace goes on asking it.
  const [closed, setClosed] = useState<string[]>([]);
  const questions = questionsOf(place.workspace);
  const stillClosed = closed.filter((key) => questions.some((question) => question.key === key));
  if (stillClosed.length < closed.length) setClosed(stillClosed);
  const question = questions.find(({ key }) => !closed.includes(key));

  const name = view?.name ?? question?.name;
  const entry = name === undefined ? undefined : VIEWS[name];
  const args = view?.args ?? [];
  const ready = entry && (!entry.needs || (place.workspace && (entry.needs === "workspace" || place.session)));

  function close(): void {
    if (question && question.name === name) setClosed([...closed, question.key]);
    onClose();
    if (!view) place.retry();
  }

  return (
    ready && (
      <ErrorBoundary
        key={`${name} ${args.join(" ")}`}
        fallback={(message) => (
          <Dialog
            size="sm"
            title="This dialog cannot be shown"
            description={`${message} Reload the page and try again.`}
            onClose={close}
          />
        )}
      >
        <entry.Component args={args} onClose={close} />
      </ErrorBoundary>
    )
  );
}
