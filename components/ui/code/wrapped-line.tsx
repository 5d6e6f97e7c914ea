import type { ReactNode } from "react";

const TAB_SIZE = 4;
const MAX_HANG = 12;

/** A line of code whose wrapped rest hangs inside its indentation, where it cannot pass for a line of its own. */
export function WrappedLine({ text, children }: { text: string; children: ReactNode }) {
  const indent = text.slice(0, MAX_HANG).replaceAll("\t", " ".repeat(TAB_SIZE)).search(/\S|$/);
  // Tab stops count from the padding, so with tabs it must end on one.
  const step = text.includes("\t") ? TAB_SIZE : 1;
  const hang = Math.min(MAX_HANG, Math.ceil((indent + 2) / step) * step);
  return (
    <span
      className="wrap-anywhere min-w-0 whitespace-pre-wrap"
      style={{ paddingLeft: `${hang}ch`, textIndent: `${-hang}ch` }}
    >
      {children}
    </span>
  );
}
