import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";
import type { HistoryItem, JsonObject, Retry } from "../lib/protocol/events";
import { createRedactor } from "../server/permissions/redactor";
import { createProviders } from "../server/providers";
import type { SavedConnection } from "../server/providers/store";
import type { ModelCall, ModelReply, ModelRequest } from "../server/providers/types";
import { createLedger } from "../server/usage/ledger";
import type { Config, Env } from "../server/workspace/types";

export const KEY = "key-4f9a1c77d2e84b06";
export const READ = {
  name: "read",
  description: "Reads a file.",
  schema: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
};

export type Answer = (response: ServerResponse) => void;

export const user = (words: string): HistoryItem => ({ role: "user", text: words, authored: true });

export const sse = (...events: (object | string)[]): string =>
  events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");

export const answer =
  (body: string | object, status = 200, headers = {}): Answer =>
  (response) =>
    void response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));

export const refusal = (status: number, message: string, headers = {}): Answer =>
  answer({ error: { message } }, status, headers);

/** Listens on loopback until the test ends, and resolves to the port. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

/** Records each request, and passes it to aimock unless an answer is queued. */
export async function startProviderServer() {
  const mock = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent" });
  await mock.start();
  onTestFinished(() => mock.stop());
  const queue: Answer[] = [];
  const requests: { url: string; headers: IncomingHttpHeaders; raw: string; port?: number }[] = [];
  const server = createServer(async (request, response) => {
    const { url = "", method, headers, socket } = request;
    const raw = await text(request);
    requests.push({ url, headers, raw, port: socket.remotePort });
    const queued = queue.shift();
    if (queued) return queued(response);
    const passed = await fetch(mock.url + url, { method, body: raw || undefined, headers: { connection: "close" } });
    response.writeHead(passed.status, { "content-type": passed.headers.get("content-type") ?? "" });
    // A stream that aimock cuts ends here without a fault, as it does behind a gateway.
    await passed.body?.pipeTo(new WritableStream({ write: (bytes) => void response.write(bytes) })).catch(() => {});
    response.end();
  });
  const origin = `http://127.0.0.1:${await listen(server)}`;
  return { origin, mock, queue, requests, body: (index = -1) => JSON.parse(requests.at(index)?.raw ?? "") };
}

/** The providers of a temporary home, in this process. */
export function openProviders(options: { env?: Env; settings?: JsonObject; timeZone?: string } = {}) {
  const { env = {}, settings = {}, timeZone } = options;
  const home = mkdtempSync(join(tmpdir(), "xal-"));
  const changed = (): void => {};
  const redactor = createRedactor();
  const providers = createProviders({ home, changed, redactor, ledger: createLedger({ home, changed }) });
  onTestFinished(() => {
    providers.close();
    rmSync(home, { recursive: true });
  });
  const attempts: string[] = [];
  const models = providers.modelsFor({
    env,
    timeZone,
    config: { section: ([key = ""], schema) => schema.parse(settings[key]) } as Config,
    profiler: {
      path: "",
      request: (_call, attempt) => ({ firstEvent() {}, finish: (outcome) => attempts.push(`${attempt} ${outcome}`) }),
      span: () => () => {},
      toolOutput() {},
      async close() {},
    },
  });
  return { home, redactor, providers, models, attempts, ledger: () => readLedger(home) };
}

export function readLedger(home: string): JsonObject[] {
  const folder = join(home, "usage");
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".jsonl")) : [];
  const lines = files.flatMap((name) => readFileSync(join(folder, name), "utf8").trim().split("\n"));
  return lines.map((line) => JSON.parse(line)).sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp));
}

/** One connection to a server of the test's own, and a conversation with it. */
export async function talkTo(
  provider: string,
  model: string,
  options: Parameters<typeof openProviders>[0] & { connection?: Partial<SavedConnection> } = {},
) {
  const server = await startProviderServer();
  const opened = openProviders(options);
  const baseUrl = provider === "google" ? server.origin : `${server.origin}/v1`;
  opened.providers.store.save({ name: "main", provider, baseUrl, apiKey: KEY, model, ...options.connection });
  const ref = { provider, connection: "main", model };
  const history = [user("Hello")];
  const seen = { text: "", reasoning: "", retries: [] as Retry[], warnings: [] as string[] };

  /** Adds the reply to `history`, through JSON as a stored session would, with a result for each call. */
  async function ask(request: Partial<ModelRequest> = {}, call: Partial<ModelCall> = {}): Promise<ModelReply> {
    const reply = await opened.models.call({
      model: ref,
      request: { system: "Be brief.", tools: [READ], history, cacheKey: "cache-key", ...request },
      phase: "turn",
      session: { id: "session", primaryId: "session", kind: "primary" },
      signal: new AbortController().signal,
      onDelta: (kind, delta) => {
        seen[kind] += delta;
      },
      onRetry: (retry) => seen.retries.push(retry),
      onWarning: (warning) => seen.warnings.push(warning),
      ...call,
    });
    history.push({ role: "assistant", parts: JSON.parse(JSON.stringify(reply.parts)), origin: call.model ?? ref });
    for (const part of reply.parts) {
      if (part.type !== "tool_call") continue;
      history.push({ role: "tool", callId: part.callId, name: part.name, output: "The contents.", isError: false });
    }
    return reply;
  }

  return { ...server, ...opened, ref, history, seen, ask };
}
