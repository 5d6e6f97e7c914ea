import { chmodSync, copyFileSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { copyFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { displayPath } from "../files";
import { namesIn } from "../permissions/peek";
import { andThen, inSlices, LARGE_BYTES } from "./slices";
import type { UndoStore } from "./store";
import { statsAt } from "./version";

const KEEP_MS = 30 * 86_400_000;

const nameAt = (time: number): string => new Date(time).toISOString().replace(/[:.]/g, "-");

/** Copies files as they are now into a new folder, and returns it. */
export async function rescue(
  { store, home, root }: { store: UndoStore; home: string; root: string },
  paths: string[],
): Promise<string> {
  const folder = join(home, "rescue", nameAt(Date.now()));
  await inSlices(store, paths, (path) => {
    const copy = join(folder, displayPath(root, path));
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    const stats = statsAt(path);
    if (stats?.isSymbolicLink()) return symlinkSync(readlinkSync(path, "buffer"), copy);
    const copying = (stats?.size ?? 0) > LARGE_BYTES ? copyFile(path, copy) : copyFileSync(path, copy);
    return andThen(copying, () => chmodSync(copy, 0o600));
  });
  return folder;
}

export async function pruneRescued(home: string): Promise<void> {
  const parent = join(home, "rescue");
  const oldest = nameAt(Date.now() - KEEP_MS);
  for (const name of namesIn(parent)) {
    if (/^\d{4}-.*Z$/.test(name) && name < oldest) await rm(join(parent, name), { recursive: true, force: true });
  }
}
