import { dirname, relative } from "node:path";
import type { TrustItem } from "../../lib/protocol/trust";
import { findFiles } from "../markdown/walk";
import { isCommandFile, readCommand } from "../plugins/commands/read";
import { isSkillFile, readSkill } from "../plugins/skills/read";
import type { Source } from "./trust-contents";

/** The commands or skills in a folder, under the names that they would have. Those that would be skipped are left out. */
export async function libraryItems(root: string, { kind, path: folder }: Source): Promise<TrustItem[]> {
  const isSkill = kind === "skill";
  const items: TrustItem[] = [];
  for (const path of findFiles(folder, isSkill ? isSkillFile : isCommandFile, root).paths) {
    const found = await (isSkill ? readSkill(path) : readCommand(path, folder)).catch(() => undefined);
    if (!found) continue;
    items.push(
      isSkill
        ? { kind, name: `$${found.name}`, detail: relative(root, dirname(path)) }
        : { kind: "prompt", name: `/${found.name}`, detail: relative(root, path) },
    );
  }
  return items;
}
