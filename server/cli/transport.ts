import { Agent, type IncomingMessage, request } from "node:http";
import { createParser } from "eventsource-parser";
import { type Api, createApi } from "../../lib/client";
import { XalError } from "../../lib/errors";
import { HEARTBEAT_MS, type SessionMessage } from "../../lib/protocol/events";

export interface ServerAddress {
  url: string;
  pid: number;
  token: string;
}

export interface Connection extends ServerAddress {
  api: Api;
  /** Resolves when the stream ends, for whatever reason. Rejects only if it cannot be opened. */
  stream(path: string, onMessage: (message: SessionMessage) => void, signal?: AbortSignal): Promise<void>;
}

function bodyOf(response: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    let text = "";
    response.setEncoding("utf8").on("data", (chunk: string) => {
      text += chunk;
    });
    response.on("end", () => resolve(text)).on("error", reject);
  });
}

/**
 * The API over `node:http`: Node's `fetch` would add more to the CLI's start than all the rest of it.
 * `neverAnswered` explains a server that goes away before its first answer.
 */
export function connectTo(address: ServerAddress, neverAnswered?: () => XalError): Connection {
  const agent = new Agent({ keepAlive: true });
  let answered = false;
  const lost = (cause: unknown): XalError =>
    (answered ? undefined : neverAnswered?.()) ??
    new XalError(`The server at ${address.url} stopped answering. Your session is saved.`, 503, { cause });

  function open(method: string, path: string, body?: string, signal?: AbortSignal): Promise<IncomingMessage> {
    const headers = { authorization: `Bearer ${address.token}`, ...(body && { "content-type": "application/json" }) };
    return new Promise((resolve, reject) => {
      request(`${address.url}/api${path}`, { method, headers, agent, signal }, resolve)
        .on("response", () => {
          answered = true;
        })
        .on("error", (error) => reject(lost(error)))
        .end(body);
    });
  }

  return {
    ...address,
    api: createApi(async ({ method, path, body, signal }) => {
      const response = await open(method, path, body, signal);
      return {
        status: response.statusCode ?? 500,
        contentType: response.headers["content-type"] ?? "",
        text: await bodyOf(response),
      };
    }),
    async stream(path, onMessage, signal) {
      const response = await open("GET", path, undefined, signal);
      if (response.statusCode !== 200) throw new XalError(JSON.parse(await bodyOf(response)).error, 404);
      const parser = createParser({ onEvent: ({ data }) => onMessage(JSON.parse(data)) });
      response.setEncoding("utf8").on("data", (chunk: string) => parser.feed(chunk));
      response.setTimeout(15 * HEARTBEAT_MS, () => response.destroy());
      await new Promise((resolve) => response.on("error", resolve).on("close", resolve));
    },
  };
}
