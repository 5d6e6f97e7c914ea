import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Response } from "undici";
import { XalError } from "../../lib/errors";
import { rootCauseOf } from "../net/causes";
import { type Destination, destinationOf, lookupOf, type Resolver } from "../net/destination";
import { createDispatcher, fetch } from "../net/dispatcher";
import { networkSettingsOf } from "../net/settings";
import type { PluginHost } from "../plugins/types";
import { asImage } from "./images";
import { formatSize, isBinary } from "./paths";
import type { ToolContext, ToolResult } from "./types";

const MAX_REDIRECTS = 10;
const MAX_BODY_BYTES = 5 * 2 ** 20;
const TIMEOUT_SECONDS = 30;
const WORKER_HEAP_MB = 512;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const HEADERS = {
  accept: "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5",
  "user-agent": "Mozilla/5.0 (compatible; Xal)",
};

type Hop = { location: string } | { response: Response; body: Buffer; cut: boolean };

function webAddress(text: string, base?: URL): URL {
  const url = URL.parse(text, base);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new XalError(`${text} is not an http or https address.`);
}

/** Each step has a deadline of its own, so the time that the user takes over an approval does not count. */
async function inTime<Result>(
  doing: string,
  { signal }: ToolContext,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const deadline = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    return await work(AbortSignal.any([signal, deadline]));
  } catch (error) {
    signal.throwIfAborted();
    const reason = deadline.aborted ? `it took over ${TIMEOUT_SECONDS} s` : rootCauseOf(error);
    throw new XalError(`Could not ${doing}: ${reason}`, 502, { cause: error });
  }
}

/** On a connection of its own, because one that was kept may lead to an address that this call did not have judged. */
async function request(host: PluginHost, destination: Destination, signal: AbortSignal): Promise<Hop> {
  const dispatcher = await createDispatcher(networkSettingsOf(host.launch.env), lookupOf(destination));
  try {
    const response = await fetch(destination.url, { headers: HEADERS, redirect: "manual", signal, dispatcher });
    const location = response.headers.get("location");
    if (location && REDIRECTS.has(response.status)) {
      await response.body?.cancel();
      return { location };
    }
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BODY_BYTES) break;
    }
    return { response, body: Buffer.concat(chunks), cut: size > MAX_BODY_BYTES };
  } finally {
    void dispatcher.destroy();
  }
}

/** In a thread, because a large page takes seconds and would hold up every session. */
async function convert(html: string, url: URL, signal: AbortSignal): Promise<string> {
  const worker = new Worker(`${__dirname}/html.worker.js`, {
    workerData: { html, url: url.href },
    resourceLimits: { maxOldGenerationSizeMb: WORKER_HEAP_MB },
  });
  try {
    const [markdown] = await once(worker, "message", { signal });
    return markdown;
  } finally {
    void worker.terminate();
  }
}

export async function download(
  host: PluginHost,
  start: Destination,
  context: ToolContext,
  resolver?: Resolver,
): Promise<ToolResult> {
  const first = webAddress(start.url);
  let url = first;
  const visit = (destination: Destination) =>
    inTime(`fetch ${url}`, context, (signal) => request(host, destination, signal));
  let hop = await visit(start);
  for (let redirects = 0; "location" in hop; redirects++) {
    if (redirects === MAX_REDIRECTS) throw new XalError(`${first} redirects more than ${MAX_REDIRECTS} times.`);
    url = webAddress(hop.location, url);
    const next = destinationOf(url.href, resolver);
    await context.authorize({ kind: "fetch", ...next });
    hop = await visit(next);
  }

  const { response, body, cut } = hop;
  const type = response.headers.get("content-type")?.toLowerCase() ?? "";
  const status = `HTTP ${response.status} ${response.statusText}`.trim();
  const size = `${cut ? "over " : ""}${formatSize(Math.min(body.length, MAX_BODY_BYTES))}`;
  const details = { kind: "summary", text: `${status}, ${size}` } as const;
  const image = response.ok ? asImage(body, url.href) : undefined;
  if (image) return { output: `Image ${url} (${size})`, images: [image], details };
  if (type.includes("pdf") || (isBinary(body) && !type.includes("utf-16"))) {
    throw new XalError(`${url} is not text (${type || "no type"}, ${size}). Download it with bash if you need it.`);
  }

  const decoder = new TextDecoder(/charset="?([\w-]+)/.exec(type)?.[1]);
  // Of a body that was cut, the stream holds back what may be half a secret.
  const redacting = host.redactor.stream();
  let text = redacting.push(decoder.decode(body)) + (cut ? "" : redacting.end());
  if (type.includes("html")) text = await inTime(`convert ${url}`, context, (signal) => convert(text, url, signal));
  const lines = [
    !response.ok && `[${status}]`,
    url !== first && `[Redirected to ${url}]`,
    text.trim() ? text : "(no text; the page may need JavaScript)",
    cut && `[Only the first ${formatSize(MAX_BODY_BYTES)} were fetched]`,
  ];
  return { output: lines.filter(Boolean).join("\n"), isError: !response.ok, details };
}
