import { dirname, join, relative, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { isInside, statsOf } from "../files";
import { gitFoldersOf, trackedIn } from "./git-folder";
import { textOf } from "./peek";
import type { Places } from "./places";

/** Other programs keep keys here, and write here all the time. */
const PROGRAM_STATE_IN_HOME = [".*/", ".*history", ".netrc", ".npmrc", ".git-credentials", "Library/"];

/** Past this many, reading Git's index pays: it answers for a tracked file several times sooner than the rules do. */
const QUESTIONS_OF_A_WALK = 200;

/**
 * What undo leaves out: all that Git ignores, read without starting Git, and whatever no project would track.
 * Takes a path from the root, with a final slash for a folder.
 */
export function ignoreRulesOf(
  { env, userHome }: Pick<Places, "env" | "userHome">,
  root: string,
  { gitAlone = false } = {},
): (name: string) => boolean {
  const settings = join(env.XDG_CONFIG_HOME || join(userHome, ".config"), "git");
  const gitFolder = gitFoldersOf(root).shared;
  const gitSettings = [join(settings, "config"), join(userHome, ".gitconfig"), join(gitFolder, "config")].map(textOf);
  const setting = (name: string): string | undefined =>
    gitSettings.flatMap((text) => new RegExp(`^\\s*${name}\\s*=\\s*"?(.*?)"?\\s*$`, "im").exec(text)?.[1] ?? []).at(-1);
  const configured = setting("excludesfile");
  const ignorecase = setting("ignorecase") === "true";
  const global = configured
    ? resolve(
        root,
        configured.replace(/^~/, () => userHome),
      )
    : join(settings, "ignore");
  const inHome = isInside(root, userHome) ? PROGRAM_STATE_IN_HOME : [];
  const base = [
    ...(gitAlone ? [] : ["node_modules/", ...inHome.map((name) => join("/", relative(root, userHome), name))]),
    ...(statsOf(gitFolder) ? [textOf(global), textOf(join(gitFolder, "info", "exclude"))] : []),
  ];
  let tracked: Set<string> | undefined;
  let asked = 0;
  const byFolder = new Map<string, Ignore>();
  const known = new Map<string, boolean>();

  function rulesIn(folder: string): Ignore {
    const rules =
      byFolder.get(folder) ??
      ignore({ allowRelativePaths: true, ignorecase }).add(
        [...(folder === "." ? base : []), textOf(join(root, folder, ".gitignore"))].join("\n"),
      );
    byFolder.set(folder, rules);
    return rules;
  }

  function decide(name: string): boolean {
    if (dirname(name) !== "." && matches(`${dirname(name)}/`)) return true;
    for (let folder = dirname(name); ; folder = dirname(folder)) {
      const { ignored, unignored } = rulesIn(folder).test(folder === "." ? name : name.slice(folder.length + 1));
      if (ignored || unignored || folder === ".") return ignored;
    }
  }

  function matches(name: string): boolean {
    const answer = known.get(name) ?? decide(name);
    if (name.endsWith("/")) known.set(name, answer);
    return answer;
  }

  return (name) => {
    if (++asked > QUESTIONS_OF_A_WALK) tracked ??= trackedIn(root);
    if (tracked?.has(name) || !matches(name)) return false;
    tracked ??= trackedIn(root);
    return !tracked.has(name);
  };
}
