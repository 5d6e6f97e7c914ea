import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, XalError } from "../../lib/errors";
import { CLOCK_TICK_MS } from "../files";
import { resolveLinks } from "../permissions/places";
import { currentVersion, type Step } from "./plan";
import { type Awaitable, andThen, inSlices } from "./slices";
import type { UndoStore } from "./store";
import { ABSENT, isSaved, modeIn, statsAt, type Version } from "./version";

/** Removes a folder that holds nothing but other such folders, and throws otherwise. */
function removeHollow(path: string): void {
  for (const entry of readdirSync(path, { withFileTypes: true }))
    if (entry.isDirectory()) removeHollow(join(path, entry.name));
  rmdirSync(path);
}

function put(store: UndoStore, path: string, version: Version): Awaitable<void> {
  return andThen(store.bytesOf(version), (bytes) => {
    if (!bytes) throw new Error("its content is no longer saved");
    write(path, version, bytes);
  });
}

function write(path: string, version: Version, bytes: Buffer): void {
  if (resolveLinks(dirname(path)) !== dirname(path)) throw new Error("a folder on the way to it is now a link");
  const existing = statsAt(path);
  if (version === ABSENT) {
    if (existing && !existing.isDirectory()) rmSync(path);
    return;
  }
  if (existing?.isDirectory()) removeHollow(path);
  mkdirSync(dirname(path), { recursive: true });
  const mode = modeIn(version);
  // Written in place, a file keeps its other hard links and its owner.
  const inPlace = mode !== "link" && existing?.isFile() && (existing.nlink > 1 || existing.uid !== process.getuid?.());
  const written = inPlace ? path : join(dirname(path), `.xal-${randomUUID()}.tmp`);
  try {
    if (mode === "link") symlinkSync(bytes, written);
    else {
      writeFileSync(written, bytes, { mode: 0o600 });
      if (statsAt(written)?.mode !== Number.parseInt(`10${mode.padStart(4, "0")}`, 8))
        chmodSync(written, Number.parseInt(mode, 8));
    }
    renameSync(written, path);
  } catch (error) {
    if (!inPlace) rmSync(written, { force: true });
    throw error;
  }
}

/** Takes away the folders that were made for a file that has now gone. */
function pruneFolders({ absolute, since }: Step): void {
  for (
    let folder = dirname(absolute);
    (statsAt(folder)?.birthtimeMs ?? 0) >= since - CLOCK_TICK_MS;
    folder = dirname(folder)
  ) {
    try {
      rmdirSync(folder);
    } catch {
      return;
    }
  }
}

/** Carries out every step and then `commit`, or leaves the files as they were. */
export async function applySteps(store: UndoStore, steps: Step[], commit: () => Promise<void>): Promise<void> {
  // Deletions come first, because a file may have to take the place of a folder, or a folder that of a file.
  const deletions = steps.filter(({ target }) => target === ABSENT);
  const ordered = deletions.concat(steps.filter(({ target }) => target !== ABSENT));
  const done: Step[] = [];
  let current: Step | undefined;
  try {
    await inSlices(store, ordered, (step) => {
      current = step;
      return andThen(currentVersion(store, step.absolute), (version) => {
        if (version !== step.current) throw new Error("it changed just now");
        return andThen(put(store, step.absolute, step.target), () => done.push(step));
      });
    });
    current = undefined;
    await commit();
  } catch (cause) {
    const reversible = done.reverse().filter((step) => step.current === ABSENT || isSaved(step.current));
    await inSlices(store, reversible, (step) => put(store, step.absolute, step.current));
    throw new XalError(
      `Nothing was changed, because ${current?.path ?? "the session"} could not be written: ${messageOf(cause)}`,
      409,
      { cause },
    );
  }
  await inSlices(store, deletions, pruneFolders);
}
