import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { useApi } from "@/components/data/server";
import { CopyButton } from "@/components/ui/copy-button";
import { printable } from "@/components/ui/terminal-text";
import type { JobInfo } from "@/lib/protocol/jobs";

const FOLLOW_INTERVAL_MS = 300;
const MAX_CHARS = 128 * 1024;
const AT_BOTTOM_PX = 24;

function useJobOutput(id: string, running: boolean): { text: string; cut: boolean } | undefined {
  const api = useApi();
  const [output, setOutput] = useState<{ text: string; cut: boolean }>();
  const after = useRef(0);
  useEffect(() => {
    const abort = new AbortController();
    const { signal } = abort;
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function follow(): Promise<void> {
      // A lost server is shown by the frame; here it only means trying again.
      const next = await api
        .call("GET /jobs/:id/output", { param: { id }, query: { after: after.current }, signal })
        .catch(() => undefined);
      if (signal.aborted) return;
      if (running || !next) timer = setTimeout(follow, FOLLOW_INTERVAL_MS);
      if (!next) return;
      after.current = next.cursor;
      setOutput((shown) => {
        if (shown && !next.text) return shown;
        const text = ((shown && !next.skipped ? shown.text : "") + next.text).slice(-MAX_CHARS);
        return { text, cut: text.length < next.cursor };
      });
    }
    void follow();
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [api, id, running]);
  return output;
}

export function JobLog({ job }: { job: JobInfo }) {
  const running = job.state === "running";
  const output = useJobOutput(job.id, running);
  const text = printable(output?.text ?? "");
  const box = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (text && following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  return (
    <div className="relative border-t bg-subtle">
      <div
        ref={box}
        role="log"
        aria-live="off"
        aria-label={`Output of ${job.title}`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < AT_BOTTOM_PX;
        }}
        className="max-h-80 min-h-9 overflow-y-auto py-2.5 pr-10 pl-3 text-xs -outline-offset-2"
      >
        {output?.cut && <p className="mb-1 text-muted">Earlier output is not shown.</p>}
        {output && !text && <p className="text-muted">{running ? "No output yet." : "No output."}</p>}
        <pre className="wrap-anywhere whitespace-pre-wrap font-mono">{text}</pre>
      </div>
      {text && <CopyButton text={text} label="Copy output" className="absolute top-1.5 right-3" />}
    </div>
  );
}
