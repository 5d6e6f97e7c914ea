import type { LookupFunction } from "node:net";
import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { authoritiesOf, type NetworkSettings } from "./settings";

export { fetch, request } from "undici";

/** `lookup` serves direct connections only: a proxy finds the address for itself. */
export async function createDispatcher(settings: NetworkSettings, lookup?: LookupFunction): Promise<Dispatcher> {
  const { httpProxy, httpsProxy, noProxy } = settings;
  const tls = { ca: await authoritiesOf(settings), timeout: 0 };
  const connect = { ...tls, lookup, autoSelectFamily: true };
  const options = { headersTimeout: 0, bodyTimeout: 0, keepAliveTimeout: 55_000, connect };
  if (!httpProxy && !httpsProxy) return new Agent(options);
  // Empty strings, not undefined: undici would read the server's own environment instead.
  return new EnvHttpProxyAgent({
    ...options,
    httpProxy,
    httpsProxy,
    noProxy,
    requestTls: tls,
    proxyTls: tls,
    // Many proxies allow CONNECT to port 443 only, so plain HTTP is forwarded.
    proxyTunnel: false,
  });
}
