import { digestOf } from "./definition";

const MAX_LENGTH = 64;
/** Leaves room for `mcp__NAME__` and a tool's hash. */
const MAX_SERVER_LENGTH = 48;
const KEPT_OF_LONG_SERVER = 20;

const isShortened = (server: string): boolean => server.length > MAX_SERVER_LENGTH;

/** How the name of each of a server's tools begins. */
export function prefixOf(server: string): string {
  return `mcp__${isShortened(server) ? `${server.slice(0, KEPT_OF_LONG_SERVER)}-${digestOf(server).slice(0, 8)}` : server}__`;
}

/** A tool's name with its server's in full, where that was shortened. Rules may be written with either. */
export function aliasOf(server: string, name: string): string | undefined {
  return isShortened(server) ? `mcp__${server}__${name.slice(prefixOf(server).length)}` : undefined;
}

/**
 * A name that every provider accepts. It depends on nothing but the two names given, so permission rules and stored
 * sessions keep their meaning when a catalog changes.
 */
export function toolNameOf(server: string, remoteName: string): string {
  const exact = prefixOf(server) + remoteName;
  const safe = exact.replace(/[^\w-]/g, "_");
  // Server "a__b" with tool "c" would otherwise be server "a" with tool "b__c".
  const ambiguous = /__|_$/.test(server);
  if (safe === exact && safe.length <= MAX_LENGTH && !ambiguous) return exact;
  const hash = digestOf([server, remoteName]).slice(0, 8);
  return `${safe.slice(0, MAX_LENGTH - hash.length - 1)}_${hash}`;
}
