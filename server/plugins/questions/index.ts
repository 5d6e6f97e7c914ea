import * as z from "zod";
import type { Question } from "../../../lib/protocol/session";
import { defineTool, type Tool } from "../../tools/types";
import { toolsForPeople } from "../for-people";
import type { Plugin } from "../types";

const MAX_QUESTIONS = 8;
/** Each has a digit key. */
const MAX_OPTIONS = 9;

function report(questions: Question[], answers: string[][]): string {
  return questions
    .map(({ question }, index) => {
      const given = answers[index]?.map((answer) => `A: ${answer}`).join("\n");
      return `Q: ${question}\n${given || "Skipped: use your own judgement."}`;
    })
    .join("\n\n");
}

function questionTool(): Tool {
  const text = z.string().trim().min(1);
  const options = z
    .array(z.object({ label: text, description: z.string().optional() }))
    .max(MAX_OPTIONS)
    .refine((all) => new Set(all.map(({ label }) => label)).size === all.length, "Labels must differ");
  const question = z.object({
    question: text,
    options: options.optional().describe("Best first. Omit for free text, which is always allowed: add no 'Other'"),
    multiple: z.boolean().optional(),
  });
  return defineTool({
    name: "request_user_input",
    description: "Ask the user and wait. Only for decisions that are theirs and that you cannot look up.",
    input: z.object({ questions: z.array(question).min(1).max(MAX_QUESTIONS) }),
    readOnly: true,
    subject: ({ questions }) => ({ kind: "other", text: questions.map((each) => each.question).join(" ") }),
    async run({ questions }, { session, signal, callId }) {
      const reply = await session
        .ask({ kind: "questions", callId, questions }, signal)
        .catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)));
      if (!reply) return { output: "Interrupted before the user answered.", isError: true };
      const answers = questions.map((_, index) => (reply.answers[index] ?? []).filter((answer) => answer.trim()));
      return {
        output: report(questions, answers),
        details: { kind: "summary", text: answers.flat().join(", ") || "Skipped" },
      };
    },
  });
}

export const questionsPlugin: Plugin = (host) => ({ tools: toolsForPeople(host, () => [questionTool()]) });
