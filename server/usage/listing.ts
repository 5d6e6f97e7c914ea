import { lstatSync, readdirSync, type Stats, statSync } from "node:fs";
import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import { codeOf, messageOf, XalError } from "../../lib/errors";
import { statsOf } from "../files";
import { eventsDelivered, hasPromptEvents, overflowCount, watchDirectory } from "../workspace/directory-events";
import type { LedgerFile } from "./tally";

/** A few milliseconds of work, after which the server gets its turn. */
const FILES_AT_ONCE = 1000;

export interface Listing {
  /** By path within the ledger's folder. */
  files: Map<string, LedgerFile>;
  unreadable: Set<string>;
}

interface Watched extends Listing {
  /** Names to look at again. */
  touched: Set<string>;
  /** Links, and files with several names, which can change without an event in this folder. */
  linked: Set<string>;
  /** The inode of each folder, by its prefix. */
  folders: Map<string, number>;
  stops: (() => void)[];
  /** False once events may have been missed. */
  complete: boolean;
  overflows: number;
}

/**
 * Lists the ledger's files. Each launch leaves one, so looking at them all is most of a reading's work. Where the system
 * reports changes promptly, that is done once, and later only for the files that have changed.
 */
export function createLister(folder: string) {
  let kept: Watched | undefined;

  async function visit(listing: Watched, prefix: string): Promise<void> {
    const path = `${folder}/${prefix}`;
    listing.folders.set(prefix, statSync(path).ino);
    const stop = hasPromptEvents(path) && watchDirectory(path, (name) => listing.touched.add(prefix + name));
    if (stop) listing.stops.push(stop);
    else listing.complete = false;
    await lookAt(
      listing,
      readdirSync(path).map((name) => prefix + name),
    );
  }

  async function lookAt(listing: Watched, names: string[]): Promise<void> {
    let count = 0;
    for (const name of names) {
      if (++count % FILES_AT_ONCE === 0) await setImmediate();
      // Hidden files are other programs' leavings, such as the `._NAME` that macOS puts beside a copy.
      if (name[name.lastIndexOf("/") + 1] === ".") continue;
      try {
        const stats = lstatSync(`${folder}/${name}`);
        if (!stats.isDirectory()) note(listing, name, stats);
        else if (!listing.folders.has(`${name}/`)) await visit(listing, `${name}/`);
      } catch (error) {
        if (codeOf(error) === "ENOENT") continue;
        listing.unreadable.add(name);
        listing.complete = false;
      }
    }
  }

  function note({ files, linked }: Watched, name: string, own: Stats): void {
    if (!/\.jsonl$/i.test(name)) return;
    if (own.isSymbolicLink() || own.nlink > 1) linked.add(name);
    const stats = own.isSymbolicLink() ? statSync(`${folder}/${name}`) : own;
    if (stats.isFile()) files.set(name, { inode: stats.ino, size: stats.size, modified: stats.mtimeMs });
  }

  /** An inode's number may be used again, but a folder that goes also gives an event under its own name. */
  function isCurrent({ complete, overflows, folders, touched }: Watched): boolean {
    const isSame = ([prefix, inode]: [string, number]): boolean => {
      const path = `${folder}/${prefix}`;
      return statsOf(path)?.ino === inode && !touched.has(prefix.slice(0, -1)) && !touched.has(prefix + basename(path));
    };
    return complete && overflows === overflowCount() && [...folders].every(isSame);
  }

  function close(): void {
    for (const stop of kept?.stops ?? []) stop();
    kept = undefined;
  }

  async function listAll(): Promise<Listing> {
    close();
    const listing: Watched = {
      ...{ files: new Map(), unreadable: new Set(), touched: new Set(), linked: new Set(), folders: new Map() },
      ...{ stops: [], complete: true, overflows: overflowCount() },
    };
    kept = listing;
    try {
      await visit(listing, "");
    } catch (error) {
      close();
      if (codeOf(error) !== "ENOENT") {
        throw new XalError(`The usage ledger in ${folder} cannot be read: ${messageOf(error)}`, 500, { cause: error });
      }
    }
    return listing;
  }

  return {
    /** The result holds until the next call. */
    async list(): Promise<Listing> {
      if (kept) await eventsDelivered();
      const listing = kept;
      if (!listing || !isCurrent(listing)) return listAll();
      const names = [...new Set([...listing.touched, ...listing.linked])];
      listing.touched.clear();
      listing.linked.clear();
      for (const name of names) listing.files.delete(name);
      await lookAt(listing, names);
      return listing;
    },
    close,
  };
}
