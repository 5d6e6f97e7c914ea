import clsx from "clsx";
import { useEffect, useMemo, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { useQuery } from "@/components/data/server";
import type { ViewProps } from "@/components/data/shell";
import { useWorkspace } from "@/components/data/workspace";
import { Callout } from "@/components/ui/callout";
import { CodeLine } from "@/components/ui/code/code-block";
import { useHighlight } from "@/components/ui/code/highlight";
import { languageOf } from "@/components/ui/code/languages";
import { WrappedLine } from "@/components/ui/code/wrapped-line";
import { CopyButton } from "@/components/ui/copy-button";
import { Dialog } from "@/components/ui/dialog";
import { ScrollArea } from "@/components/ui/scroll-area";
import { Loading } from "@/components/ui/spinner";

const LINE_HEIGHT_PX = 20;
/** Wrapping a minified file's one line in full would stall the page. */
const MAX_LINE_CHARACTERS = 5000;

function Source({ path, text, line }: { path: string; text: string; line: number }) {
  const lines = useMemo(
    () =>
      text
        .replace(/\r?\n$/, "")
        .split(/\r?\n/)
        .map((each) => (each.length > MAX_LINE_CHARACTERS ? `${each.slice(0, MAX_LINE_CHARACTERS)}…` : each)),
    [text],
  );
  const tokens = useHighlight(lines, languageOf(path));
  const list = useRef<VirtualizerHandle>(null);
  useEffect(() => {
    if (line > 0) list.current?.scrollToIndex(line - 1, { align: "center" });
  }, [line]);
  return (
    <ScrollArea
      role="region"
      aria-label="Source"
      className="max-h-[70dvh] min-h-32 border-y-8 border-y-transparent font-mono text-[12.5px] leading-5 [overflow-anchor:none]"
    >
      <Virtualizer ref={list} data={lines} itemSize={LINE_HEIGHT_PX}>
        {(content, index) => (
          <div
            key={index}
            aria-current={index + 1 === line ? "location" : undefined}
            className={clsx("flex pr-4", index + 1 === line && "bg-accent-soft")}
          >
            <span className="w-15 shrink-0 select-none pr-4 text-right text-faint">{index + 1}</span>
            <WrappedLine text={content}>
              <CodeLine text={content} tokens={tokens[index]} />
            </WrappedLine>
          </div>
        )}
      </Virtualizer>
    </ScrollArea>
  );
}

export function FileView({ args: [path = "", line], onClose }: ViewProps) {
  const { id } = useWorkspace();
  const { data, error } = useQuery(["file", id, path], (api) =>
    api.call("GET /workspaces/:id/file", { param: { id }, query: { path } }),
  );
  const title = (
    <span className="flex items-center gap-2 font-medium font-mono text-sm leading-7">
      {data?.path ?? path}
      <CopyButton text={data?.path ?? path} label="Copy path" />
    </span>
  );
  return (
    <Dialog flush size="xl" title={title} onClose={onClose}>
      {error ? (
        <Callout tone="danger" className="m-5">
          {error.message}
        </Callout>
      ) : data ? (
        <Source path={path} text={data.text} line={Number(line ?? 0)} />
      ) : (
        <Loading />
      )}
    </Dialog>
  );
}
