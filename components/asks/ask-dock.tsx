import type { ComponentType } from "react";
import { focusComposer } from "@/components/composer/focus";
import { handOver } from "@/components/composer/unsent";
import { useApi } from "@/components/data/server";
import { useSession } from "@/components/data/session";
import { Badge } from "@/components/ui/badge";
import { onDemand } from "@/components/ui/on-demand";
import { Loading } from "@/components/ui/spinner";
import type { Answer } from "@/lib/protocol/requests";
import type { PendingAsk, SessionState } from "@/lib/protocol/session";

type Card<Kind> = ComponentType<{ ask: Extract<PendingAsk, { kind: Kind }>; onAnswer(answer: Answer): Promise<void> }>;

const CARDS: { [Kind in PendingAsk["kind"]]: Card<Kind> } = {
  approval: onDemand(async () => (await import("./approval-card")).ApprovalCard, <Loading />),
  questions: onDemand(async () => (await import("./questions-card")).QuestionsCard, <Loading />),
  plan: onDemand(async () => (await import("./plan-card")).PlanCard, <Loading />),
  form: onDemand(async () => (await import("./form-card")).FormCard, <Loading />),
};

/** The session's oldest open question, above the composer. */
export function AskDock({ session }: { session: SessionState }) {
  const api = useApi();
  const [ask, ...later] = session.asks;
  const fromAgent = ask && ask.from !== session.id;
  const agent = useSession(fromAgent ? ask.from : undefined);
  if (!ask) return null;
  const Card = CARDS[ask.kind] as Card<PendingAsk["kind"]>;
  async function answer(askId: string, json: Answer): Promise<void> {
    const from = document.activeElement;
    const param = { id: session.id, askId };
    await handOver(session.id, askId, () => api.call("POST /sessions/:id/asks/:askId", { param, json }));
    // The next card may have taken the focus already.
    if ([from, document.body].includes(document.activeElement)) focusComposer();
  }
  return (
    <section
      aria-label="Xal needs an answer"
      className="mb-2 max-h-[55dvh] animate-appear overflow-y-auto rounded-md border border-line-strong bg-raised shadow-xs"
    >
      {(fromAgent || later.length > 0) && (
        <div className="flex gap-1.5 px-3 pt-3">
          {fromAgent && (
            <Badge className="min-w-0 shrink!">
              <span className="truncate">From a task agent{agent && `: ${agent.title}`}</span>
            </Badge>
          )}
          {later.length > 0 && <Badge>1 of {session.asks.length}</Badge>}
        </div>
      )}

      <Card key={ask.id} ask={ask} onAnswer={(given) => answer(ask.id, given)} />
    </section>
  );
}
