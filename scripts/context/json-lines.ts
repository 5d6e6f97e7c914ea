import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { parseJson } from "../../lib/json";
import { readText } from "../../server/files";
import { checked } from "../read-json";

export function readJsonLines<Value>(path: string, schema: z.ZodType<Value>, what: string): Value[] {
  return (readText(path) ?? "")
    .split("\n")
    .flatMap((line, index) =>
      line.trim() ? [checked(parseJson(line), schema, `${path}, line ${index + 1}`, what)] : [],
    );
}

/** In the order of their names. */
export function jsonLinesFilesIn(folder: string): string[] {
  if (!existsSync(folder)) throw new Error(`The folder ${folder} does not exist.`);
  const names = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  if (names.length === 0) throw new Error(`${folder} holds no .jsonl file.`);
  return names.sort().map((name) => join(folder, name));
}
