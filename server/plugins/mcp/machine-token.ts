import { messageOf } from "../../../lib/errors";
import type { Redactor } from "../../permissions/types";
import type { Fetch } from "./bounded-fetch";
import type { HttpDefinition } from "./config";
import { withDeadline } from "./credentials";
import type { Challenge } from "./types";

/** Tokens of the client-credentials grant, which needs no user. A new one is always to be had, so none is stored. */
export function createMachineTokens({ url, oauth = {} }: HttpDefinition, send: Fetch, redactor: Redactor) {
  let token: string | undefined;
  let renewing: Promise<string | undefined> | undefined;

  async function obtain({ resourceMetadataUrl, scope: asked }: Challenge): Promise<string | undefined> {
    const { auth, ClientCredentialsProvider, PrivateKeyJwtProvider } = await import("@modelcontextprotocol/client");
    const { clientId = "", clientSecret = "", privateKey, algorithm = "RS256", scope = asked } = oauth;
    const provider = privateKey
      ? new PrivateKeyJwtProvider({ clientId, privateKey, algorithm, scope })
      : new ClientCredentialsProvider({ clientId, clientSecret, scope });
    try {
      await auth(provider, { serverUrl: url, resourceMetadataUrl, scope, fetchFn: withDeadline(send) });
    } catch (cause) {
      throw new Error(`No token was issued to ${clientId}. Check the server's oauth settings: ${messageOf(cause)}`);
    }
    token = provider.tokens()?.access_token;
    if (token) redactor.add([token]);
    return token;
  }

  return {
    current: () => token,
    /** Asks once, however many calls were refused. */
    async renew(rejected: string | undefined, challenge: Challenge): Promise<string | undefined> {
      if (token !== rejected) return token;
      renewing ??= obtain(challenge).finally(() => {
        renewing = undefined;
      });
      return renewing;
    },
  };
}
