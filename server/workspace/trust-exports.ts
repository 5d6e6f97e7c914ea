import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { isObject, parseJson, valueAt } from "../../lib/json";
import type { Json } from "../../lib/protocol/events";
import { readText } from "../files";
import { entriesOf } from "./trust-grants";

function targetsIn(value: Json): string[] {
  if (typeof value === "string") return value.startsWith("./") ? [value] : [];
  return entriesOf(value).flatMap(([condition, inner]) => (condition === "types" ? [] : targetsIn(inner)));
}

function targetsFor(wanted: string, map: Json | undefined): string[] {
  return entriesOf(map).flatMap(([key, value]) => {
    const [start = "", end] = key.split("*");
    if (end === undefined) return key === wanted ? targetsIn(value) : [];
    if (!wanted.startsWith(start) || !wanted.endsWith(end)) return [];
    const part = wanted.slice(start.length, wanted.length - end.length);
    return targetsIn(value).map((target) => target.replaceAll("*", () => part));
  });
}

/**
 * The files that a package's `exports` or `imports` give for a name, under any condition. Node can be asked only what
 * `require` would load from another module, and `import` may get another file.
 */
export function mappedFiles(specifier: string, importer: string): string[] {
  const [, name, subpath] = /^(#|(?:@[^/]+\/)?[^./][^/]*)(.*)$/.exec(specifier) ?? [];
  if (!name) return [];
  const isOwn = name === "#";
  const manifest = createRequire(importer)
    .resolve.paths(specifier)
    ?.map((modules) => join(modules, isOwn ? ".." : name, "package.json"))
    .find((path) => existsSync(path));
  if (!manifest) return [];
  const map = valueAt(parseJson(readText(manifest) ?? ""), [isOwn ? "imports" : "exports"]);
  const hasSubpaths = isObject(map) && Object.keys(map).some((key) => /^[.#]/.test(key));
  return targetsFor(isOwn ? specifier : `.${subpath}`, hasSubpaths ? map : { ".": map ?? null })
    .map((target) => join(dirname(manifest), target))
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path));
}
