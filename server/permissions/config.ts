import * as z from "zod";
import { createConfig } from "../workspace/config";
import type { Config } from "../workspace/types";
import { RULE_SYNTAX } from "./rules";

export const BASE_MODES = ["normal", "plan", "yolo"] as const;
export type BaseMode = (typeof BASE_MODES)[number];

const rules = z.array(
  z.string().regex(RULE_SYNTAX, "a rule is a tool's name with an optional pattern in brackets, as in bash(git push*)"),
);

const ruleLists = {
  allow: rules.optional().describe("Rules for what runs without asking, such as bash(npm publish*)"),
  ask: rules.optional().describe("Rules for what needs approval, such as mcp__github__*"),
  deny: rules.optional().describe("Rules for what never runs, in any mode, such as write(vendor/*)"),
};

export const permissionsConfig = z.strictObject(ruleLists).describe("Rules that apply in every mode");

export const modesConfig = z
  .record(
    z.string().regex(/^[\w.-]+$/, "a mode's name holds letters, digits, dots, dashes and underscores"),
    z.strictObject({
      base: z.enum(BASE_MODES).optional().describe("The mode that this one builds on; normal by default"),
      ...ruleLists,
      description: z.string().optional().describe("Shown in the mode picker"),
      guidance: z.string().optional().describe("What the model is told in this mode"),
    }),
  )
  .describe("More modes, by name");

export const redactionConfig = z
  .strictObject({
    values: z.array(z.string()).optional().describe("Secrets to hide"),
    environment: z.array(z.string()).optional().describe("Environment variables whose values are secrets"),
  })
  .describe("What is replaced by [REDACTED] before a model, a page or a file sees it");

/** A list that protects is joined across layers, where any other is replaced: a project cannot drop the user's entries. */
export function listsOfAllLayers(config: Config, path: string[]): string[] {
  const schema = path[0] === "redaction" ? redactionConfig.shape.values : ruleLists.deny;
  return config.layers.flatMap((layer) => createConfig([layer]).section(path, schema) ?? []);
}
