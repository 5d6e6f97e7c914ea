import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { WebSocketServer } from "ws";
import { XalError } from "../../lib/errors";
import { HEARTBEAT_MS, type ServerMessage, type SessionMessage } from "../../lib/protocol/events";
import type { Agent } from "../agent";
import { resumeFrom } from "../agent/catch-up";
import type { Changes } from "./changes";

/** A client that falls this far behind is dropped, and catches up from its cursor. */
const MAX_BACKLOG_BYTES = 8_000_000;

type Message = SessionMessage | ServerMessage;
export type Source = (listener: (message: Message) => void) => () => void;

interface Channel {
  send(message: Message): void;
  backlog(): number;
  drop(): void;
  onClose(listener: () => void): void;
}

/** The two event streams, each as server-sent events or over a WebSocket. */
export function createStreams(agent: Agent, changes: Changes) {
  const channels = new Set<Channel>();
  let sockets: Promise<WebSocketServer> | undefined;

  function connect(source: Source, channel: Channel): void {
    // One large message, such as the catching up itself, is no sign of a slow reader.
    let largest = 0;
    function send(message: Message): void {
      const before = channel.backlog();
      if (before > MAX_BACKLOG_BYTES + largest) {
        channel.drop();
        return;
      }
      channel.send(message);
      largest = Math.max(largest, channel.backlog() - before);
    }
    const unsubscribe = source(send);
    const heartbeat = setInterval(() => send({ type: "heartbeat" }), HEARTBEAT_MS);
    channels.add(channel);
    channel.onClose(() => {
      clearInterval(heartbeat);
      unsubscribe();
      channels.delete(channel);
    });
  }

  return {
    count: (): number => channels.size,

    /** Undefined when the address names no stream. */
    sourceOf({ method, url = "", headers }: IncomingMessage): Source | undefined {
      const [, id, query] = /^\/api\/(?:sessions\/([^/?]+)\/)?events(?:\?(.*))?$/.exec(url) ?? [undefined, null];
      if (id === null || method !== "GET") return undefined;
      if (id === undefined) return changes.subscribe;
      const session = agent.get(id);
      const cursor = headers["last-event-id"] ?? new URLSearchParams(query ?? "").get("after");
      if (cursor !== null && !(Number(cursor) >= 0)) throw new XalError("after: expected the seq of an event.");
      return (listener) =>
        cursor === null ? session.subscribe(listener) : resumeFrom(Number(cursor), session, listener);
    },

    serveEvents(source: Source, response: ServerResponse): void {
      response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
      connect(source, {
        send(message) {
          const seq =
            message.type === "snapshot" ? message.events.at(-1)?.seq : "seq" in message ? message.seq : undefined;
          response.write(`${seq ? `id: ${seq}\n` : ""}data: ${JSON.stringify(message)}\n\n`);
        },
        backlog: () => response.writableLength,
        drop: () => response.destroy(),
        onClose: (listener) => response.on("close", listener),
      });
    },

    async serveSocket(source: Source, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
      sockets ??= import("ws").then(
        ({ WebSocketServer }) =>
          new WebSocketServer({ noServer: true, maxPayload: 1024, handleProtocols: () => "xal" }),
      );
      (await sockets).handleUpgrade(request, socket, head, (webSocket) => {
        webSocket.on("error", () => webSocket.terminate());
        connect(source, {
          send: (message) => webSocket.send(JSON.stringify(message)),
          backlog: () => webSocket.bufferedAmount,
          drop: () => webSocket.terminate(),
          onClose: (listener) => webSocket.on("close", listener),
        });
      });
    },
  };
}

export type Streams = ReturnType<typeof createStreams>;
