import { existsSync } from "node:fs";
import type * as z from "zod";
import { XalError } from "../lib/errors";
import { readConfigFile } from "../server/workspace/config";

/** `what` completes "WHERE is not …". */
export function checked<Value>(value: unknown, schema: z.ZodType<Value>, where: string, what: string): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const problems = error.issues.slice(0, 3).map(({ path, message }) => [path.join("."), message].filter(Boolean));
  throw new XalError(`${where} is not ${what}. ${problems.map((parts) => parts.join(": ")).join("; ")}.`);
}

export function readJson<Value>(path: string, schema: z.ZodType<Value>, what: string): Value {
  if (!existsSync(path)) throw new XalError(`${path} does not exist.`);
  return checked(readConfigFile(path), schema, path, what);
}
