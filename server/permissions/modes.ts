import type { Config } from "../workspace/types";
import { BASE_MODES, type BaseMode, listsOfAllLayers, modesConfig, permissionsConfig } from "./config";
import { parseRules, type Rule } from "./rules";
import type { Mode } from "./types";

/** A mode with all the configured rules that hold in it. */
export interface Policy extends Mode {
  allow: Rule[];
  ask: Rule[];
  deny: Rule[];
  /** The mode's own allow rules: the only ones that let a mode built on `plan` change anything. */
  exceptions: Rule[];
}

const BUILT_IN: Record<BaseMode, Omit<Mode, "name" | "base">> = {
  normal: {
    description: "Acts, and asks before risky things",
    guidance: "Act without asking; risky calls are put to the user for approval.",
  },
  plan: {
    description: "Reads and plans, and changes nothing",
    guidance: "Only read-only tools and commands run. Investigate, then propose a plan.",
  },
  yolo: {
    description: "Never asks",
    guidance: "Calls run without approval, so take care with anything irreversible.",
  },
};

export function policiesOf(config: Config): Policy[] {
  const shared = config.section(["permissions"], permissionsConfig.optional());
  const custom = config.section(["modes"], modesConfig.optional()) ?? {};
  const restrictions = (...path: string[]) => parseRules(listsOfAllLayers(config, path));
  return [...new Set([...BASE_MODES, ...Object.keys(custom)])].map((name) => {
    const own = custom[name];
    const builtIn = BASE_MODES.find((mode) => mode === name);
    if (builtIn && own?.base && own.base !== builtIn) {
      throw config.error(
        ["modes", name, "base"],
        `${name} is built in and keeps its base. Give this mode another name.`,
      );
    }
    const base = builtIn ?? own?.base ?? "normal";
    const exceptions = parseRules(own?.allow);
    return {
      name,
      base,
      description: own?.description ?? (builtIn ? BUILT_IN[base].description : `Built on ${base}`),
      guidance: [builtIn ? BUILT_IN[base].guidance : customGuidance(base, own?.allow), own?.guidance].join(" ").trim(),
      exceptions,
      allow: [...parseRules(shared?.allow), ...exceptions],
      ask: [...(base === "yolo" ? [] : restrictions("permissions", "ask")), ...restrictions("modes", name, "ask")],
      deny: [...restrictions("permissions", "deny"), ...restrictions("modes", name, "deny")],
    };
  });
}

function customGuidance(base: BaseMode, allowed: string[] = []): string {
  if (base !== "plan") return BUILT_IN[base].guidance;
  return `Only read-only tools and commands run${allowed.length > 0 ? `, and ${allowed.join(", ")}` : ""}.`;
}
