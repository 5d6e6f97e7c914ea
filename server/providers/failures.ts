import type { IncomingHttpHeaders } from "node:http";
import { isObject, parseJson } from "../../lib/json";
import { CHATGPT_USAGE_URL } from "../../lib/protocol/connections";
import { rootCauseOf } from "../net/causes";
import type { Connection } from "./connections";
import { ModelError } from "./types";

const OVERFLOW =
  /context[_ ](length|window|size|limit)|prompt is too long|input is too long|maximum prompt length|input token count.*exceeds|exceed\w* (the |model )*token limit|too many (input )?tokens|request_too_large|reduce the length of/i;
const OUT_OF_CREDIT = /insufficient[_ ](quota|balance|credits)|credit balance|usage_limit|billing_hard_limit/i;
const RATE_LIMITED = /rate[_ ]limit|too many requests|resource_exhausted|tokens per min/i;
const BAD_KEY =
  /api[_ ]key[_ ](not valid|invalid|expired)|(invalid|incorrect)[_ ](x-)?api[_ -]key|authentication_error/i;
const PERMANENT =
  /invalid_request|invalid_argument|invalid_prompt|unsupported|not_eligible|not_found|permission|policy/i;
const BAD_CERTIFICATE = /CERT|self.signed|UNABLE_TO_VERIFY/;
const MAX_MESSAGE = 600;

/** An HTTP status that is not success. */
export function refusalOf(connection: Connection, status: number, headers: IncomingHttpHeaders, body: string) {
  const said = status >= 300 && status < 400 ? `a redirect to ${headers.location}` : messageIn(parseJson(body) ?? body);
  const text = `${connection.name} answered ${status}${said && `: ${said}`}`;
  return classify(connection, text, body, status, { responded: false, retryAfterMs: retryAfterOf(headers, body) });
}

/** An error that arrived inside a successful response. */
export function streamErrorOf(connection: Connection, error: unknown, responded: boolean): ModelError {
  const body = JSON.stringify(error) ?? "";
  const status = Number(/"(?:code|status|statusCode)":"?([45]\d\d)\b/.exec(body)?.[1] ?? 0);
  const text = `${connection.name} reported an error: ${messageIn(error)}`;
  return classify(connection, text, `${text} ${body}`, status || (PERMANENT.test(body) ? 400 : 500), { responded });
}

export function cutOf(connection: Connection, responded: boolean, cause?: unknown): ModelError {
  const why = cause === undefined ? "" : `: ${rootCauseOf(cause)}`;
  const detail = { kind: "cut", retryable: true, responded } as const;
  return new ModelError(`The reply from ${connection.name} was cut off${why}.`, detail, { cause });
}

export function unreachableOf(connection: Connection, cause: unknown): ModelError {
  const why = rootCauseOf(cause);
  const untrusted = BAD_CERTIFICATE.test(why);
  const remedy = untrusted ? " If a proxy signs its traffic, name the certificate in NODE_EXTRA_CA_CERTS." : "";
  return new ModelError(
    `Cannot reach ${connection.name} at ${connection.baseUrl}: ${why}.${remedy}`,
    { kind: "unavailable", retryable: !untrusted && !/ERR_INVALID|EPROTO|Cannot read/.test(why), responded: false },
    { cause },
  );
}

function classify(
  connection: Connection,
  text: string,
  body: string,
  status: number,
  facts: { responded: boolean; retryAfterMs?: number },
): ModelError {
  const fail = (kind: ModelError["detail"]["kind"], retryable: boolean, remedy = ""): ModelError =>
    new ModelError(remedy ? `${text.replace(/\.$/, "")}. ${remedy}` : text, { kind, retryable, ...facts });
  if (body.includes("subscription_sharing_usage_limit")) return fail("rate_limit", false, `See ${CHATGPT_USAGE_URL}.`);
  if (status === 402 || OUT_OF_CREDIT.test(body)) return fail("rate_limit", false);
  if (status === 429 || RATE_LIMITED.test(body)) return fail("rate_limit", status !== 413);
  if (status === 413 || OVERFLOW.test(body)) return fail("overflow", false);
  if (status === 401 || BAD_KEY.test(body)) return fail("auth", false, remedyForKey(connection));
  if (status === 403) return fail("auth", false);
  if (status === 408 || status === 409 || (status >= 500 && status !== 501)) return fail("unavailable", true);
  if (status === 404) {
    const hint = URL.parse(connection.baseUrl)?.pathname === "/" ? " Most servers' addresses end in /v1." : "";
    return fail("rejected", false, `Check the base URL, ${connection.baseUrl}, and any model that you named.${hint}`);
  }
  return fail("rejected", false);
}

export function remedyForKey({ preset, name, keyVariable }: Connection): string {
  if (keyVariable) return `Check the key in ${keyVariable}.`;
  const command = `\`xal connect ${preset.id}${name === preset.id ? "" : ` ${name}`}\``;
  return preset.auth === "sign-in" ? `Sign in again with ${command}.` : `Check the key, and save it with ${command}.`;
}

function retryAfterOf(headers: IncomingHttpHeaders, body: string): number | undefined {
  const header = headers["retry-after"] ?? "";
  const inBody = /"retryDelay":\s*"([\d.]+)s"|"resets_in_seconds":\s*(\d+)/.exec(body);
  const wait = [
    Number(headers["retry-after-ms"]),
    header ? Number(header) * 1000 : Number.NaN,
    Date.parse(header) - Date.now(),
    Number(inBody?.[1] ?? inBody?.[2]) * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

function messageIn(error: unknown): string {
  if (typeof error === "string") {
    const text = /^\s*<(!doctype|html)/i.test(error) ? (/<title>([^<]*)/i.exec(error)?.[1] ?? "a web page") : error;
    return text
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .slice(0, MAX_MESSAGE);
  }
  if (error instanceof Error) return messageIn(error.message);
  const fields = Array.isArray(error) ? error[0] : error;
  if (!isObject(fields)) return messageIn(JSON.stringify(error) ?? "");
  // OpenRouter keeps the real provider's words in `metadata.raw`.
  const raw = isObject(fields.metadata) && fields.metadata.raw;
  if (raw) return messageIn((typeof raw === "string" && parseJson(raw)) || raw);
  return messageIn(fields.message ?? fields.error ?? fields.detail ?? JSON.stringify(error));
}
