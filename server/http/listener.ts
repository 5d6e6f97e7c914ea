import { type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { XalError } from "../../lib/errors";
import { jsonReply, send } from "./adapter";
import type { Guard } from "./guard";
import type { Pages } from "./pages";
import type { Streams } from "./streams";

export interface ListenerParts {
  guard: Guard;
  streams: Streams;
  api(request: IncomingMessage, response: ServerResponse): Promise<void>;
  pages(): Promise<Pages>;
  /** Turns any failure into what a client may be told. */
  explain(error: unknown): { status: number; error: string };
  onRequest(): void;
}

const isApi = ({ url = "" }: IncomingMessage): boolean => /^\/api(\/|\?|$)/.test(url);

/** Everything enters here, so no route or stream can be added without the guard. */
export function answerOn(server: Server, { guard, streams, api, pages, explain, onRequest }: ListenerParts): void {
  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    guard.checkSite(request);
    response.setHeader("x-content-type-options", "nosniff");
    if (!isApi(request)) return (await pages()).handle(request, response);
    response.setHeader("cache-control", "no-store");
    response.setHeader("content-security-policy", "default-src 'none'; frame-ancestors 'none'");
    if (request.method === "POST" && request.url === "/api/sign-in")
      return send(response, jsonReply({ token: guard.redeemTicket(request) }));
    guard.checkToken(request);
    onRequest();
    const source = streams.sourceOf(request);
    return source ? streams.serveEvents(source, response) : api(request, response);
  }

  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    guard.checkSite(request);
    if (!isApi(request)) return (await pages()).upgrade(request, socket, head);
    guard.checkToken(request);
    const source = streams.sourceOf(request);
    if (!source) throw new XalError("There is no such stream.", 404);
    await streams.serveSocket(source, request, socket, head);
  }

  server.on("request", (request, response) => {
    handle(request, response).catch((failure: unknown) => {
      const { status, error } = explain(failure);
      if (response.headersSent) response.destroy();
      else send(response, jsonReply({ error }, status));
    });
  });
  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    upgrade(request, socket, head).catch((failure: unknown) => {
      const { status } = explain(failure);
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    });
  });
}
