import { GitFork, Undo2 } from "lucide-react";
import { use } from "react";
import { SentText } from "@/components/composer/sent-text";
import { useShell } from "@/components/data/shell";
import { WorkspaceContext } from "@/components/data/workspace";
import { Button, IconButton } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import type { EventOf } from "@/lib/protocol/events";
import { Images } from "./output";
import { useDisclosure, useTranscriptScope } from "./transcript-context";

const FOLDED_LINES = 12;
const FOLDED_CHARACTERS = 1500;

export function UserMessage({ event: { text, images, seq, at } }: { event: EventOf<"user_message"> }) {
  const shell = useShell();
  const workspace = use(WorkspaceContext);
  const { sessionId } = useTranscriptScope();
  const [whole, toggle] = useDisclosure(`message ${seq}`);
  const beginning = text.slice(0, FOLDED_CHARACTERS).split("\n").slice(0, FOLDED_LINES).join("\n");
  const long = beginning.length < text.trimEnd().length;
  const shown = long && !whole ? `${beginning}…` : text;
  return (
    <article
      aria-label="Your message"
      // Without a pointer that hovers, a tap shows its actions.
      tabIndex={-1}
      className="outline-none group/message relative -mx-3 mt-5 mb-3 flex flex-col gap-2 rounded-md border border-accent/15 bg-accent-soft/60 px-3 py-2 max-sm:mx-0"
    >
      {text && (
        <p className="wrap-anywhere whitespace-pre-wrap text-base">{workspace ? <SentText text={shown} /> : shown}</p>
      )}
      <Images id={String(seq)} images={images} />
      {long && (
        <Button size="sm" variant="ghost" className="-ml-2 self-start" onClick={toggle}>
          {whole ? "Show less" : "Show all"}
        </Button>
      )}
      <div className="absolute -top-4 right-2 flex items-center rounded-md border bg-raised p-0.5 opacity-0 shadow-xs pointer-coarse:not-group-focus-within/message:pointer-events-none pointer-coarse:group-focus/message:opacity-100 focus-within:opacity-100 group-hover/message:opacity-100">
        <time dateTime={new Date(at).toISOString()} className="px-1.5 text-faint text-xs">
          {new Date(at).toLocaleString(undefined, {
            month: "short",
            day: "numeric",
            hour: "numeric",
            minute: "2-digit",
          })}
        </time>
        <CopyButton text={text} label="Copy message" />
        {sessionId === shell.sessionId && (
          <>
            <IconButton
              size="sm"
              icon={Undo2}
              label="Rewind to here"
              onClick={() => shell.openView("undo", [String(seq)])}
            />
            <IconButton
              size="sm"
              icon={GitFork}
              label="Fork from here"
              onClick={() => shell.openView("fork", [String(seq)])}
            />
          </>
        )}
      </div>
    </article>
  );
}
