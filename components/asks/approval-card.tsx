import { ShieldAlert } from "lucide-react";
import { type KeyboardEvent, useId } from "react";
import { focusComposer } from "@/components/composer/focus";
import { useUnsent } from "@/components/composer/unsent";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { DiffView } from "@/components/ui/diff-view";
import { Input } from "@/components/ui/input";
import { useAction } from "@/components/ui/use-action";
import type { Answer } from "@/lib/protocol/requests";
import type { PendingAsk } from "@/lib/protocol/session";
import { revealHidden } from "@/lib/protocol/trust";
import { focusCard, Shortcut, useCardKeys } from "./card-keys";

type Choice = Extract<Answer, { kind: "approval" }>["choice"];

interface ApprovalCardProps {
  ask: Extract<PendingAsk, { kind: "approval" }>;
  onAnswer(answer: Answer): Promise<void>;
}

const QUESTIONS = new Map([
  ["bash", "Run this command?"],
  ["read", "Read this file?"],
  ["write", "Write this file?"],
  ["edit", "Edit this file?"],
  ["webfetch", "Fetch this address?"],
]);

/** Reasons quote commands in backticks. */
function Reason({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <code key={index} className="font-mono text-fg text-xs">
        {piece}
      </code>
    ),
  );
}

export function ApprovalCard({ ask, onAnswer }: ApprovalCardProps) {
  const id = useId();
  const [{ denying, note }, save] = useUnsent(ask.id, { denying: false, note: "" }, ({ note }) => note);
  const answer = useAction((choice: Choice) =>
    onAnswer({ kind: "approval", choice, note: (choice === "deny" && note.trim()) || undefined }),
  );
  const startNote = () => save({ denying: true, note });
  const canSave = ask.rules.length > 0;

  const keys = useCardKeys<HTMLElement>((digit) => {
    if (denying || answer.busy) return;
    if (digit === 1) void answer.run("once");
    if (digit === 2 && canSave) void answer.run("always");
    if (digit === 3) startNote();
  }, leaveNote);

  function leaveNote(): void {
    save({ denying: false, note });
    focusCard(keys.ref.current);
  }

  function onKeyDown(event: KeyboardEvent): void {
    keys.onKeyDown(event);
    const typing = /^\S$/.test(event.key) && !event.metaKey && !event.ctrlKey && !event.defaultPrevented;
    if (typing && !denying) focusComposer();
  }

  return (
    <section
      {...keys}
      aria-label="Approval"
      aria-describedby={`${id}-reason`}
      onKeyDown={onKeyDown}
      className="group flex flex-col gap-2.5 p-3 outline-none"
    >
      <header className="flex items-start gap-2">
        <ShieldAlert className="mt-0.75 text-warn" />
        <div className="wrap-anywhere min-w-0">
          <h2 className="font-semibold">{QUESTIONS.get(ask.tool) ?? `Use ${ask.tool}?`}</h2>
          <p id={`${id}-reason`} className="text-muted">
            <Reason text={revealHidden(ask.reason)} />
          </p>
        </div>
      </header>
      <div className="divide-y overflow-hidden rounded-md border empty:hidden">
        {ask.subject && (
          <pre className="wrap-anywhere whitespace-pre-wrap bg-subtle px-2.5 py-2 font-mono text-xs leading-5">
            {revealHidden(ask.subject)}
          </pre>
        )}
        {ask.patch && (
          <DiffView patch={ask.patch} path={ask.subject} maxLines={40} className="rounded-none! border-0" />
        )}
      </div>
      <footer className="-mx-3 -mb-3 -mt-2.5 sticky bottom-0 flex flex-col gap-2.5 bg-raised px-3 pt-2.5 pb-3">
        {answer.error && <Callout tone="danger">{answer.error}</Callout>}
        {!denying ? (
          <>
            {canSave && (
              <p
                id={`${id}-rules`}
                className="wrap-anywhere flex flex-wrap items-baseline gap-x-1.5 gap-y-1 text-muted text-xs"
              >
                “Always allow” saves, for this project:
                {ask.rules.map((rule) => (
                  <code key={rule} className="rounded-sm bg-hover px-1 font-mono text-fg">
                    {revealHidden(rule)}
                  </code>
                ))}
              </p>
            )}
            <div className="flex flex-wrap gap-2">
              <Button variant="primary" aria-keyshortcuts="1" disabled={answer.busy} onClick={() => answer.run("once")}>
                Allow once <Shortcut>1</Shortcut>
              </Button>
              {canSave && (
                <Button
                  aria-keyshortcuts="2"
                  aria-describedby={`${id}-rules`}
                  disabled={answer.busy}
                  onClick={() => answer.run("always")}
                >
                  Always allow <Shortcut>2</Shortcut>
                </Button>
              )}
              <Button aria-keyshortcuts="3" disabled={answer.busy} onClick={startNote}>
                Deny… <Shortcut>3</Shortcut>
              </Button>
            </div>
          </>
        ) : (
          <form
            className="flex gap-2"
            onSubmit={(event) => {
              event.preventDefault();
              void answer.run("deny");
            }}
          >
            <Input
              autoFocus
              aria-label="Note for the model"
              placeholder="What to do instead (optional)"
              value={note}
              onChange={(event) => save({ denying, note: event.target.value })}
            />
            <Button variant="ghost" onClick={leaveNote}>
              Back
            </Button>
            <Button type="submit" variant="danger" busy={answer.busy}>
              Deny
            </Button>
          </form>
        )}
      </footer>
    </section>
  );
}
