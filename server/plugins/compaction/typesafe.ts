import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { messageOf, XalError } from "../../../lib/errors";
import { parseJson } from "../../../lib/json";
import type { Json } from "../../../lib/protocol/events";
import type { PluginHost } from "../types";

const DEADLINE_MS = 15_000;
const RETRY_MS = 500;
const LONGEST_WAIT_MS = 5000;

const replySchema = z.object({ answers: z.record(z.string(), z.object({ noul: z.number().min(0).max(1) })) });

interface YesNoQuestion {
  instructions: string;
  criteria: { true: string; false: string };
}

/** Asks Jev yes/no questions about one state. Resolves to the probability of yes for each, by its key. */
export async function askJev(
  host: PluginHost,
  state: Json,
  questions: Map<string, YesNoQuestion>,
  signal: AbortSignal,
): Promise<Map<string, number>> {
  const service = host.models.service("typesafe");
  if (!service) throw new XalError("TypeSafe is not connected. Run `xal connect typesafe`.", 409);
  const typed = Object.fromEntries([...questions].map(([key, question]) => [key, { type: "noul", ...question }]));
  const body = JSON.stringify(host.redactor.json({ model: "jev-latest", state, questions: typed }));
  const deadline = AbortSignal.timeout(DEADLINE_MS);

  async function post(): Promise<{ response: Response; text: string }> {
    try {
      const response = await host.fetch(`${service?.baseUrl}/systemone`, {
        method: "POST",
        headers: { authorization: `Bearer ${service?.apiKey}`, "content-type": "application/json" },
        body,
        redirect: "manual",
        signal: AbortSignal.any([signal, deadline]),
      });
      return { response, text: await response.text() };
    } catch (cause) {
      const problem = deadline.aborted ? `no answer in ${DEADLINE_MS / 1000} s` : messageOf(cause);
      throw new XalError(`TypeSafe could not be reached (${problem}).`, 502, { cause });
    }
  }

  let { response, text } = await post();
  const waitMs = Number(response.headers.get("retry-after")) * 1000 || RETRY_MS;
  if ((response.status === 429 || response.status >= 500) && waitMs <= LONGEST_WAIT_MS) {
    await sleep(waitMs, undefined, { signal });
    ({ response, text } = await post());
  }
  if (response.status === 401) throw new XalError("TypeSafe refused the key. Run `xal connect typesafe` again.", 502);
  if (!response.ok)
    throw new XalError(`TypeSafe answered ${response.status}. ${host.redactor.text(text).slice(0, 200)}`.trim(), 502);

  const answers = replySchema.safeParse(parseJson(text)).data?.answers;
  return new Map(
    [...questions.keys()].map((key) => {
      const answer = answers?.[key];
      if (!answer) throw new XalError("TypeSafe's reply did not answer every question.", 502);
      return [key, answer.noul];
    }),
  );
}
