import { closeSync, fstatSync, openSync, read } from "node:fs";
import { mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import type { SumTable } from "./sums";
import { type Cursor, type Tally, tablesOf } from "./tally";

// The file holds the tables' cells, the cursors, the ids, the rest of the tally, that rest's length, and a checksum. The
// arrays come first so that they are aligned and can be used where they were read. The checksum starts from the build's,
// so a file that is damaged, half written, or made with another layout or price list is simply not used.

const FOOTER_BYTES = 8;
const TAILS: Cursor["tail"][] = ["none", "record", "torn"];
const CURSOR_CELLS = 8;

/** What is left of a tally without its arrays. */
interface Rest extends Omit<Tally, "files" | "ids"> {
  /** Joined by NUL. As objects, tens of thousands of cursors would take longer to load than all the rest. */
  names: string;
  ids: { size: number; room: number };
}

function packCursors(files: Tally["files"]): Float64Array {
  const cells = new Float64Array(files.size * CURSOR_CELLS);
  let at = 0;
  for (const { inode, size, modified, segment, offset, seal, damaged, tail } of files.values()) {
    cells.set([inode, size, modified, segment, offset, seal, damaged, TAILS.indexOf(tail)], at);
    at += CURSOR_CELLS;
  }
  return cells;
}

function unpackCursors(names: string[], cells: Float64Array): Tally["files"] {
  const files: Tally["files"] = new Map();
  let at = 0;
  const next = (): number => cells[at++] as number;
  for (const name of names) {
    files.set(name, {
      inode: next(),
      size: next(),
      modified: next(),
      segment: next(),
      offset: next(),
      seal: next(),
      damaged: next(),
      tail: TAILS[next()] ?? "none",
    });
  }
  return files;
}

/** In one step that is under way when this returns. `readFile` would come back to this thread for each piece. */
async function readAtOnce(path: string): Promise<Buffer<ArrayBuffer>> {
  const descriptor = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafeSlow(fstatSync(descriptor).size);
    const { bytesRead } = await promisify(read)(descriptor, bytes, 0, bytes.length, 0);
    return bytes.subarray(0, bytesRead);
  } finally {
    closeSync(descriptor);
  }
}

export async function loadTally(path: string, build: string): Promise<Tally | undefined> {
  try {
    const bytes = await readAtOnce(path);
    const footer = bytes.length - FOOTER_BYTES;
    if (bytes.readUInt32LE(footer + 4) !== crc32(bytes.subarray(0, footer + 4), crc32(build))) return undefined;
    const { names, ids, ...rest }: Rest = deserialize(bytes.subarray(footer - bytes.readUInt32LE(footer), footer));
    let at = bytes.byteOffset;
    function take<View extends ArrayBufferView>(
      Kind: new (from: ArrayBuffer, at: number, length: number) => View,
      length: number,
    ): View {
      const view = new Kind(bytes.buffer, at, length);
      at += view.byteLength;
      return view;
    }
    for (const table of tablesOf(rest)) table.cells = take(Float64Array, table.used);
    const listed = names ? names.split("\0") : [];
    const files = unpackCursors(listed, take(Float64Array, listed.length * CURSOR_CELLS));
    return {
      ...rest,
      files,
      ids: { size: ids.size, slots: take(Int32Array, ids.room * 2), owners: take(Uint8Array, ids.room) },
    };
  } catch {
    return undefined;
  }
}

export async function saveTally(path: string, build: string, tally: Tally): Promise<void> {
  const { files, ids, segments, ...plain } = tally;
  const withoutCells = ({ used }: SumTable): SumTable => ({ used }) as SumTable;
  const rest = serialize({
    ...plain,
    names: [...files.keys()].join("\0"),
    ids: { size: ids.size, room: ids.owners.length },
    segments: mapValues(segments, ({ series, originals }) => ({
      originals,
      series: mapValues(series, (it) => ({
        ...it,
        times: withoutCells(it.times),
        sessions: withoutCells(it.sessions),
      })),
    })),
  } satisfies Rest);
  const footer = Buffer.alloc(FOOTER_BYTES);
  footer.writeUInt32LE(rest.length);
  const tables = tablesOf(tally).map(({ cells, used }) => cells.subarray(0, used));
  const arrays = [...tables, packCursors(files), ids.slots, ids.owners];
  const parts = [...arrays.map((array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength)), rest];
  const filled = [...parts, footer.subarray(0, 4)].filter((part) => part.length > 0);
  const checksum = filled.reduce((sum, part) => crc32(part, sum), crc32(build));
  footer.writeUInt32LE(checksum, 4);
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const file = await open(path, "w", 0o600);
    await file.writev([...filled, footer.subarray(4)]).finally(() => file.close());
  } catch {
    // On a full or read-only disk the figures stay right, and only the next reading is slower.
  }
}

function mapValues<Key, Value>(map: Map<Key, Value>, change: (value: Value) => Value): Map<Key, Value> {
  return new Map([...map].map(([key, value]) => [key, change(value)]));
}
