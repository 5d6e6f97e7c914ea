import { ClipboardList } from "lucide-react";
import { useUnsent } from "@/components/composer/unsent";
import { useSession } from "@/components/data/session";
import { useWorkspace } from "@/components/data/workspace";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { CopyButton } from "@/components/ui/copy-button";
import { Textarea } from "@/components/ui/input";
import { Markdown } from "@/components/ui/markdown";
import { useAction } from "@/components/ui/use-action";
import type { Answer, AnswerTo } from "@/lib/protocol/requests";
import type { PendingAsk } from "@/lib/protocol/session";
import { focusCard, Shortcut, useCardKeys } from "./card-keys";

interface PlanCardProps {
  ask: Extract<PendingAsk, { kind: "plan" }>;
  onAnswer(answer: Answer): Promise<void>;
}

export function PlanCard({ ask, onAnswer }: PlanCardProps) {
  const [{ revising, note }, save] = useUnsent(ask.id, { revising: false, note: "" }, ({ note }) => note);
  const mode = useSession(ask.from)?.mode ?? "plan";
  const planning = useWorkspace().modes.find(({ name }) => name === mode)?.base === "plan";
  const answer = useAction((choice: AnswerTo["plan"]["choice"]) =>
    onAnswer({ kind: "plan", choice, note: choice === "revise" ? note : undefined }),
  );
  const choices = [
    { label: "Build", act: () => answer.run("build") },
    { label: "Build in a fresh context", act: () => answer.run("build_fresh") },
    { label: "Request changes…", act: () => save({ revising: true, note }) },
  ];
  const keys = useCardKeys<HTMLElement>((digit) => {
    if (!revising && !answer.busy) void choices[digit - 1]?.act();
  }, leaveNote);

  function leaveNote(): void {
    save({ revising: false, note });
    focusCard(keys.ref.current);
  }

  return (
    <section
      {...keys}
      aria-label="Plan"
      onKeyDown={(event) => {
        keys.onKeyDown(event);
        // Someone who starts a sentence wants changes, and a digit in it must not start the build.
        if (!revising && !event.metaKey && !event.ctrlKey && /^\p{L}$/u.test(event.key)) {
          event.preventDefault();
          save({ revising: true, note: note + event.key });
        }
      }}
      className="group outline-none"
    >
      <header className="sticky top-0 z-10 flex items-center gap-2 border-b bg-raised py-1.5 pr-2 pl-3">
        <ClipboardList className="text-accent" />
        <h2 className="shrink-0 font-semibold">Build this plan?</h2>
        <span className="mr-auto truncate text-muted text-xs">Runs in {planning ? ask.buildMode : mode} mode</span>
        <CopyButton text={ask.plan} />
      </header>
      <Markdown text={ask.plan} className="p-3" />
      <footer className="sticky bottom-0 z-10 flex flex-col gap-2.5 border-t bg-raised px-3 py-2.5">
        {answer.error && <Callout tone="danger">{answer.error}</Callout>}
        {revising ? (
          <form
            className="flex flex-wrap items-end justify-end gap-2"
            onSubmit={(event) => {
              event.preventDefault();
              if (note.trim() && !answer.busy) void answer.run("revise");
            }}
          >
            <Textarea
              autoFocus
              aria-label="What should change"
              placeholder="What should change?"
              rows={1}
              value={note}
              onFocus={({ target }) => target.setSelectionRange(note.length, note.length)}
              onChange={(event) => save({ revising, note: event.target.value })}
              className="field-sizing-content max-h-32 resize-none sm:flex-1"
            />
            <Button variant="ghost" onClick={leaveNote}>
              Back
            </Button>
            <Button type="submit" variant="primary" disabled={!note.trim()} busy={answer.busy}>
              Request changes
            </Button>
          </form>
        ) : (
          <div className="flex flex-wrap gap-2">
            {choices.map(({ label, act }, index) => (
              <Button
                key={label}
                variant={index === 0 ? "primary" : "secondary"}
                aria-keyshortcuts={String(index + 1)}
                disabled={answer.busy}
                onClick={act}
                className="max-sm:grow"
              >
                {label} <Shortcut>{String(index + 1)}</Shortcut>
              </Button>
            ))}
          </div>
        )}
      </footer>
    </section>
  );
}
