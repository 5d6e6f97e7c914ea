import { lstatSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { codeOf } from "../../lib/errors";
import type { ChangedFile } from "../../lib/protocol/events";
import { fitsInUndo } from "../permissions/limits";
import { lastingStampOf, stampFrom } from "../workspace/stamps";
import { type Awaitable, andThen } from "./slices";

/**
 * A path at one moment: `ABSENT`, `<hash>:<octal mode>`, `<hash>:link`, or `?<stamp>` for a file that is there and
 * was not saved. A folder counts as absent. Not saved is never the same as absent.
 */
export type Version = string;

export const ABSENT: Version = "";
/** What a call left behind when the server died before looking. It equals no real version. */
export const UNSEEN: Version = "?";
export const HASH_LENGTH = 43;

export const isSaved = (version: Version): boolean => version !== ABSENT && version[0] !== "?";
export const hashIn = (version: Version): string => version.slice(0, HASH_LENGTH);
export const modeIn = (version: Version): string => version.slice(HASH_LENGTH + 1);

export function changeBetween(before: Version, after: Version): ChangedFile["change"] {
  return before === ABSENT ? "created" : after === ABSENT ? "deleted" : "modified";
}

export interface Seen {
  version: Version;
  /** While this stays the same, so does the version. Empty when it is too soon to tell. */
  stamp: string;
  size: number;
  bornAt: number;
}

export const NOTHING: Seen = { version: ABSENT, stamp: "", size: 0, bornAt: 0 };

export const fileVersion = (hash: string, mode: number): Version => `${hash}:${(mode & 0o7777).toString(8)}`;

export function statsAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (["ENOTDIR", "ELOOP", "ENAMETOOLONG"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/**
 * Looks at a path, handing any content that it reads to `keep` for its hash. It reads nothing if `last` still holds, or if
 * the file does not fit beside `savedBytes`.
 */
export function look(
  path: string,
  keep: (bytes: Buffer) => Awaitable<string>,
  { last, savedBytes = 0 }: { last?: Pick<Seen, "stamp" | "version">; savedBytes?: number } = {},
): Awaitable<Seen> {
  let stats: Stats | undefined;
  try {
    stats = statsAt(path);
  } catch {
    return { ...NOTHING, version: last?.version || "?unreadable" };
  }
  if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return NOTHING;
  const { size, mode, birthtimeMs: bornAt } = stats;
  const stamp = lastingStampOf(stats);
  if (stamp && last?.stamp === stamp) return { version: last.version, stamp, size, bornAt };
  const unsaved = { version: `?${stampFrom(stats)}`, stamp, size, bornAt };
  if (!fitsInUndo(size, savedBytes)) return unsaved;

  const isLink = stats.isSymbolicLink();
  let bytes: Buffer;
  try {
    bytes = isLink ? readlinkSync(path, "buffer") : readFileSync(path);
  } catch {
    return unsaved;
  }
  return andThen(keep(bytes), (hash) => ({ ...unsaved, version: isLink ? `${hash}:link` : fileVersion(hash, mode) }));
}
