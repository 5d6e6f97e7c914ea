import clsx from "clsx";
import { memo, useMemo, useState } from "react";
import { type Tokens, useHighlight } from "./code/highlight";
import { languageOf } from "./code/languages";
import { WrappedLine } from "./code/wrapped-line";
import { colouredMarks, type DiffLine, diffLines } from "./diff-lines";

const LINES_PER_STEP = 1000;

/** A marked word gives up its syntax colour, which has too little contrast on the mark. */
const LOOKS = {
  context: { row: "text-muted", sign: " ", ink: "", mark: "" },
  added: { row: "bg-ok-soft", sign: "+", ink: "text-ok", mark: "bg-ok/20 text-fg" },
  removed: { row: "bg-danger-soft", sign: "−", ink: "text-danger", mark: "bg-danger/20 text-fg" },
};

export const DiffRow = memo(function DiffRow({ line, tokens }: { line: DiffLine; tokens?: Tokens }) {
  if (line.kind === "gap") return <div className="bg-subtle pl-7 text-faint">{line.text || "⋯"}</div>;
  const look = LOOKS[line.kind];

  return (
    <div className={clsx("flex pr-3", look.row)}>
      <span className="min-w-9 shrink-0 sm:min-w-11 select-none pr-1 text-right text-faint">
        {line.after ?? line.before}
      </span>
      <span className={clsx("w-5 shrink-0 select-none text-center", look.ink)}>{look.sign}</span>
      <WrappedLine text={line.text}>
        {colouredMarks(line, tokens).map(({ text, changed, color }, index) => (
          <span key={index} style={changed ? undefined : { color }} className={changed ? look.mark : undefined}>
            {text}
          </span>
        ))}
      </WrappedLine>
    </div>
  );
});

/** Unified hunks with word-level marks. Lines past `maxLines` wait behind a button. */
export function DiffView({
  patch,
  path = "",
  maxLines = 200,
  className,
}: {
  patch: string;
  /** Decides the syntax colours. */
  path?: string;
  maxLines?: number;
  className?: string;
}) {
  const lines = useMemo(() => diffLines(patch), [patch]);
  const [limit, setLimit] = useState(maxLines);
  const shown = lines.slice(0, limit);
  const tokens = useHighlight(
    shown.map((line) => line.text),
    languageOf(path),
  );
  const hidden = lines.length - limit;
  return (
    <div className={clsx("overflow-hidden rounded-md border bg-canvas font-mono text-xs leading-5", className)}>
      {shown.map((line, index) => (
        <DiffRow key={index} line={line} tokens={tokens[index]} />
      ))}
      {hidden > 0 && (
        <button
          type="button"
          onClick={() => setLimit(limit + LINES_PER_STEP)}
          className="-outline-offset-2 h-7 w-full border-t bg-subtle font-sans text-muted hover:text-fg"
        >
          Show {hidden > LINES_PER_STEP && `${LINES_PER_STEP.toLocaleString("en")} of `}
          {hidden.toLocaleString("en")} more {hidden === 1 ? "line" : "lines"}
        </button>
      )}
    </div>
  );
}

export function DiffStat({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="inline-flex shrink-0 gap-1.5 font-mono text-xs">
      {added > 0 && <span className="text-ok">+{added}</span>}
      {removed > 0 && <span className="text-danger">−{removed}</span>}
    </span>
  );
}
