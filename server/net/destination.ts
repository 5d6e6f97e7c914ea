import type { LookupAddress } from "node:dns";
import type { LookupFunction } from "node:net";

export type Resolver = (hostname: string) => Promise<LookupAddress[]>;

/** A URL whose host is looked up once at most, so that whoever judges it and whoever connects get the same answer. */
export interface Destination {
  url: string;
  addresses(): Promise<LookupAddress[]>;
}

const systemResolver: Resolver = async (hostname) =>
  (await import("node:dns/promises")).lookup(hostname, { all: true });

export function destinationOf(url: string, resolver = systemResolver): Destination {
  let answer: Promise<LookupAddress[]> | undefined;
  return { url, addresses: () => (answer ??= resolver(new URL(url).hostname)) };
}

/** For a socket with `autoSelectFamily`, which asks for all addresses and tries each. */
export function lookupOf({ addresses }: Destination): LookupFunction {
  return (_hostname, _options, done) =>
    addresses().then(
      (found) => done(null, found),
      (error) => done(error, []),
    );
}
