import { basename, join, resolve } from "node:path";
import { parseJson } from "../../lib/json";
import { displayPath, isInside } from "../files";
import { textOf } from "../permissions/peek";
import type { Places } from "../permissions/places";
import { shellActions } from "../permissions/shell";
import { ABSENT, type Seen, type Version } from "./version";

/** Nobody is likely to save a file in so short a time, and then never again before they undo. */
const BRIEF_MS = 1000;
const MOST_SCRIPTS = 5;

const BY_PRODUCT =
  /(^|\/)(__pycache__|__snapshots__|coverage|dist|test-results|\.[\w-]*cache)\/|(\.(pyc|snap|log|tsbuildinfo|lock|sum|coverage|eslintcache)|-lock\.(json|yaml))$/;
/** Some projects keep source under these names. */
const OUTPUT_FOLDER = /(^|\/)(target|build|out)\//;
const CHANGES_PACKAGES =
  /^(npm|pnpm|yarn|bun|cargo|go|uv|poetry|bundle|composer) (i|install|add|get|remove|uninstall|update|require|mod tidy)( |$)/;
const MANIFEST = /\/(package\.json|Cargo\.toml|go\.mod|pyproject\.toml|Gemfile|composer\.json)$/;
const RUNS_PACKAGE_SCRIPT = /^(?:npm|pnpm|yarn|bun)(?: run)? ([\w:.-]+)$/;
const RUNS_FILE =
  /^(?:((?:ba|z|da)?sh|source|\.) |(?:node|tsx|bun|python[\d.]*|ruby|perl|php) |(?=\.\/))([\w./][\w./-]*)/;

export interface Foresight {
  /** What the known commands of the line change. */
  reached: string[];
  /** Whether there is a reason to think that the command wrote a path. */
  expects(path: string, isNew: boolean): boolean;
  /** It is unlikely to write anything else, as with tests, linters and plain inline code. */
  isComplete: boolean;
}

/** Takes a path from the project's root. */
export const isByProduct = (name: string): boolean => BY_PRODUCT.test(name) || OUTPUT_FOLDER.test(name);

/** The script that a command runs, where it is plain which. */
function scriptOf(command: string, cwd: string): { text: string; isShell: boolean } {
  const name = RUNS_PACKAGE_SCRIPT.exec(command)?.[1];
  if (name) {
    const { scripts } = Object(parseJson(textOf(join(cwd, "package.json"))));
    return { text: ["pre", "", "post"].flatMap((when) => scripts?.[when + name] ?? []).join("\n"), isShell: true };
  }
  const [, shell, file] = RUNS_FILE.exec(command) ?? [];
  const text = file ? textOf(resolve(cwd, file)) : "";
  return { text, isShell: !!shell || /^#!.*\b(ba|z|da)?sh\b/.test(text) };
}

/**
 * What can be told of a call that may change anything, from its shell line and the scripts that this runs.
 * It is a guess, so it decides only whether undo asks, never what is saved.
 */
export function foresee(line: string | undefined, cwd: string, places: Places): Foresight {
  const texts: string[] = [];
  const targets: string[] = [];
  const named: string[] = [];
  let isComplete = line !== undefined;
  let changesPackages = false;

  function read(shell: string): string[] {
    texts.push(shell);
    const changes = shellActions(shell, cwd, places).filter(({ readOnly, tools }) => !readOnly && tools.length > 0);
    for (const { reach, expectedWrites, subjects } of changes) {
      for (const [, name] of expectedWrites?.matchAll(/(?<=["'`])(?:\.{0,2}\/)*([^"'`\n]+?)\/?(?=["'`])/g) ?? [])
        named.push(`/${name}/`);
      if (reach || expectedWrites !== undefined) continue;
      const [command = ""] = subjects;
      changesPackages ||= CHANGES_PACKAGES.test(command);
      const canFollow = texts.length <= MOST_SCRIPTS && !/\b(cd|pushd)\b/.test(shell);
      const script = canFollow ? scriptOf(command, cwd) : undefined;
      if (script?.text && script.isShell) read(script.text);
      else {
        isComplete = false;
        if (script?.text) texts.push(script.text);
      }
    }
    const reached = changes.flatMap(({ reach }) => reach ?? []);
    targets.push(...reached);
    return reached;
  }

  const reached = line === undefined ? [] : read(line);
  const words = new Set(texts.flatMap((text) => text.split(/[\s"'`/\\=<>(),;]+/)));
  return {
    reached,
    isComplete,
    expects: (path, isNew) =>
      BY_PRODUCT.test(displayPath(cwd, path)) ||
      (isNew && OUTPUT_FOLDER.test(displayPath(cwd, path))) ||
      targets.some((target) => isInside(target, path)) ||
      (isComplete && named.some((name) => `${path}/`.includes(name))) ||
      (changesPackages && MANIFEST.test(path)) ||
      // A script names the files that it reads too, and those are the very ones that people edit.
      (isNew && words.has(basename(path))),
  };
}

/** Why a file that changed while a command ran may not be its work. No system says who wrote a file. */
export function doubtOf(
  { path, before, after }: { path: string; before: Version; after: Seen },
  { expects, isComplete }: Foresight,
  lastedMs: number,
): string | undefined {
  // Bringing back a deleted file loses nothing.
  if (after.version === ABSENT || expects(path, before === ABSENT)) return undefined;
  if (isComplete) return "changed during a command that is unlikely to have written it";
  return lastedMs > BRIEF_MS ? "changed while a command ran, and may be your own work" : undefined;
}
