import { type KeyboardEvent, type RefObject, useEffect, useRef } from "react";
import { belongsToInputMethod } from "@/components/composer/keys";
import { Kbd } from "@/components/ui/kbd";

interface CardKeys<Card> {
  ref: RefObject<Card | null>;
  tabIndex: -1;
  onKeyDown(event: KeyboardEvent): void;
}

function isTextField(target: EventTarget): target is HTMLInputElement | HTMLTextAreaElement {
  if (target instanceof HTMLInputElement) return target.type !== "radio" && target.type !== "checkbox";
  return target instanceof HTMLTextAreaElement;
}

/**
 * Props for a card that digits answer. It takes the focus when it appears, or gives it to its `data-first` field.
 * Escape in a text field leaves the field instead of interrupting the turn.
 */
export function useCardKeys<Card extends HTMLElement>(
  onDigit?: (digit: number) => void,
  onLeaveField?: () => void,
): CardKeys<Card> {
  const ref = useRef<Card>(null);

  useEffect(() => {
    // Taking the focus from someone who is typing would turn their next key into an answer.
    const active = document.activeElement;
    const inIdleComposer = active instanceof HTMLTextAreaElement && active.id === "composer" && !active.value;
    if (inIdleComposer || active === document.body) focusCard(ref.current);
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.metaKey || event.ctrlKey || event.altKey || belongsToInputMethod(event.nativeEvent)) return;
    const { target } = event;
    if (isTextField(target)) {
      if (event.key === "Escape") {
        event.preventDefault();
        ref.current?.focus({ preventScroll: true });
        onLeaveField?.();
      } else if (event.key === "Enter" && !event.shiftKey) {
        event.preventDefault();
        if (!event.repeat) target.form?.requestSubmit();
      }
    } else if (onDigit && /^[1-9]$/.test(event.key)) {
      event.preventDefault();
      // A held key must not answer the next card too.
      if (!event.repeat) onDigit(Number(event.key));
    }
  }

  return { ref, tabIndex: -1, onKeyDown };
}

export function focusCard(card: HTMLElement | null): void {
  (card?.querySelector<HTMLElement>("[data-first]") ?? card)?.focus({ preventScroll: true });
}

/** Dimmed while the keys would go elsewhere. The card needs the class `group`. */
export function Shortcut({ children }: { children: string }) {
  return (
    <span aria-hidden className="flex opacity-30 group-focus-within:opacity-100 max-sm:hidden">
      <Kbd>{children}</Kbd>
    </span>
  );
}
