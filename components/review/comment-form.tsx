import { type KeyboardEvent, useEffect, useState } from "react";
import { belongsToInputMethod } from "@/components/composer/keys";
import { Button } from "@/components/ui/button";
import { Textarea } from "@/components/ui/input";

interface CommentFormProps {
  label: string;
  stored: string;
  onChange(text: string): void;
  onAdd(text: string): void;
  onClose(): void;
}

/** Escape puts the form away with its text. Cancel also discards the text. */
export function CommentForm({ label, stored, onChange, onAdd, onClose }: CommentFormProps) {
  const [text, setText] = useState(stored);
  // The comment may be added, or written on, in another view of the same diff.
  useEffect(() => setText((typed) => (typed.trim() === stored.trim() ? typed : stored)), [stored]);
  const blank = !text.trim();
  function onKeyDown(event: KeyboardEvent): void {
    if (belongsToInputMethod(event.nativeEvent)) return;
    if (event.key === "Escape") onClose();
    else if (event.key !== "Enter" || event.shiftKey || !(event.target instanceof HTMLTextAreaElement)) return;
    else if (!blank) onAdd(text);
    event.preventDefault();
  }
  function cancel(): void {
    onChange("");
    onClose();
  }
  return (
    <fieldset data-takes-escape onKeyDown={onKeyDown} className="space-y-2 border-y bg-subtle p-2 font-sans">
      <Textarea
        autoFocus
        rows={2}
        aria-label={label}
        placeholder="What should change here?"
        value={text}
        onFocus={({ currentTarget }) => currentTarget.setSelectionRange(text.length, text.length)}
        onChange={({ target: { value } }) => {
          setText(value);
          onChange(value);
        }}
        className="field-sizing-content max-h-48 min-h-14 resize-none"
      />
      <div className="flex justify-end gap-1.5">
        <Button size="sm" variant="ghost" onClick={cancel}>
          Cancel
        </Button>
        <Button size="sm" variant="primary" disabled={blank} onClick={() => onAdd(text)}>
          Add to message
        </Button>
      </div>
    </fieldset>
  );
}
