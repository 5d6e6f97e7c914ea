import * as z from "zod";
import type { JobRegistry } from "../jobs/registry";
import type { PluginHost } from "../plugins/types";
import { runInBackground } from "./background";
import { type Capture, createCapture } from "./output";
import { describeEnd, type ShellEnd } from "./shell";
import type { Shells } from "./shells";
import { defineTool, type ToolContext, type ToolResult } from "./types";

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 86_400;
const LIVE_INTERVAL_MS = 50;
const LIVE_CHARS = 16 * 1024;

const input = z.object({
  command: z.string(),
  timeout: z.number().positive().optional().describe(`Seconds, default ${DEFAULT_TIMEOUT_SECONDS}`),
  background: z.boolean().optional().describe("Return at once, for servers and long jobs. Use instead of &"),
});

/** Shows new output at a pace that a browser can follow, however fast it comes. */
function showLive(capture: Capture, context: ToolContext): NodeJS.Timeout {
  let shown = 0;
  return setInterval(() => {
    const { text, cursor } = capture.since(shown);
    shown = cursor;
    if (text) context.emit(text.length > LIVE_CHARS ? `\n…\n${text.slice(-LIVE_CHARS)}` : text);
  }, LIVE_INTERVAL_MS);
}

function remarkOn(end: ShellEnd): string {
  const status = end.exitCode === 0 ? [] : [`[${describeEnd(end)}]`];
  if (end.leftRunning) status.push("[A process that it started is still running; its later output is dropped]");
  return status.join("\n");
}

async function runInForeground(
  shells: Shells,
  { command, timeout = DEFAULT_TIMEOUT_SECONDS }: z.infer<typeof input>,
  context: ToolContext,
): Promise<ToolResult> {
  const { signal, session, maxOutputBytes } = context;
  const capture = createCapture(context);
  const shell = await shells.start(session, { command, waitForAll: false, write: capture.write });
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    void shell.stop();
  }, timeout * 1000);
  const live = showLive(capture, context);
  signal.addEventListener("abort", shell.stop);
  if (signal.aborted) void shell.stop();
  try {
    const end = await shell.ended;
    let remark = remarkOn(end);
    if (timedOut) remark = `[Timed out after ${timeout} s and was stopped. Raise timeout, or use background]`;
    else if (signal.aborted) remark = "[Interrupted]";
    const room = maxOutputBytes - (remark ? remark.length + 1 : 0);
    const text = capture.summary(room);
    return {
      output: remark ? `${text}${text && !text.endsWith("\n") ? "\n" : ""}${remark}` : text || "(no output)",
      isError: end.exitCode !== 0 || timedOut,
      details: { kind: "command", exitCode: end.exitCode, signal: end.signal, timedOut },
      originalBytes: capture.bytes > room ? capture.bytes : undefined,
    };
  } finally {
    clearTimeout(timer);
    clearInterval(live);
    signal.removeEventListener("abort", shell.stop);
    capture.close();
  }
}

export function bashTool(host: PluginHost, shells: Shells, jobs: JobRegistry) {
  return defineTool({
    name: "bash",
    description:
      "Run a command in a fresh bash in the working directory, with no terminal or stdin; cd and variables do not carry over. Long output is cut and saved to a file. For files, prefer the other tools.",
    input,
    readOnly: false,
    subject: ({ command }) => ({ kind: "shell", command }),
    run({ command, background, timeout: asked }, context) {
      context.signal.throwIfAborted();
      const call = { command, timeout: asked && Math.min(asked, MAX_TIMEOUT_SECONDS) };
      return background ? runInBackground(host, shells, jobs, call, context) : runInForeground(shells, call, context);
    },
  });
}
