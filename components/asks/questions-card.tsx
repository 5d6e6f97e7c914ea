import { MessageCircleQuestion } from "lucide-react";
import { type KeyboardEvent, useId } from "react";
import { flushSync } from "react-dom";
import { useUnsent } from "@/components/composer/unsent";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Textarea } from "@/components/ui/input";
import { useAction } from "@/components/ui/use-action";
import type { Answer } from "@/lib/protocol/requests";
import type { PendingAsk } from "@/lib/protocol/session";
import { focusCard, Shortcut, useCardKeys } from "./card-keys";

interface QuestionsCardProps {
  ask: Extract<PendingAsk, { kind: "questions" }>;
  onAnswer(answer: Answer): Promise<void>;
}

/** Chosen options and typed words go together, so that a choice can carry a remark. */
interface Entry {
  chosen: string[];
  typed: string;
}

const BLANK: Entry = { chosen: [], typed: "" };

const answersIn = ({ chosen, typed }: Entry): string[] => [...chosen, typed.trim()].filter(Boolean);

export function QuestionsCard({ ask: { id: askId, questions }, onAnswer }: QuestionsCardProps) {
  const id = useId();
  const [{ place, entries }, save] = useUnsent(
    askId,
    { place: 0, entries: questions.map(() => BLANK) },
    ({ entries }) =>
      questions
        .flatMap(({ question }, index) => {
          const answers = answersIn(entries[index] ?? BLANK);
          return answers.length > 0 ? `> ${question}\n${answers.join(", ")}` : [];
        })
        .join("\n\n"),
  );
  const { question, options = [], multiple } = questions[place] ?? { question: "" };
  const entry = entries[place] ?? BLANK;
  const isLast = place === questions.length - 1;
  const isAnswered = answersIn(entry).length > 0;
  const send = useAction((all: Entry[]) => onAnswer({ kind: "questions", answers: all.map(answersIn) }));
  const keys = useCardKeys<HTMLFormElement>((digit) => {
    const option = options[digit - 1];
    if (option) toggle(option.label);
  });

  const withEntry = (next: Entry): Entry[] => entries.map((each, index) => (index === place ? next : each));
  const change = (part: Partial<Entry>): void => save({ place, entries: withEntry({ ...entry, ...part }) });

  function toggle(label: string): void {
    const others = multiple ? entry.chosen.filter((each) => each !== label) : [];
    change({ chosen: entry.chosen.includes(label) ? others : [...others, label] });
  }

  function goTo(next: number, all = entries): void {
    if (send.busy) return;
    if (next === questions.length) return void send.run(all);
    flushSync(() => save({ place: next, entries: all }));
    focusCard(keys.ref.current);
    keys.ref.current?.scrollIntoView({ block: "nearest" });
  }

  function onKeyDown(event: KeyboardEvent<HTMLFormElement>): void {
    keys.onKeyDown(event);
    if (event.target !== event.currentTarget || event.metaKey || event.ctrlKey || event.defaultPrevented) return;
    if (event.key === "Enter" && !event.repeat) {
      event.preventDefault();
      event.currentTarget.requestSubmit();
    } else if (/^\S$/.test(event.key)) event.currentTarget.querySelector("textarea")?.focus();
  }

  return (
    <form
      {...keys}
      aria-labelledby={id}
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        if (isAnswered) goTo(place + 1);
      }}
      className="group outline-none"
    >
      <div key={place} className="flex flex-col gap-2.5 px-3 pt-3">
        <header className="flex items-start gap-2">
          <MessageCircleQuestion className="mt-0.75 text-accent" />
          <h2 id={id} className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap font-semibold">
            {question}
          </h2>
          {questions.length > 1 && (
            <span className="mt-0.5 shrink-0 text-faint text-xs">
              {place + 1} of {questions.length}
            </span>
          )}
        </header>
        {options.length > 0 && (
          <fieldset aria-labelledby={id} className="min-w-0 divide-y overflow-hidden rounded-md border">
            {options.map(({ label, description }, index) => (
              <label
                key={label}
                className="flex cursor-pointer items-start gap-2.5 px-2.5 py-2 hover:bg-subtle has-checked:bg-accent-soft"
              >
                <input
                  type={multiple ? "checkbox" : "radio"}
                  name={id}
                  aria-keyshortcuts={String(index + 1)}
                  checked={entry.chosen.includes(label)}
                  onChange={() => toggle(label)}
                  // A click on the chosen radio button fires no change, and should take the choice back.
                  onClick={() => !multiple && entry.chosen.includes(label) && toggle(label)}
                  className="mt-0.75"
                />
                <span className="wrap-anywhere min-w-0 flex-1">
                  <span className="font-medium">{label}</span>{" "}
                  {description && <span className="block text-muted text-xs">{description}</span>}
                </span>
                <Shortcut>{String(index + 1)}</Shortcut>
              </label>
            ))}
          </fieldset>
        )}
        <Textarea
          aria-label="Your own answer"
          data-first={options.length === 0 || undefined}
          rows={1}
          placeholder={options.length > 0 ? "Something else, or a remark" : "Your answer"}
          value={entry.typed}
          onChange={(event) => change({ typed: event.target.value })}
          className="field-sizing-content max-h-32 resize-none"
        />
      </div>
      <footer className="sticky bottom-0 flex flex-col gap-2.5 bg-raised px-3 pt-2.5 pb-3">
        {send.error && <Callout tone="danger">{send.error}</Callout>}
        <div className="flex items-center gap-2">
          <Button type="submit" variant="primary" disabled={!isAnswered} busy={send.busy}>
            {isLast ? "Answer" : "Next"}
          </Button>
          <Button disabled={send.busy} onClick={() => goTo(place + 1, withEntry(BLANK))}>
            Skip
          </Button>
          {place > 0 && (
            <Button variant="ghost" disabled={send.busy} onClick={() => goTo(place - 1)}>
              Back
            </Button>
          )}
          {multiple && options.length > 0 && <span className="ml-auto text-faint text-xs">Choose any</span>}
        </div>
      </footer>
    </form>
  );
}
