import { Pencil, X } from "lucide-react";
import { memo, useEffect } from "react";
import { useApi } from "@/components/data/server";
import { Button, IconButton } from "@/components/ui/button";
import { Textarea } from "@/components/ui/input";
import { useAttempt } from "@/components/ui/toast";
import { plural } from "@/lib/plural";
import type { QueuedMessage } from "@/lib/protocol/session";
import { focusComposer } from "./focus";
import { belongsToInputMethod } from "./keys";
import { handOver, useUnsent } from "./unsent";

interface QueueProps {
  sessionId: string;
  messages: QueuedMessage[];
  /** No turn is running that would take them. */
  held: boolean;
}

export const Queue = memo(function Queue({ sessionId: id, messages, held }: QueueProps) {
  const api = useApi();
  const attempt = useAttempt();
  if (messages.length === 0) return null;
  return (
    <section aria-label="Queued messages" className="mx-2 rounded-t-md border border-b-0 bg-subtle">
      <header className="flex h-8 items-center justify-between gap-2 pr-1 pl-3 text-faint text-xs">
        <span className="truncate">
          <span className="font-medium text-muted">{messages.length} queued</span>
          {held ? " · held since the turn stopped" : " · sent at the next step"}
        </span>
        {held && (
          <Button
            size="sm"
            variant="ghost"
            onClick={() => attempt(api.call("POST /sessions/:id/queue/send", { param: { id } })).then(focusComposer)}
          >
            Send now
          </Button>
        )}
      </header>
      <ul className="max-h-[25dvh] overflow-y-auto pb-1">
        {messages.map((message) => (
          <Queued key={message.clientId} sessionId={id} message={message} />
        ))}
      </ul>
    </section>
  );
});

function Queued({ sessionId: id, message: { clientId, text, images } }: { sessionId: string; message: QueuedMessage }) {
  const api = useApi();
  const attempt = useAttempt();
  const [edit, setEdit] = useUnsent<string | null>(clientId, null, (edit) => (edit === text ? "" : (edit ?? "")));
  const param = { id, clientId };

  async function save(text: string): Promise<void> {
    focusComposer();
    await handOver(id, clientId, () => api.call("PATCH /sessions/:id/queue/:clientId", { param, json: { text } }));
    setEdit(null);
  }

  function withdraw(): void {
    void attempt(api.call("DELETE /sessions/:id/queue/:clientId", { param }));
    focusComposer();
  }

  return (
    <li className="flex min-h-7 items-center gap-1 pr-1.5 pl-3">
      {edit === null ? (
        <>
          <span className="min-w-0 flex-1 truncate">{text.slice(0, 300)}</span>
          {!!images?.length && <span className="text-faint text-xs">{plural(images.length, "image")}</span>}
          <IconButton size="sm" icon={Pencil} label="Edit" onClick={() => setEdit(text)} />
          <IconButton size="sm" icon={X} label="Withdraw" onClick={withdraw} />
        </>
      ) : (
        <QueueEditor text={edit} onChange={setEdit} onSave={() => attempt(save(edit))} onCancel={() => setEdit(null)} />
      )}
    </li>
  );
}

interface QueueEditorProps {
  text: string;
  onChange(text: string): void;
  onSave(): void;
  onCancel(): void;
}

function QueueEditor({ text, onChange, onSave, onCancel }: QueueEditorProps) {
  const blank = text.trim() === "";
  useEffect(() => () => void (document.activeElement === document.body && focusComposer()), []);
  return (
    <div className="flex flex-1 items-end gap-1 py-1">
      <Textarea
        aria-label="Queued text"
        autoFocus
        rows={2}
        value={text}
        onFocus={({ currentTarget }) => currentTarget.setSelectionRange(text.length, text.length)}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
        onKeyDown={(event) => {
          if (belongsToInputMethod(event.nativeEvent) || event.shiftKey) return;
          if (event.key !== "Escape" && event.key !== "Enter") return;
          event.preventDefault();
          if (event.key === "Escape") onCancel();
          else if (!blank) onSave();
        }}
        className="resize-none"
      />
      <Button size="sm" variant="ghost" onClick={onCancel}>
        Cancel
      </Button>
      <Button size="sm" disabled={blank} onClick={onSave}>
        Save
      </Button>
    </div>
  );
}
