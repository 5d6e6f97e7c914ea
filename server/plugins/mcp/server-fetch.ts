import { extractWWWAuthenticateParams } from "@modelcontextprotocol/sdk/client/auth.js";
import type { Redactor } from "../../permissions/types";
import type { Fetch } from "./bounded-fetch";
import type { HttpDefinition } from "./config";
import type { Credentials } from "./credentials";
import { createMachineTokens } from "./machine-token";
import { SessionExpired, SignInNeeded } from "./types";

/** Every request to an HTTP server, by whichever transport and library, passes here. */
export function serverFetch(
  definition: HttpDefinition,
  send: Fetch,
  { credentials, redactor }: { credentials?: Credentials; redactor: Redactor },
): Fetch {
  const configured = new Headers(definition.headers);
  const usesOAuth = credentials !== undefined;
  const machine =
    definition.oauth?.grant === "client_credentials" ? createMachineTokens(definition, send, redactor) : undefined;

  async function renew(rejected: string | undefined, refusal: Response): Promise<string | undefined> {
    if (machine) return machine.renew(rejected, extractWWWAuthenticateParams(refusal));
    return rejected && credentials?.renew(rejected, send);
  }

  return async (url, init) => {
    const headers = new Headers(configured);
    for (const [name, value] of new Headers(init?.headers)) headers.set(name, value);
    const sendWith = (token: string | undefined) => {
      if (token) headers.set("authorization", `Bearer ${token}`);
      return send(url, { ...init, headers: Object.fromEntries(headers) });
    };

    const token = machine?.current() ?? credentials?.read()?.tokens.access_token;
    let response = await sendWith(token);
    const renewed = response.status === 401 && (await renew(token, response));
    if (renewed) {
      await response.body?.cancel();
      response = await sendWith(renewed);
    }
    if (response.ok) return response;

    const problem = await problemOf(response, headers.has("mcp-session-id") && init?.method === "POST", usesOAuth);
    if (!problem) return response;
    void response.body?.cancel().catch(() => {});
    throw problem;
  };
}

async function problemOf(response: Response, inSession: boolean, usesOAuth: boolean): Promise<Error | undefined> {
  const { status } = response;
  if (status >= 300 && status < 400) {
    const location = response.headers.get("location")?.replace(/[?#].*/, "") ?? "another address";
    return new Error(
      `The server redirects to ${location} (HTTP ${status}). Redirects are refused, so that headers go nowhere else: configure the final URL.`,
    );
  }
  const { error, ...challenge } = extractWWWAuthenticateParams(response);
  if (usesOAuth && status === 401) return new SignInNeeded("The server asks for a sign-in (HTTP 401).", challenge);
  if (usesOAuth && status === 403 && error === "insufficient_scope") {
    return new SignInNeeded("The server asks for a sign-in that grants more (HTTP 403).", challenge);
  }
  // 404 is the rule, but servers that follow the SDK's examples answer 400.
  if (
    inSession &&
    (status === 404 || (status === 400 && /session|not initialized/i.test(await response.clone().text())))
  ) {
    return new SessionExpired(`The server no longer knows this session (HTTP ${status}).`);
  }
}
