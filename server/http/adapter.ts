// Node's Request and Response classes take a fifth of the server's start to load, so only plugins' routes get them.
// The core routes read a request through `validate` and answer through `ok`, which need no more than is here.
import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { XalError } from "../../lib/errors";

/** Twenty images of the largest size, and then some. */
const MAX_BODY_BYTES = 150_000_000;

export interface Reply {
  status: number;
  headers: Record<string, string>;
  content: string;
}

export interface NodeBindings {
  Bindings: { incoming: IncomingMessage; outgoing: ServerResponse };
}

interface App {
  fetch(request: Request, bindings: NodeBindings["Bindings"]): Response | Promise<Response>;
}

export function jsonReply(value: unknown, status = 200): Reply {
  return { status, headers: { "content-type": "application/json" }, content: JSON.stringify(value) };
}

export function send(outgoing: ServerResponse, { status, headers, content }: Reply): void {
  outgoing.writeHead(status, { ...headers, "content-length": Buffer.byteLength(content) }).end(content);
}

const tooLarge = (): XalError => new XalError("A request can be at most 150 MB.", 413);

function bodyOf(incoming: IncomingMessage): Promise<Buffer<ArrayBuffer>> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let size = 0;
    incoming.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) return void chunks.push(chunk);
      chunks = [];
      reject(tooLarge());
    });
    incoming.on("end", () => resolve(Buffer.concat(chunks)));
    incoming.on("error", (cause) => reject(new XalError("The request was cut off.", 400, { cause })));
  });
}

/** A real Request, for routes that may want all of one. */
export async function wholeRequest({ incoming, outgoing }: NodeBindings["Bindings"], url: URL): Promise<Request> {
  const { method, headersDistinct } = incoming;
  const abandoned = new AbortController();
  outgoing.on("close", () => outgoing.writableFinished || abandoned.abort());
  const headers = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  const body = method === "GET" || method === "HEAD" ? undefined : await bodyOf(incoming);
  return new Request(url, { method, headers, body, signal: abandoned.signal });
}

export async function answerWith(app: App, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  if (Number(incoming.headers["content-length"]) > MAX_BODY_BYTES) throw tooLarge();
  const request: Pick<Request, "method" | "url" | "text"> = {
    method: incoming.method ?? "GET",
    url: `http://${incoming.headers.host}${incoming.url}`,
    text: async () => new TextDecoder().decode(await bodyOf(incoming)),
  };
  const answer = (await app.fetch(request as Request, { incoming, outgoing })) as Response | Reply;
  if ("content" in answer) return send(outgoing, answer);
  for (const name of answer.headers.keys()) outgoing.removeHeader(name);
  for (const [name, value] of answer.headers) outgoing.appendHeader(name, value);
  outgoing.statusCode = answer.status;
  if (!answer.body) return void outgoing.end();
  // A stream may be silent for long, and is cancelled when its reader leaves.
  outgoing.flushHeaders();
  await pipeline(Readable.fromWeb(answer.body as ReadableStream), outgoing).catch((error: unknown) => {
    if (!incoming.socket.destroyed) throw error;
  });
}
