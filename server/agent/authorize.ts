import type { EventOf } from "../../lib/protocol/events";
import { displayPath } from "../files";
import type { Reach, Verdict } from "../permissions/types";
import type { HookedCall } from "../plugins/types";
import type { Subject } from "../tools/types";
import type { LiveSession } from "./live-session";
import type { Workspace } from "./types";

export class Denial extends Error {
  constructor(
    message: string,
    readonly by: NonNullable<EventOf<"tool_finished">["deniedBy"]>,
  ) {
    super(message);
  }
}

export function describeSubject(subject: Subject, cwd: string): string {
  switch (subject.kind) {
    case "read":
    case "write":
      return displayPath(cwd, subject.path);
    case "shell":
      return subject.command;
    case "fetch":
      return subject.url;
    case "other":
      return subject.text;
  }
}

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

/** Resolves to what the call can change, or throws a `Denial`. */
export async function authorize(call: HookedCall, session: LiveSession, workspace: Workspace): Promise<Reach> {
  const { tool, input, subject, context } = call;
  const { permissions, redactor } = workspace.host;
  const judgeAs = ({ row }: LiveSession): Promise<Verdict> =>
    permissions.judge({ tool: tool.name, readOnly: tool.readOnly, subject, mode: row.mode, cwd: session.cwd });

  // A task agent may do only what every session above it may.
  const verdicts = await Promise.all(session.lineage.map(judgeAs));
  const verdict = verdicts.reduce((a, b) => (STRICTNESS[b.decision] > STRICTNESS[a.decision] ? b : a));
  if (verdict.decision === "deny") throw new Denial(`Denied: ${verdict.reason}`, verdict.by);
  if (verdict.decision === "allow") return verdict;

  const { reason } = verdict;
  // A saved rule must not carry a secret to the disk.
  const rules = verdict.rules.some((rule) => redactor.text(rule) !== rule) ? [] : verdict.rules;
  const patch = await tool.preview?.(input, context);
  const ask = {
    kind: "approval",
    callId: context.callId,
    tool: tool.name,
    subject: describeSubject(subject, session.cwd),
    reason,
    patch,
    rules,
  } as const;
  const answer = await session.ask(ask, context.signal);
  if (!answer)
    throw new Denial(`Denied: this needs approval, and nobody can give it in a headless run. ${reason}`, "headless");
  if (answer.choice === "deny")
    throw new Denial(`The user denied this.${answer.note ? ` They said: ${answer.note}` : ""}`, "user");
  if (answer.choice === "always" && rules.length > 0) await permissions.remember(rules);
  return verdict;
}
