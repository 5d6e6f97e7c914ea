import clsx from "clsx";
import { SquareTerminal, X } from "lucide-react";
import {
  type ReactNode,
  useCallback,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import { useServer } from "@/components/data/server";
import { useShell } from "@/components/data/shell";
import { IconButton } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { useAttempt, useToast } from "@/components/ui/toast";
import { parseInput } from "@/lib/command-line";
import { messageOf } from "@/lib/errors";
import type { SessionState } from "@/lib/protocol/session";
import type { WorkspaceInfo } from "@/lib/protocol/workspace";
import { Actions } from "./actions";
import { attachFiles } from "./attach";
import { Attachments } from "./attachments";
import { type Draft, isBlank, messageText } from "./draft";
import { createDraftStore, takeOffers } from "./draft-store";
import { Editor } from "./editor";
import { belongsToInputMethod } from "./keys";
import { type PickerName, Pickers } from "./pickers";
import { Queue } from "./queue";
import { useRescue } from "./unsent";
import { useFileDrop } from "./use-file-drop";

const UNSAVED = "The browser could not store this draft, so it will not survive a reload.";
const ATTACHMENTS_LOST = "The browser did not keep what was pasted or attached to this draft. Add it again.";
const RESCUED = "The turn moved on while you were writing. Your text is now in the composer.";

interface ComposerProps {
  /** The composer belongs to one session: give it that id as its key. */
  session: SessionState;
  workspace: WorkspaceInfo;
  /** Shown beside the pickers. */
  meter?: ReactNode;
}

function dialogIsOpen(): boolean {
  return document.querySelector("[role=dialog]") !== null;
}

export function Composer({ session, workspace, meter }: ComposerProps) {
  const { api, sessions } = useServer();
  const shell = useShell();
  const toast = useToast();
  const attempt = useAttempt();
  const box = useRef<HTMLTextAreaElement>(null);
  const [store] = useState(() =>
    createDraftStore(session.id, {
      newChatIn: () => (sessions(session.id).current().events.length === 0 ? workspace.id : undefined),
      onUnsaved: () => toast(UNSAVED, "warn"),
      onAttachmentsLost: () => toast(ATTACHMENTS_LOST, "warn"),
    }),
  );
  const draft = useSyncExternalStore(store.subscribe, store.current);
  const [problem, setProblem] = useState<{ text: string; draft: Draft }>();
  const [picker, setPicker] = useState<PickerName>();
  const busy = session.status === "working" || session.status === "waiting";

  const focus = useCallback(() => box.current?.focus(), []);
  // The same functions from one keystroke to the next, so that only the editor renders.
  const { onFiles, interrupt, submit } = useMemo(() => {
    const param = { id: session.id };
    const report = (text: string) => setProblem({ text, draft: store.current() });

    async function deliver(message: Draft): Promise<void> {
      const json = {
        clientId: message.clientId,
        workspaceId: workspace.id,
        text: messageText(message),
        images:
          message.images.length > 0 ? message.images.map(({ mediaType, data }) => ({ mediaType, data })) : undefined,
      };
      const result = await api.call("POST /sessions/:id/messages", { param, json });
      if (result.type === "view" && (result.view === "model" || result.view === "thinking")) setPicker(result.view);
      else shell.handleResult(result);
    }

    return {
      onFiles(files: File[]): void {
        attachFiles(store, files, report);
        focus();
      },
      interrupt(): void {
        void attempt(api.call("POST /sessions/:id/interrupt", { param }));
        focus();
      },
      submit(): void {
        setProblem(undefined);
        store.send(deliver).catch((error: unknown) => report(messageOf(error)));
        focus();
      },
    };
  }, [api, attempt, focus, session.id, shell, store, workspace.id]);
  const dragging = useFileDrop(onFiles);

  useEffect(() => {
    const end = box.current?.value.length ?? 0;
    box.current?.setSelectionRange(end, end);
    if (!dialogIsOpen()) focus();
  }, [focus]);

  useEffect(
    () =>
      takeOffers(session.id, (text) => {
        store.append(text);
        focus();
      }),
    [session.id, store, focus],
  );

  useRescue(session, (words) => {
    store.append(words);
    toast(RESCUED, "warn");
  });

  const onKeyAnywhere = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== "Escape" || event.repeat || event.defaultPrevented || belongsToInputMethod(event)) return;
    if (busy && !dialogIsOpen()) interrupt();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyAnywhere(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);

  return (
    <div>
      {problem?.draft === draft && (
        <Callout
          tone="danger"
          className="mb-2"
          action={<IconButton size="sm" icon={X} label="Dismiss" onClick={() => setProblem(undefined)} />}
        >
          {problem.text}
        </Callout>
      )}
      <Queue sessionId={session.id} messages={session.queue} held={!busy} />
      <div
        className={clsx(
          "relative rounded-md border bg-raised ring-accent/10 focus-within:border-accent/70 focus-within:ring-3",
          dragging ? "border-accent border-dashed" : "border-line-strong",
        )}
      >
        <Attachments draft={draft} store={store} />
        <Editor
          {...{ box, store, draft, onFiles }}
          workspaceId={workspace.id}
          placeholder={placeholderFor(dragging, session)}
          onSubmit={submit}
        />
        <div className="flex items-center gap-0.5 p-1.5">
          {parseInput(draft.text).type === "shell" ? (
            <p className="flex h-7 min-w-0 items-center gap-1.5 px-2 text-muted text-xs">
              <SquareTerminal />
              <span className="truncate">Runs in your shell. The model sees the output.</span>
            </p>
          ) : (
            <Pickers session={session} workspace={workspace} open={picker} onOpen={setPicker} onDone={focus} />
          )}
          <div className="ml-auto flex shrink-0 items-center gap-1">
            {meter}
            <Actions busy={busy} blank={isBlank(draft)} onFiles={onFiles} onStop={interrupt} onSend={submit} />
          </div>
        </div>
      </div>
    </div>
  );
}

function placeholderFor(dragging: boolean, { status }: SessionState): string {
  if (dragging) return "Drop to attach";
  if (status === "waiting") return "Answer above, or queue a message for later…";
  return status === "working" ? "Queue a message for the next step…" : "Ask anything. Type / for commands, @ for files";
}
