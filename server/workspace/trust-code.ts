import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { isAbsolute, join, sep } from "node:path";
import { displayPath, isInside, stampOf } from "../files";
import { digestOf } from "../permissions/project-store";
import { locatePlugin } from "../plugins/locate";
import { mappedFiles } from "./trust-exports";

/** A larger file is told from its other versions by its stamp. */
const MOST_BYTES = 32_000_000;
/** Also matches in comments and strings, which at worst covers a file too many. */
const IMPORT = /\b(?:from|import|require)[\s(]*["'`]([^"'`\n?]{1,500})["'`?]/g;

/** A file that one of a project's plugins would run. */
export interface CodeFile {
  /** The entry of `plugins` that leads to it. */
  plugin: string;
  path: string;
  /** Changes with its content. */
  id: string;
}

interface Module {
  stamp: string;
  id: string;
  imports: string[];
}

function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    // What cannot be found or read cannot be loaded either. It is asked about once it can.
    return undefined;
  }
}

function readModule(root: string, path: string, stamp: string): Module {
  const stats = statSync(path);
  const bytes = stats.isFile() && stats.size <= MOST_BYTES ? readFileSync(path) : Buffer.from(stamp);
  const imports = new Set(Array.from(bytes.toString().matchAll(IMPORT), ([, specifier = ""]) => specifier));
  const content = createHash("sha256").update(bytes).digest("hex");
  return { stamp, id: digestOf(JSON.stringify(["code", displayPath(root, path), content])), imports: [...imports] };
}

/** Installed dependencies are the package manager's business, but a workspace's own packages are links out of there. */
function importedFiles(specifier: string, importer: string): string[] {
  const required = attempt(() => createRequire(importer).resolve(specifier)) ?? "";
  return [required, ...(attempt(() => mappedFiles(specifier, importer)) ?? [])].filter(
    (path) => isAbsolute(path) && (specifier.startsWith(".") || !path.includes(`${sep}node_modules${sep}`)),
  );
}

/** Finds the files of a project's plugins, and of all that those import by name. Reads a file only when it has changed. */
export function createCodeFinder(root: string): (plugins: string[]) => CodeFile[] {
  const modules = new Map<string, Module | undefined>();

  function moduleAt(path: string): Module | undefined {
    const stamp = stampOf(path);
    if (modules.get(path)?.stamp !== stamp) {
      const module = attempt(() => readModule(root, path, stamp));
      modules.set(path, module);
    }
    return modules.get(path);
  }

  function filesOf(plugin: string): CodeFile[] {
    const isUsersOwn = plugin.startsWith("~/") || (isAbsolute(plugin) && !isInside(root, plugin));
    const entry = !isUsersOwn && attempt(() => locatePlugin(plugin, { base: root, configFolder: join(root, ".xal") }));
    const files: CodeFile[] = [];
    // A set's iterator also reaches what is added on the way.
    const paths = new Set(entry ? [entry] : []);
    for (const path of paths) {
      const module = moduleAt(path);
      if (module) files.push({ plugin, path, id: module.id });
      for (const imported of module?.imports.flatMap((name) => importedFiles(name, path)) ?? []) paths.add(imported);
    }
    return files;
  }

  return (plugins) => plugins.flatMap(filesOf);
}
