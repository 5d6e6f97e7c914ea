import { File, Folder } from "lucide-react";
import { memo, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Kbd } from "@/components/ui/kbd";
import { matchedIndexes } from "./matching";
import type { Trigger } from "./trigger";
import type { Suggestion } from "./use-suggestions";

export const MENU_ID = "composer-menu";
const LABELS = { command: "Commands", skill: "Skills", file: "Files" };
/** Only the rows in view are rendered, which keeps a keystroke well within a frame. */
const ROWS = 8;
const ROW_HEIGHT = 32;

export function optionId(index: number): string {
  return `${MENU_ID}-${index}`;
}

export interface SuggestionMenuProps {
  kind: Trigger["kind"];
  query: string;
  items: Suggestion[];
  selected: number;
  note?: string;
  onSelect(index: number): void;
  onAccept(item: Suggestion): void;
}

/** The focus stays in the text box, which names the selected row to assistive technology. */
export function SuggestionMenu({ kind, query, items, selected, note, onSelect, onAccept }: SuggestionMenuProps) {
  const list = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const first = Math.max(0, Math.min(Math.floor(scrollTop / ROW_HEIGHT), items.length - ROWS));
  const shown = items.slice(first, Math.ceil(scrollTop / ROW_HEIGHT) + ROWS);

  const reveal = useEffectEvent((top: number) => {
    // Nearly every keystroke ends here, without making the browser lay the page out early.
    if (!list.current || (top === 0 && scrollTop === 0)) return;
    const lowest = top + ROW_HEIGHT - list.current.clientHeight;
    list.current.scrollTop = Math.max(lowest, Math.min(top, list.current.scrollTop));
    setScrollTop(list.current.scrollTop);
  });
  // A new query starts at the top again.
  useLayoutEffect(() => reveal(selected * ROW_HEIGHT), [selected, query]);

  return (
    <div className="floating animate-none! absolute inset-x-0 bottom-full mb-1.5 overflow-hidden">
      <div
        ref={list}
        id={MENU_ID}
        role="listbox"
        aria-label={LABELS[kind]}
        hidden={items.length === 0}
        tabIndex={0}
        onMouseDown={(event) => event.preventDefault()}
        onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}
        style={{ height: `min(${Math.min(ROWS, items.length) * ROW_HEIGHT}px, 40dvh)` }}
        className="m-1 overflow-y-auto contain-strict [overflow-anchor:none]"
      >
        <div style={{ height: items.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
          {shown.map((item, row) => {
            const index = first + row;
            return (
              // biome-ignore lint/a11y/useKeyWithClickEvents: the text box handles the keys
              <div
                key={index}
                id={optionId(index)}
                role="option"
                tabIndex={-1}
                aria-posinset={index + 1}
                aria-setsize={items.length}
                aria-selected={index === selected}
                data-selected={index === selected}
                onMouseMove={() => onSelect(index)}
                onClick={() => onAccept(item)}
                style={{ height: ROW_HEIGHT }}
                className="option min-h-0!"
              >
                {kind === "file" ? <PathRow path={item.name} query={query} /> : <NamedRow item={item} query={query} />}
              </div>
            );
          })}
        </div>
      </div>
      {note && (
        <p role="status" className="px-3 py-2 text-faint">
          {note}
        </p>
      )}
      {items.length > 0 && <KeyHints runs={kind === "command"} />}
    </div>
  );
}

const KeyHints = memo(function KeyHints({ runs }: { runs: boolean }) {
  return (
    <p aria-hidden className="flex items-center gap-1.5 border-t px-3 py-1.5 text-faint text-xs max-sm:hidden">
      <Kbd>Tab</Kbd> complete
      {runs && (
        <>
          <Kbd className="ml-2">Enter</Kbd> run
        </>
      )}
      <Kbd className="ml-2">Esc</Kbd> close
    </p>
  );
});

function NamedRow({
  item: { name, insert, argumentHint, description, origin },
  query,
}: {
  item: Suggestion;
  query: string;
}) {
  return (
    <>
      <span className="min-w-32 max-w-2/3 shrink-0 truncate font-medium sm:min-w-36">
        {insert[0]}
        <Matched text={name} query={query} />
      </span>
      <span className="min-w-0 flex-1 truncate text-muted">{description?.slice(0, 200)}</span>
      {argumentHint && <span className="max-w-1/3 truncate text-faint text-xs max-sm:hidden">{argumentHint}</span>}
      {origin !== "built-in" && <Badge>{origin}</Badge>}
    </>
  );
}

const PathRow = memo(function PathRow({ path, query }: { path: string; query: string }) {
  const Icon = path.endsWith("/") ? Folder : File;
  const cut = path.lastIndexOf("/", path.length - 2) + 1;
  return (
    <>
      <Icon className="text-faint" />
      <span className="max-w-3/4 shrink-0 truncate font-medium">
        <Matched text={path.slice(cut)} query={query.slice(query.lastIndexOf("/") + 1)} />
      </span>
      <span className="min-w-0 flex-1 truncate text-faint">{path.slice(0, Math.max(0, cut - 1))}</span>
    </>
  );
});

function Matched({ text, query }: { text: string; query: string }) {
  const matched = new Set(matchedIndexes(query, text));
  const starts = text
    .split("")
    .flatMap((_, index) => (index === 0 || matched.has(index) !== matched.has(index - 1) ? [index] : []));
  return starts.map((start, run) => (
    <span key={run} className={matched.has(start) ? "text-accent" : undefined}>
      {text.slice(start, starts[run + 1])}
    </span>
  ));
}
