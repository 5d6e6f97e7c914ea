import { readdir } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { isInside } from "../files";
import { MAX_UNDO_NAMED_FILES } from "../permissions/limits";
import { resolveLinks } from "../permissions/places";
import { statsAt } from "./version";

/** Among more than this, files that Git ignores are left out: they are packages and build products. */
const MAX_FILES_WITH_IGNORED = 2000;

/** All that a call can change lies at or under `paths`. */
export interface Targets {
  paths: string[];
  skip?(path: string, isDirectory: boolean): boolean;
}

/** Every file among the targets, or undefined if there are too many. */
export async function filesIn({ paths, skip }: Targets, limit = Infinity): Promise<string[] | undefined> {
  const files: string[] = [];
  const pending = new Map(paths.map((path) => [path, statsAt(path)?.isDirectory() ?? false]));
  for (const [path, isDirectory] of pending) {
    if (skip?.(path, isDirectory)) continue;
    if (!isDirectory) files.push(path);
    else {
      for (const entry of await readdir(path, { withFileTypes: true }))
        if (entry.name !== ".git") pending.set(join(path, entry.name), entry.isDirectory());
    }
    if (pending.size > limit) return undefined;
  }
  return files;
}

/** What a command's known paths stand for in the project, unless they hold too many files to save one by one. */
export async function targetsOf(
  writes: string[],
  root: string,
  ignoreRules: () => (name: string) => boolean,
): Promise<Targets | undefined> {
  const both = writes.flatMap((path) => [join(resolveLinks(dirname(path)), basename(path)), resolveLinks(path)]);
  const paths = [...new Set(both)].filter(
    (path) => isInside(root, path) && !path.slice(root.length).split("/").includes(".git"),
  );
  try {
    if (await filesIn({ paths }, MAX_FILES_WITH_IGNORED)) return { paths };
    const isIgnored = ignoreRules();
    const skip: Targets["skip"] = (path, isDirectory) =>
      path !== root && isIgnored(relative(root, path) + (isDirectory ? "/" : ""));
    return (await filesIn({ paths, skip }, MAX_UNDO_NAMED_FILES)) && { paths, skip };
  } catch {
    return undefined;
  }
}
