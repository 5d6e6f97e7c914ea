// MCP servers over HTTP, on loopback and in the test's own process.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createToy } from "./toy-mcp.mjs";

export async function listen(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    return handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, url: `${origin}/mcp`, requests, close: () => server.close().closeAllConnections() };
}

function json(response, status, body, headers) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/** The real server-everything. Its own launcher would bind every interface. */
export async function startEverything(kind) {
  const everything = await import("@modelcontextprotocol/server-everything/dist/server/index.js");
  let transport;
  return listen(async (request, response) => {
    if (kind === "http") {
      if (!request.headers["mcp-session-id"]) {
        transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
        await everything.createServer().server.connect(transport);
      }
      return transport.handleRequest(request, response);
    }
    if (request.url.startsWith("/messages")) return transport.handlePostMessage(request, response);
    if (request.method !== "GET") return response.writeHead(405).end();
    transport = new SSEServerTransport("/messages", response);
    await everything.createServer().server.connect(transport);
  });
}

/** The least that an authorization server does: registration, PKCE and rotating refresh tokens. */
function createAuthority(state) {
  const codes = new Map();
  function issue(response) {
    Object.assign(state, { access: `access-${randomUUID()}`, refresh: `refresh-${randomUUID()}` });
    json(response, 200, { access_token: state.access, refresh_token: state.refresh, token_type: "Bearer" });
  }
  return async ({ pathname, searchParams: query, origin }, body, response, authorization) => {
    if (pathname.includes("oauth-protected-resource")) {
      return json(response, 200, { resource: `${origin}/mcp`, authorization_servers: [origin] });
    }
    if (pathname.includes("oauth-authorization-server")) {
      return json(response, 200, {
        issuer: state.issuer ?? origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      });
    }
    if (pathname === "/register") return json(response, 201, { ...JSON.parse(body), client_id: randomUUID() });
    if (pathname === "/authorize") {
      const code = randomUUID();
      codes.set(code, query.get("code_challenge"));
      const back = new URLSearchParams({
        ...(state.deny ? { error: "access_denied" } : { code }),
        state: query.get("state"),
      });
      return response.writeHead(302, { location: `${query.get("redirect_uri")}?${back}` }).end();
    }
    const form = new URLSearchParams(body);
    if (form.get("grant_type") === "client_credentials") {
      state.refreshes++;
      return authorization === `Basic ${btoa("robot:robot-secret")}`
        ? issue(response)
        : json(response, 401, { error: "invalid_client" });
    }
    if (form.get("grant_type") === "refresh_token") {
      state.refreshes++;
      if (state.outage) return json(response, 503, {});
      if (form.get("refresh_token") === state.refresh) return issue(response);
    } else if (
      codes.get(form.get("code")) === createHash("sha256").update(form.get("code_verifier")).digest("base64url")
    ) {
      return issue(response);
    }
    json(response, 400, { error: "invalid_grant" });
  };
}

/** The toy server over Streamable HTTP. Tests steer it through `state`. */
export async function startToy(options = {}) {
  const state = { sessions: new Set(), initialized: 0, calls: [], refreshes: 0, together: 1 };
  const respond = createToy(options);
  const authority = createAuthority(state);
  const refused = [];
  /** Holds refusals back until `state.together` requests have earned one, so that they are all in flight at once. */
  function refuse(response, status, headers) {
    refused.push(() => response.writeHead(status, headers).end());
    if (refused.length < state.together) return;
    state.together = 1;
    for (const send of refused.splice(0)) send();
  }

  const server = await listen(async (request, response) => {
    const url = new URL(request.url, server.origin);
    const body = await readText(request);
    if (url.pathname !== "/mcp") return authority(url, body, response, request.headers.authorization);
    if (request.method !== "POST") return response.writeHead(405).end();
    if (options.oauth && request.headers.authorization !== `Bearer ${state.access}`) {
      const metadata = `${url.origin}/.well-known/oauth-protected-resource/mcp`;
      return refuse(response, 401, { "www-authenticate": `Bearer resource_metadata="${metadata}"` });
    }
    const message = JSON.parse(body);
    const headers = {};
    if (message.method === "initialize" && !options.newest) {
      headers["mcp-session-id"] = `session-${++state.initialized}`;
      state.sessions.add(headers["mcp-session-id"]);
    } else if (!options.newest && !state.sessions.has(request.headers["mcp-session-id"])) return refuse(response, 404);
    if (message.method === "tools/call" && message.params.name === "hang") {
      state.hanging = true;
      return response.writeHead(200, { "content-type": "text/event-stream" }).write(": working\n\n");
    }
    if (message.method === "tools/call") state.calls.push(message.params.arguments);
    const reply = await respond(message, () => {});
    if (!reply) return response.writeHead(202).end();
    if (!options.stream) return json(response, reply.error?.code === -32022 ? 400 : 200, reply, headers);
    response
      .writeHead(200, { "content-type": "text/event-stream", ...headers })
      .end(`data: ${JSON.stringify(reply)}\n\n`);
  });
  return { ...server, state };
}
