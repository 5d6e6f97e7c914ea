// biome-ignore-all lint/suspicious/noArrayIndexKey: lines have no identity but their place

import clsx from "clsx";
import { MessageSquare, Plus } from "lucide-react";
import { Fragment, type KeyboardEvent, useMemo, useRef, useState } from "react";
import { useShell } from "@/components/data/shell";
import { Button } from "@/components/ui/button";
import { useHighlight } from "@/components/ui/code/highlight";
import { languageOf } from "@/components/ui/code/languages";
import { type DiffLine, diffLines } from "@/components/ui/diff-lines";
import { DiffRow } from "@/components/ui/diff-view";
import { plural } from "@/lib/plural";
import { CommentForm } from "./comment-form";
import { commentText, useUnsentComments } from "./comments";
import { splitRows } from "./split-rows";

const FIRST_ROWS = 300;
const ROWS_PER_STEP = 1000;

interface CommentableDiffProps {
  path: string;
  patch: string;
  split: boolean;
}

const placeOf = (line: DiffLine): string => (line.after ? `${line.after}` : `${line.before} (removed)`);

const NOTE = "wrap-anywhere flex w-full gap-2 whitespace-pre-wrap border-y px-3 py-1.5 text-left font-sans";

export function CommentableDiff({ path, patch, split }: CommentableDiffProps) {
  const { sessionId = "", offerDraft } = useShell();
  const lines = useMemo(() => diffLines(patch), [patch]);
  const rows = useMemo(() => (split ? splitRows(lines) : lines.map((line) => [line])), [lines, split]);
  // A diff that was cut ends with a note that says so.
  const last = lines.at(-1);
  const [limit, setLimit] = useState(FIRST_ROWS);
  // A row of the split view holds up to two lines.
  const shown = lines.slice(0, split ? 2 * limit : limit);
  const colours = useHighlight(
    shown.map(({ text }) => text),
    languageOf(path),
  );
  const tokensOf = new Map(shown.map((line, index) => [line, colours[index]]));
  const [writing, setWriting] = useState<string>();
  const { unsent, keep } = useUnsentComments(sessionId, path);
  const [comments, setComments] = useState<{ place: string; text: string }[]>([]);
  const container = useRef<HTMLDivElement>(null);
  const opener = useRef<HTMLElement>(null);

  /** The diff is one tab stop, and the arrows move within it. */
  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    const buttons = [...(container.current?.querySelectorAll<HTMLElement>("[data-line]") ?? [])];
    buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
    event.preventDefault();
  }

  function close(): void {
    setWriting(undefined);
    opener.current?.focus();
  }

  const headingOf = (line: DiffLine): string => `${path}:${placeOf(line)}\n> ${line.text.trim().slice(0, 300)}`;

  function add(line: DiffLine, text: string): void {
    offerDraft(commentText(headingOf(line), text));
    setComments([...comments, { place: placeOf(line), text: text.trim() }]);
    keep(headingOf(line), "");
    close();
  }

  function cell(line: DiffLine | undefined, side: number) {
    if (!line) return <div key={side} className="bg-subtle" />;
    const isOldCopy = split && side === 0 && line.kind === "context";
    return (
      <div key={side} className="group relative grid">
        <DiffRow line={isOldCopy ? { ...line, after: undefined } : line} tokens={tokensOf.get(line)} />
        {line.kind !== "gap" && !isOldCopy && (
          <button
            type="button"
            data-line
            tabIndex={line === lines[0] ? 0 : -1}
            aria-label={`Comment on line ${placeOf(line)}`}
            onKeyDown={onKeyDown}
            onClick={(event) => {
              opener.current = event.currentTarget;
              setWriting(placeOf(line));
            }}
            className="-outline-offset-2 absolute top-0 left-0 rounded-sm h-5 w-14 sm:w-16 opacity-0 focus-visible:opacity-100 group-hover:opacity-100"
          >
            <Plus className="mr-0.5 ml-auto size-4 rounded-sm bg-accent-solid p-0.5 text-on-accent" />
          </button>
        )}
      </div>
    );
  }

  function notesUnder(line: DiffLine | undefined) {
    if (!line || line.kind === "gap") return null;
    const place = placeOf(line);
    const waiting = unsent.get(headingOf(line));
    return (
      <Fragment key={place}>
        {comments.map(
          (comment, index) =>
            comment.place === place && (
              <p key={index} className={clsx(NOTE, "bg-accent-soft")}>
                <MessageSquare className="mt-0.75 text-accent" />
                <span className="min-w-0 flex-1">{comment.text}</span>
                <span className="shrink-0 text-muted">Added to your message</span>
              </p>
            ),
        )}
        {waiting && writing !== place && (
          <button
            type="button"
            onClick={() => setWriting(place)}
            className={clsx(NOTE, "-outline-offset-2 bg-subtle hover:bg-hover")}
          >
            <MessageSquare className="mt-0.75 text-faint" />
            <span className="min-w-0 flex-1">{waiting}</span> <span className="shrink-0 text-warn">Unsent</span>
          </button>
        )}
        {writing === place && (
          <CommentForm
            label={`Comment on ${path}:${place}`}
            stored={waiting ?? ""}
            onChange={(text) => keep(headingOf(line), text)}
            onAdd={(text) => add(line, text)}
            onClose={close}
          />
        )}
      </Fragment>
    );
  }

  return (
    <div ref={container} className="font-mono text-xs leading-5">
      {rows.slice(0, limit).map((row, index) => (
        <Fragment key={index}>
          <div className={split ? "grid grid-cols-2 divide-x" : undefined}>{row.map(cell)}</div>
          {[...new Set(row)].map(notesUnder)}
        </Fragment>
      ))}
      {rows.length > limit && (
        <Button size="sm" variant="ghost" className="w-full font-sans" onClick={() => setLimit(limit + ROWS_PER_STEP)}>
          Show more ({plural(rows.length - limit, "line")} left)
        </Button>
      )}
      {rows.length > limit && last?.kind === "gap" && <DiffRow line={last} />}
    </div>
  );
}
