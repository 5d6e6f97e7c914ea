import { createHash, subtle } from "node:crypto";
import { promisify } from "node:util";
import { deflateRaw, deflateRawSync, inflateRaw, inflateRawSync } from "node:zlib";
import { eq, sql } from "drizzle-orm";
import type { BetterSQLite3Database } from "drizzle-orm/better-sqlite3";
import { contents } from "./schema";
import { type Awaitable, andThen, LARGE_BYTES } from "./slices";
import { ABSENT, hashIn, isSaved, type Version } from "./version";

/** A workspace may stay open for weeks, so growth alone must bring on a collection. */
const COLLECT_AFTER_BYTES = 100_000_000;
/** Text shrinks about fourfold, but a run of one byte two hundredfold. */
const LARGE_COMPRESSED_BYTES = 20_000;
const IN_BACKGROUND = { level: 1, chunkSize: 256 * 1024 };

function hashOf(bytes: Buffer): Awaitable<string> {
  if (bytes.length <= LARGE_BYTES) return createHash("sha256").update(bytes).digest("base64url");
  return subtle.digest("SHA-256", bytes as Buffer<ArrayBuffer>).then((hash) => Buffer.from(hash).toString("base64url"));
}

function compress(bytes: Buffer): Awaitable<Buffer> {
  if (bytes.length > LARGE_BYTES) return promisify(deflateRaw)(bytes, IN_BACKGROUND);
  // zlib sets up its whole window and buffers for each call, which costs more than compressing a small file.
  const small = bytes.length < 4096;
  return deflateRawSync(bytes, small ? { level: 1, windowBits: 12, memLevel: 4, chunkSize: 4096 } : { level: 1 });
}

/** File contents, each stored once. Large ones are hashed and compressed off the main thread. */
export function createContents(db: BetterSQLite3Database) {
  const byHash = eq(contents.hash, sql.placeholder("hash"));
  const find = db.select({ id: contents.id }).from(contents).where(byHash).prepare();
  const read = db.select({ data: contents.data }).from(contents).where(byHash).prepare();
  const add = db
    .insert(contents)
    .values({ hash: sql.placeholder("hash"), data: sql.placeholder("data") })
    .onConflictDoNothing()
    .prepare();
  let addedBytes = 0;
  let kept: Set<string> | undefined;

  return {
    /** Returns the hash. */
    keep: (bytes: Buffer): Awaitable<string> =>
      andThen(hashOf(bytes), (hash) => {
        kept?.add(hash);
        if (find.get({ hash })) return hash;
        return andThen(compress(bytes), (data) => {
          kept?.add(hash);
          add.run({ hash, data });
          addedBytes += data.length;
          return hash;
        });
      }),

    /** Every hash that is kept from now on is added to `hashes`. */
    noteKeptIn(hashes: Set<string> | undefined): void {
      kept = hashes;
    },

    /** True once for each time that a collection has become worth making. */
    takeGrowth(): boolean {
      const hasGrown = addedBytes > COLLECT_AFTER_BYTES;
      if (hasGrown) addedBytes = 0;
      return hasGrown;
    },

    canRestore: (version: Version): boolean =>
      version === ABSENT || (isSaved(version) && !!find.get({ hash: hashIn(version) })),

    /** Empty where there was no file, and undefined where its content is not saved. */
    bytesOf(version: Version): Awaitable<Buffer | undefined> {
      if (version === ABSENT) return Buffer.alloc(0);
      const data = isSaved(version) ? read.get({ hash: hashIn(version) })?.data : undefined;
      if (!data) return undefined;
      return data.length > LARGE_COMPRESSED_BYTES ? promisify(inflateRaw)(data, IN_BACKGROUND) : inflateRawSync(data);
    },
  };
}
