import * as z from "zod";
import { XalError } from "../../../lib/errors";
import type { AnswerTo } from "../../../lib/protocol/requests";
import type { Session } from "../../agent/types";
import { defineTool, type Tool } from "../../tools/types";
import type { PluginHost } from "../types";
import { chooseFreshContext } from "./fresh-context";

export const PLAN_MODE = "plan";
export const SUBMIT_PLAN = "submit_plan";
const MAX_PLAN_CHARACTERS = 100_000;

export function isPlanning({ permissions }: PluginHost, session: Session): boolean {
  const { mode } = session.state();
  return permissions.modes.some(({ name, base }) => name === mode && base === PLAN_MODE);
}

/** The mode from before planning. A session that began in plan mode has none, and takes the configured default. */
function buildModeOf({ config, permissions }: PluginHost, session: Session): string {
  const configured = config.section(["defaults", "mode"], z.string().optional());
  const planning = [PLAN_MODE, session.state().mode];
  const usable = (mode = ""): boolean =>
    !planning.includes(mode) && permissions.modes.some(({ name }) => name === mode);
  return [session.previousMode ?? configured].find(usable) ?? "normal";
}

function titleOf(plan: string): string {
  return plan.split("\n", 1)[0]?.replace(/^#+\s*/, "") ?? "";
}

export function submitPlanTool(host: PluginHost): Tool {
  function carryOut({ choice, note }: AnswerTo["plan"], plan: string, session: Session): string {
    const remark = note?.trim() ? `\nThey said: ${note.trim()}` : "";
    if (choice === "revise") {
      session.append({ type: "info", text: `You asked for changes. ${note ?? ""}`.trim() });
      return `The user wants changes. Revise the plan and submit all of it again.${remark || " Ask them what to change."}`;
    }
    // A mode that the user picked while the plan waited is their latest word.
    if (isPlanning(host, session)) session.setMode(buildModeOf(host, session));
    session.append({ type: "info", text: `You approved the plan. Building in ${session.state().mode} mode.` });
    const approval = `The user approved the plan. Build it now, and track its steps with update_plan.${remark}`;
    if (choice === "build_fresh") chooseFreshContext(session, { plan, approval });
    return approval;
  }

  return defineTool({
    name: SUBMIT_PLAN,
    description:
      "In plan mode only: show your finished plan for approval, instead of writing it as a message. It must stand alone, with the aim and the user's constraints, since it may be built without this conversation.",
    input: z.object({ plan: z.string().trim().min(1).max(MAX_PLAN_CHARACTERS).describe("Markdown, title first") }),
    readOnly: true,
    subject: ({ plan }) => ({ kind: "other", text: titleOf(plan) }),
    async run({ plan }, { session, signal, callId }) {
      if (!isPlanning(host, session))
        throw new XalError("The session is not in plan mode, so there is nothing to approve. Do what the user asked.");
      const details = { kind: "markdown", text: plan } as const;
      const answer = await session
        .ask({ kind: "plan", callId, plan, buildMode: buildModeOf(host, session) }, signal)
        // The plan of an interrupted turn can still be read in the transcript.
        .catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)));
      if (!answer) return { output: "Interrupted: the plan is not approved.", isError: true, details };
      return { output: carryOut(answer, plan, session), details };
    },
  });
}
