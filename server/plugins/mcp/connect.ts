import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport, SseError } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ElicitRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { messageOf } from "../../../lib/errors";
import { isObject } from "../../../lib/json";
import type { JsonObject } from "../../../lib/protocol/events";
import { untilAborted } from "../../abortable";
import type { PluginHost } from "../types";
import { boundedFetch, type Fetch } from "./bounded-fetch";
import { answerElicitation, CAPABILITIES, CLIENT_INFO, NO_TIMEOUT, sdkOptions } from "./client-options";
import type { Definition } from "./config";
import type { Credentials } from "./credentials";
import { serverFetch } from "./server-fetch";
import { createStdioTransport } from "./stdio-transport";
import { type Connection, type ConnectionEvents, SessionExpired } from "./types";

const UNSUPPORTED_REVISION = -32022;
const FAREWELL_MS = 500;

export type Surroundings = Pick<PluginHost, "children" | "redactor" | "fetch"> & {
  env: PluginHost["launch"]["env"];
  credentials?: Credentials;
};

/** Aborting `signal` ends the attempt, and whatever it started has gone by the time this rejects. */
export async function connect(
  definition: Definition,
  surroundings: Surroundings,
  events: ConnectionEvents,
  signal: AbortSignal,
): Promise<Connection> {
  if (definition.transport === "stdio") {
    const { command, args = [], cwd = "." } = definition;
    const options = { command, args, cwd, env: { ...surroundings.env, PWD: cwd, ...definition.env } };
    const start = () => createStdioTransport(options, surroundings, events);
    return open(start(), "stdio", events, signal).catch(async (error) => {
      if (!needsNewestRevision(error)) throw error;
      return (await import("./connect-newest")).connectNewest(start(), events, signal);
    });
  }

  const url = new URL(definition.url);
  const fetch = serverFetch(definition, boundedFetch(surroundings.fetch, events.lost), surroundings);
  const streamable = new StreamableHTTPClientTransport(url, { fetch });
  return open(streamable, "http", events, signal).catch(async (error) => {
    if (needsNewestRevision(error)) {
      return (await import("./connect-newest")).connectNewest({ url, fetch }, events, signal);
    }
    const status = (error instanceof StreamableHTTPError && error.code) || 0;
    const wasInitialRequest = streamable.protocolVersion === undefined;
    if (status < 400 || status >= 500 || !wasInitialRequest) throw error;
    return openLegacy(url, fetch, events, signal, error);
  });
}

function needsNewestRevision(error: unknown): boolean {
  if (error instanceof McpError) return error.code === UNSUPPORTED_REVISION;
  return error instanceof StreamableHTTPError && error.message.includes(String(UNSUPPORTED_REVISION));
}

async function openLegacy(url: URL, send: Fetch, events: ConnectionEvents, signal: AbortSignal, refusal: unknown) {
  // The event source keeps only the message of what its fetch throws, and a call to sign in must survive.
  let thrown: unknown;
  const fetch: Fetch = (address, init) =>
    send(address, init).catch((error) => {
      thrown = error;
      throw error;
    });
  return open(new SSEClientTransport(url, { fetch }), "sse", events, signal).catch((error) => {
    throw thrown ?? (error instanceof SseError ? refusal : error);
  });
}

async function open(
  transport: Transport,
  kind: Connection["transport"],
  events: ConnectionEvents,
  signal: AbortSignal,
): Promise<Connection> {
  signal.throwIfAborted();
  const client = new Client(CLIENT_INFO, { capabilities: CAPABILITIES });
  client.setRequestHandler(ElicitRequestSchema, ({ params }, extra) => answerElicitation(params, extra.signal, events));
  client.fallbackNotificationHandler = async ({ method }) => {
    if (method.endsWith("/list_changed")) events.listChanged();
  };
  try {
    await untilAborted(client.connect(transport, { timeout: NO_TIMEOUT }), signal);
  } catch (error) {
    await transport.close();
    throw error;
  }

  let closed = false;
  client.onerror = (error) => {
    if (closed) return;
    // A legacy session lives and dies with its stream.
    if (error instanceof SseError) events.lost(new Error("The server closed its event stream."));
    // A call whose stream broke would wait out its timeout, although the server may plainly be gone.
    if (!error.message.startsWith("SSE stream disconnected")) return;
    client.ping().catch((failure) => {
      if (closed || failure instanceof McpError || failure instanceof SessionExpired) return;
      events.lost(new Error(`The server went away: ${messageOf(failure)}`, { cause: failure }));
    });
  };

  // The SDK's own result schemas reject a whole list for one odd item, and its callTool refuses what a server may accept.
  const anyObject = z.custom<JsonObject>(isObject);
  return {
    transport: kind,
    capabilities: client.getServerCapabilities() ?? {},
    instructions: client.getInstructions() ?? "",
    request: (method, params, options) => client.request({ method, params }, anyObject, sdkOptions(options)),
    async close() {
      closed = true;
      if (transport instanceof StreamableHTTPClientTransport) {
        await untilAborted(transport.terminateSession(), AbortSignal.timeout(FAREWELL_MS)).catch(() => {});
      }
      await transport.close();
    },
  };
}
