import { type RefObject, useEffect, useState } from "react";
import { parseInput } from "@/lib/command-line";
import { hasModifier, typeInto } from "./keys";
import type { SuggestionMenuProps } from "./suggestion-menu";
import { findTrigger } from "./trigger";
import { type Suggestion, useSuggestions } from "./use-suggestions";

interface CompletionOptions {
  workspaceId: string;
  box: RefObject<HTMLTextAreaElement | null>;
  text: string;
  /** Undefined while text is selected or the focus is elsewhere. */
  caret: number | undefined;
  isSkill(word: string): boolean;
  onSubmit(): void;
}

interface Completion {
  menu?: SuggestionMenuProps;
  /** The user changed the text, and the caret is now here. */
  onTyped(text: string, caret: number): void;
  /** True if the menu took the key. */
  onKey(event: KeyboardEvent): boolean;
}

/** The `/`, `$` and `@` menus. */
export function useCompletion({ workspaceId, box, text, caret, isSkill, onSubmit }: CompletionOptions): Completion {
  const [typed, setTyped] = useState<{ text: string; start?: number; dismissed?: boolean }>();
  const [choice, setChoice] = useState<{ word: string; name?: string }>();
  const [waiting, setWaiting] = useState<{ key: string; text: string }>();

  const word = caret === undefined || parseInput(text).type === "shell" ? undefined : findTrigger(text, caret);
  // Moving the caret over a finished word, or recalling one, must not open a menu that would take the arrow keys.
  const wanted =
    word && typed?.text === text && typed.start === word.start
      ? !typed.dismissed
      : word?.kind === "skill" && word.query !== "" && !isSkill(text.slice(word.start, word.end));
  const trigger = wanted ? word : undefined;
  const { items, query, loading, note } = useSuggestions(workspaceId, trigger);
  const wordKey = `${trigger?.start}:${trigger?.query}`;
  const selected = Math.max(0, choice?.word === wordKey ? items.findIndex(({ name }) => name === choice.name) : 0);
  const select = (index: number) => index !== selected && setChoice({ word: wordKey, name: items[index]?.name });

  function accept(item: Suggestion, mayRun: boolean): void {
    if (!trigger || !box.current) return;
    const after = text.slice(trigger.end);
    const needsArguments = item.argumentHint?.startsWith("<") && item.name !== trigger.query;
    const runs = mayRun && trigger.kind === "command" && after.trim() === "" && !needsArguments;
    const staysOpen = item.insert.endsWith("/");
    const space = runs || staysOpen || /^[\n.,;:!?)]/.test(after) ? "" : " ";
    typeInto(box.current, item.insert + space, trigger.start, trigger.end + (space && after[0] === " " ? 1 : 0));
    if (!staysOpen) setTyped(undefined);
    if (runs) onSubmit();
  }

  function confirm(key: string): void {
    const item = items[selected];
    if (item) accept(item, key === "Enter");
    else if (key === "Enter") onSubmit();
  }

  // A key that came before the list it was meant for acts when that list arrives.
  useEffect(() => {
    if (!waiting || (loading && waiting.text === text)) return;
    setWaiting(undefined);
    // React is still committing here, and typing into the box starts an update of its own.
    if (waiting.text === text) queueMicrotask(() => confirm(waiting.key));
  });

  function onKey(event: KeyboardEvent): boolean {
    const { key } = event;
    if (!trigger || hasModifier(event)) return false;
    if (loading && (key === "Enter" || key === "Tab")) setWaiting({ key, text });
    else if (key === "Escape" && (items.length > 0 || note)) setTyped({ text, start: trigger.start, dismissed: true });
    else if (items.length === 0) return false;
    else if (key === "ArrowDown") select((selected + 1) % items.length);
    else if (key === "ArrowUp") select((selected + items.length - 1) % items.length);
    else if (key === "Enter" || key === "Tab" || (key === "ArrowRight" && !loading)) confirm(key);
    else return false;
    return true;
  }

  return {
    menu:
      trigger && (items.length > 0 || note)
        ? { kind: trigger.kind, query, items, selected, note, onSelect: select, onAccept: (item) => accept(item, true) }
        : undefined,
    onTyped(next, at) {
      const start = findTrigger(next, at)?.start;
      setTyped({ text: next, start, dismissed: typed?.dismissed && typed.start === start && typed.text === text });
    },
    onKey,
  };
}
