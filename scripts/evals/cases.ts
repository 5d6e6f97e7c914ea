import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { XalError } from "../../lib/errors";
import { readText } from "../../server/files";
import { readConfigFile } from "../../server/workspace/config";
import { readJson } from "../read-json";

export const SUITE = fileURLToPath(new URL("cases", import.meta.url));

const REQUIRED = ["repo", "prompt.md", "check.ts"];
const NOT_PART_OF_THE_TASK = ["solution.patch", "answer.md", ".DS_Store"];

const caseFile = z.strictObject({
  about: z.string().optional(),
  contextWindow: z.int().min(4000).optional(),
});

export interface Case extends z.infer<typeof caseFile> {
  name: string;
  folder: string;
  /** Changes with anything that could change a result. */
  digest: string;
}

export function promptOf({ folder }: Pick<Case, "folder">): string {
  const path = join(folder, "prompt.md");
  const prompt = (readText(path) ?? "").replace(/\r\n?/g, "\n").trim();
  if (!prompt) throw new XalError(`${path} is empty.`);
  if (/[\0\uFFFD]/.test(prompt)) throw new XalError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return prompt;
}

function digestOf(folder: string): string {
  const hash = createHash("sha256");
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !NOT_PART_OF_THE_TASK.includes(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  for (const path of paths.sort()) hash.update(`${relative(folder, path)}\0`).update(readFileSync(path));
  return hash.digest("hex").slice(0, 12);
}

function readCase(folder: string): Case {
  const missing = REQUIRED.filter((name) => !existsSync(join(folder, name)));
  if (missing.length > 0) throw new XalError(`The case ${folder} lacks ${missing.join(" and ")}.`);
  // Read now so that a mistake in either is found before any tokens are spent.
  promptOf({ folder });
  readConfigFile(join(folder, "home", "config.json"));
  const path = join(folder, "case.json");
  const settings = existsSync(path) ? readJson(path, caseFile, "a case's settings") : {};
  return { name: basename(folder), folder, digest: digestOf(folder), ...settings };
}

/** The cases called `wanted`, or all of them, by name. */
export function readCases(suite: string, wanted: string[] = []): Case[] {
  const entries = existsSync(suite) ? readdirSync(suite, { withFileTypes: true }) : [];
  const names = entries.filter((entry) => entry.isDirectory() && entry.name[0] !== ".").map(({ name }) => name);
  if (names.length === 0) throw new XalError(`There are no cases in ${suite}.`);
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown !== undefined) throw new XalError(`There is no case "${unknown}". Choose from ${names.join(", ")}.`);
  return names
    .filter((name) => wanted.length === 0 || wanted.includes(name))
    .sort()
    .map((name) => readCase(join(suite, name)));
}
