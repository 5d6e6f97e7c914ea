import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

interface PluginBase {
  /** The project's root for a project's list, and Xal's home for the user's. */
  base: string;
  /** People also write a project's paths from the folder of its configuration file. */
  configFolder: string;
  userHome?: string;
}

/** The module that an entry of `plugins` names. Throws if there is none. */
export function locatePlugin(specifier: string, { base, configFolder, userHome = "~" }: PluginBase): string {
  const path = resolve(
    base,
    specifier.replace(/^~(?=\/)/, () => userHome),
  );
  const found = [path, resolve(configFolder, specifier)].find((candidate) => existsSync(candidate));
  if (!found && /^[./~]/.test(specifier)) throw new Error(`there is no file ${path}`);
  return createRequire(join(base, "config.json")).resolve(found ?? specifier);
}
