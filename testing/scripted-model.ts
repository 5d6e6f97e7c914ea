import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

export const SCRIPTED_MODEL = "scripted-model";

export interface Reply {
  /** Each element of a list or generator is one delta. */
  text?: string | Iterable<string> | AsyncIterable<string>;
  reasoning?: string;
  /** A string as `input` is sent as it is, valid or not. */
  calls?: { name: string; input: object | string; id?: string }[];
  /** Null reports none. By default the input is a quarter of the request's bytes. */
  usage?: { input?: number; cached?: number; output?: number } | null;
  /** The pause between deltas. */
  delayMs?: number;
  finish?: string;
  /** Ends the stream before its finish reason. */
  cut?: boolean;
  /** Answers with an HTTP error instead. */
  error?: { status: number; message?: string; code?: string; headers?: Record<string, string> };
}

interface ChatMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string | { type: string; text?: string }[] | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

export interface SeenRequest {
  raw: string;
  headers: IncomingHttpHeaders;
  readonly body: {
    model: string;
    messages: ChatMessage[];
    tools?: { function: { name: string; description: string; parameters: object } }[];
  };
  readonly system: string;
  readonly toolNames: string[];
  readonly userTexts: string[];
  readonly toolResults: string[];
  /** From `performance.now()`: the request's last byte, and the response's. */
  arrivedAt: number;
  answeredAt?: number;
}

/** A string is short for `{ text }`. */
export type Step = string | Reply | ((request: SeenRequest) => string | Reply | Promise<string | Reply>);

export interface ScriptedModel {
  /** Ends in `/v1`. */
  url: string;
  requests: SeenRequest[];
  /** Queues one step for each coming request. */
  script(...steps: Step[]): void;
  /** Answers whenever the queue is empty. Without it such a request gets a 400. */
  otherwise(step: Step): void;
  close(): Promise<void>;
}

/** A reply that makes one tool call. */
export const call = (name: string, input: object | string = {}): Reply => ({ calls: [{ name, input }] });

/** Nothing can be told about this command from its text, so on a busy machine undoing it takes `overwrite`. */
export const hiddenCommand = (line: string): Reply =>
  call("bash", { command: `echo ${Buffer.from(line).toString("base64")} | base64 -d | sh` });

/** A reply that says `text` and then stays open until `until` resolves, or for ever. */
export function stalling(text: string, until: Promise<string> = new Promise(() => {})): Reply {
  async function* deltas(): AsyncGenerator<string> {
    yield text;
    yield await until;
  }
  return { text: deltas() };
}

function see(raw: string, headers: IncomingHttpHeaders): SeenRequest {
  const textsOf = (role: ChatMessage["role"]): string[] =>
    seen.body.messages
      .filter((message) => message.role === role)
      .map(({ content }) =>
        typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join(""),
      );
  const seen: SeenRequest = {
    raw,
    headers,
    arrivedAt: performance.now(),
    get body() {
      return JSON.parse(raw);
    },
    get system() {
      return textsOf("system").join("\n");
    },
    get toolNames() {
      return (seen.body.tools ?? []).map((tool) => tool.function.name);
    },
    get userTexts() {
      return textsOf("user");
    },
    get toolResults() {
      return textsOf("tool");
    },
  };
  return seen;
}

/** Writes a reply in one API's format. */
export type Wire = (response: ServerResponse, reply: Reply, request: SeenRequest, serial: number) => Promise<void>;

async function streamChat(response: ServerResponse, reply: Reply, request: SeenRequest, serial: number): Promise<void> {
  const send = (fields: object): boolean =>
    response.write(
      `data: ${JSON.stringify({ id: `reply-${serial}`, object: "chat.completion.chunk", created: 1, model: SCRIPTED_MODEL, ...fields })}\n\n`,
    );
  const delta = (content: object, finish: string | null = null): boolean =>
    send({ choices: [{ index: 0, delta: content, finish_reason: finish }] });
  const { text = [], calls = [], usage = {} } = reply;
  let characters = 0;

  response.writeHead(200, { "content-type": "text/event-stream" });
  delta({ role: "assistant" });
  if (reply.reasoning) delta({ reasoning_content: reply.reasoning });
  for await (const content of typeof text === "string" ? [text] : text) {
    if (response.destroyed) return;
    delta({ content });
    characters += content.length;
    if (reply.delayMs) await sleep(reply.delayMs);
    else if (response.writableNeedDrain) await nextTurn();
  }
  for (const [index, { name, input, id = `call-${serial}-${index}` }] of calls.entries()) {
    const json = typeof input === "string" ? input : JSON.stringify(input);
    delta({ tool_calls: [{ index, id, type: "function", function: { name, arguments: json } }] });
    characters += json.length;
  }
  if (reply.cut) return void response.end();
  delta({}, reply.finish ?? (calls.length > 0 ? "tool_calls" : "stop"));
  if (usage) {
    const { input = Math.ceil(request.raw.length / 4), cached = 0, output = Math.ceil(characters / 4) } = usage;
    send({
      choices: [],
      usage: { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: { cached_tokens: cached } },
    });
  }
  response.end("data: [DONE]\n\n");
}

/** A model that says what it is told to, as a Chat Completions server on loopback. */
export async function startScriptedModel({
  keepRequests = true,
  wires = {},
}: {
  keepRequests?: boolean;
  wires?: Record<string, Wire>;
} = {}): Promise<ScriptedModel> {
  const requests: SeenRequest[] = [];
  const steps: Step[] = [];
  let fallback: Step = { error: { status: 400, message: "The script has no reply for this request." } };
  let serial = 0;

  const server = createServer({ keepAliveTimeout: 120_000 }, async (incoming, response) => {
    const json = (status: number, body: object, headers = {}): void =>
      void response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    if (incoming.url === "/v1/models")
      return json(200, { data: [SCRIPTED_MODEL, "scripted-small"].map((id) => ({ id, object: "model" })) });
    const stream = { "/v1/chat/completions": streamChat, ...wires }[incoming.url ?? ""];
    if (!stream) return json(404, { error: { message: "No such route." } });
    try {
      const request = see(await readText(incoming), incoming.headers);
      if (keepRequests) requests.push(request);
      const step = steps.shift() ?? fallback;
      const answer = typeof step === "function" ? await step(request) : step;
      const reply = typeof answer === "string" ? { text: answer } : answer;
      if (reply.error) {
        const { status, message = "Scripted failure.", code, headers } = reply.error;
        return json(status, { error: { message, code } }, headers);
      }
      await stream(response, reply, request, ++serial);
      request.answeredAt = performance.now();
    } catch (error) {
      if (response.headersSent) response.destroy();
      else json(400, { error: { message: `The script failed: ${error}` } });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    script: (...more) => void steps.push(...more),
    otherwise(step) {
      fallback = step;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
