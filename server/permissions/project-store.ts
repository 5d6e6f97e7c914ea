import { createHash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { messageOf, XalError } from "../../lib/errors";
import { readText, stampOf, writeAtomically } from "../files";

export interface ProjectStore<Value> {
  readonly path: string;
  /** Costs one `stat` unless the file has changed. */
  read(): Value | undefined;
  write(value: Value): void;
}

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

/** What the user decided about one project. It lives in Xal's home, where no repository can put it. */
export function projectStore<Value extends object>(
  { home, root, name }: { home: string; root: string; name: string },
  schema: z.ZodType<Value>,
): ProjectStore<Value> {
  const path = join(home, "decisions", `${digestOf(root)}.${name}.json`);
  let cached: { stamp: string; value?: Value } = { stamp: "" };

  function load(): Value | undefined {
    const text = readText(path);
    try {
      return text?.trim() ? schema.parse(JSON.parse(text)) : undefined;
    } catch (error) {
      const problem = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      throw new XalError(`${path} is damaged (${problem}). Delete it, and Xal will ask again about ${root}.`, 422);
    }
  }

  return {
    path,
    read() {
      const stamp = stampOf(path);
      if (stamp !== cached.stamp) cached = { stamp, value: load() };
      return cached.value;
    },
    write(value) {
      writeAtomically(path, `${JSON.stringify({ root, ...value }, null, 2)}\n`);
      cached = { stamp: stampOf(path), value };
    },
  };
}
