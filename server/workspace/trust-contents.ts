import { existsSync } from "node:fs";
import { join } from "node:path";
import { isFolder, namesIn } from "../permissions/peek";
import { resolveLinks } from "../permissions/places";

export interface Source {
  kind: "configuration" | "prompt" | "skill" | "mcp";
  path: string;
}

/** The files and folders of a project that are read only once it is trusted, whether or not they exist. */
export function sourcesOf({ home, root, userHome }: { home: string; root: string; userHome?: string }): Source[] {
  const folder = join(root, ".xal");
  const own: Source[] = [
    { kind: "configuration", path: join(folder, "config.json") },
    { kind: "prompt", path: join(folder, "commands") },
    { kind: "skill", path: join(folder, "skills") },
  ];
  const isUsers = userHome !== undefined && resolveLinks(userHome) === resolveLinks(root);
  return [
    ...(resolveLinks(folder) === resolveLinks(home) ? [] : own),
    ...(isUsers ? [] : [{ kind: "skill", path: join(root, ".agents", "skills") } as const]),
    { kind: "mcp", path: join(root, ".mcp.json") },
  ];
}

export function isPresent({ path }: Source): boolean {
  return isFolder(path) ? namesIn(path).length > 0 : existsSync(path);
}
