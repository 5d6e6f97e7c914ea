import { XalError } from "../../lib/errors";
import type { StoredEvent } from "../../lib/protocol/events";
import type { SessionState } from "../../lib/protocol/session";
import { textOf } from "../../lib/reply";
import type { LiveSession } from "../agent/live-session";
import { inStretches } from "./stretches";

/** A little less than the longest string that Node and browsers can hold. */
const MAX_BYTES = 500_000_000;

interface Writer {
  header: string;
  write(event: StoredEvent): string;
}

/** The fence is longer than any run of backticks inside, so that the text cannot close it. */
function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most: number, run: string) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

function blocksOf(event: StoredEvent, subjects: Map<string, string>): string[] {
  switch (event.type) {
    case "user_message":
      return ["## You", event.text, ...(event.images ?? []).map((image) => `*Attached: ${image.mediaType}*`)];
    case "assistant_message": {
      const text = textOf(event.parts);
      return text ? ["## Xal", text] : [];
    }
    case "tool_started":
      subjects.set(event.callId, event.subject);
      return [];
    case "tool_finished": {
      const result = event.details?.kind === "diff" ? fenced(event.details.patch, "diff") : fenced(event.output);
      return [`### ${event.name} (${event.status})`, fenced(subjects.get(event.callId) ?? ""), result];
    }
    case "direct_shell":
      return ["## You ran", fenced(event.command, "sh"), fenced(event.output)];
    case "compacted":
      return ["## Context compacted", event.summary];
    case "turn_failed":
      return ["**The turn failed.**", fenced(event.error)];
    case "turn_interrupted":
      return ["**Interrupted.**"];
    default:
      return [];
  }
}

function markdownOf(session: SessionState): Writer {
  const subjects = new Map<string, string>();
  const facts = [session.cwd, session.model?.model, new Date(session.createdAt).toISOString()].filter(Boolean);
  return {
    header: `# ${session.title}\n\n${facts.join(" · ")}\n`,
    write: (event) =>
      blocksOf(event, subjects)
        .map((block) => `\n${block}\n`)
        .join(""),
  };
}

function jsonlOf({ id, title, cwd, model, mode, createdAt }: SessionState): Writer {
  return {
    header: `${JSON.stringify({ type: "session", id, title, cwd, ...model, mode, createdAt })}\n`,
    write: (event) => (event.type === "state_changed" ? "" : `${JSON.stringify(event)}\n`),
  };
}

function checkSize(size: number): void {
  if (size > MAX_BYTES)
    throw new XalError(
      "An export holds at most 500 MB. GET /sessions/:id/log gives a session of any size in pages.",
      413,
    );
}

export async function exportSession(session: LiveSession, format: "markdown" | "jsonl"): Promise<string> {
  const { head, log } = session;
  const { header, write } = (format === "jsonl" ? jsonlOf : markdownOf)(session.state());
  let stored = 0;
  await inStretches(head, (range) => {
    stored += log.bytesIn(range)?.[format === "jsonl" ? "all" : "shown"] ?? 0;
    checkSize(stored);
  });
  const pieces = [header];
  let length = 0;
  await inStretches(head, (range) => {
    if (session.deleted || !log.isOnBranch(head))
      throw new XalError("The session was rewound or deleted while it was being exported.", 409);
    for (const piece of session.events(range).map(write)) {
      length += piece.length;
      pieces.push(piece);
    }
    checkSize(length);
  });
  return pieces.join("");
}
