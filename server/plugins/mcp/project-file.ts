import { isAbsolute } from "node:path";
import * as z from "zod";
import { XalError } from "../../../lib/errors";
import { isObject } from "../../../lib/json";
import type { JsonObject } from "../../../lib/protocol/events";
import {
  commonFields,
  type Definition,
  httpFields,
  oauthFields,
  ROOT_REFERENCE,
  SERVER_NAME,
  stdioFields,
} from "./config";
import { mapTexts } from "./definition";

export type ProjectEntry = { name: string; originalName: string } & (
  | { definition: Definition; unusedFields: string[] }
  | { refusal: string }
);

const MAX_ENTRIES = 500;
/** With a number after it, still short enough to stand whole in its tools' names. */
const MAX_DERIVED_NAME = 44;

/** Made when there is a file to read, which spares every other start. */
function createForms() {
  const scalars = z.record(
    z.string(),
    z.union([z.string(), z.number(), z.boolean()], "must be text").transform(String),
  );
  const shared = { type: z.string().optional(), transport: z.string().optional(), disabled: z.boolean().optional() };
  const stdioEntry = z.object({
    ...shared,
    ...stdioFields,
    args: z.array(z.union([z.string(), z.number()], "must be text").transform(String), "must be a list").optional(),
    env: scalars.optional(),
    ...commonFields,
  });
  const httpEntry = z.object({
    ...shared,
    ...httpFields,
    headers: scalars.optional(),
    oauth: z.object(oauthFields).optional(),
    ...commonFields,
  });

  /** Our name for each field, by any client's name in lower case and without separators. */
  const fieldNames = new Map([
    ...Object.keys({ ...stdioEntry.shape, ...httpEntry.shape }).map((name) => [name.toLowerCase(), name] as const),
    ["serverurl", "url"],
    ["httpurl", "url"],
    ["excludetools", "disabledTools"],
  ]);
  return { stdioEntry, httpEntry, fieldNames };
}

/** Reads the servers of a `.mcp.json` as the various clients write them. Each entry stands or falls alone. */
export function readEntries(file: JsonObject, path: string): ProjectEntry[] {
  const wrapper =
    Object.keys(file).find((key) => /^mcp[_-]?servers$/i.test(key)) ?? ("servers" in file ? "servers" : undefined);
  const servers = wrapper ? file[wrapper] : file;
  if (!isObject(servers)) throw new XalError(`${path}: ${wrapper} must be an object of servers by name.`, 422);
  // Texts beside the servers are notes, such as "$schema" and "//".
  const entries = Object.entries(servers).filter(([name, entry]) => isObject(entry) || !/^[$_/#]/.test(name));
  if (entries.length > MAX_ENTRIES) throw new XalError(`${path} can hold at most ${MAX_ENTRIES} servers.`, 422);

  const forms = createForms();
  const taken = new Set(entries.map(([name]) => name));
  return entries.map(([originalName, entry]) => ({
    name: SERVER_NAME.test(originalName) ? originalName : claimName(originalName, taken),
    originalName,
    ...(isObject(entry) ? readEntry(entry, forms) : { refusal: "it must be an object with a command or a url" }),
  }));
}

function claimName(original: string, taken: Set<string>): string {
  const words = original
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9_]+/g) ?? ["server"];
  const base = words
    .join("-")
    .replace(/^(?![a-z])/, "mcp-")
    .slice(0, MAX_DERIVED_NAME);
  let name = base;
  for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
  taken.add(name);
  return name;
}

function readEntry(
  written: JsonObject,
  { stdioEntry, httpEntry, fieldNames }: ReturnType<typeof createForms>,
): { definition: Definition; unusedFields: string[] } | { refusal: string } {
  const entry = Object.fromEntries(
    Object.entries(written)
      .filter(([, value]) => value !== null)
      .map(([key, value]) => [fieldNames.get(key.toLowerCase().replace(/[_-]/g, "")) ?? key, value]),
  );
  const stated = entry.type ?? entry.transport;
  if (stated === undefined && "command" in entry === "url" in entry) {
    return { refusal: "url" in entry ? "it has both a command and a url, and no type" : "it has no command or url" };
  }
  const type = String(stated ?? ("url" in entry ? "http" : "stdio")).trim();
  const isStdio = /^(stdio|local)$/i.test(type);
  if (!isStdio && !/^(sse|remote|(streamable[-_]?)?http)$/i.test(type)) {
    return { refusal: `type ${JSON.stringify(stated)} is not supported; use stdio, http or sse` };
  }

  const schema = isStdio ? stdioEntry : httpEntry;
  const parsed = schema.safeParse(entry);
  if (!parsed.success) {
    return { refusal: parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; ") };
  }
  const { type: _type, transport: _transport, disabled, ...fields } = parsed.data;
  if (disabled) fields.enabled = false;
  const definition = mapTexts(
    "command" in fields ? { transport: "stdio", ...fields } : { transport: "http", ...fields },
    (text) =>
      text.replace(/\$\{(workspaceFolder|CLAUDE_PROJECT_DIR)\}/g, () => ROOT_REFERENCE).replaceAll("${env:", "${"),
  );
  if (JSON.stringify(definition).includes("${input:")) {
    return { refusal: "it uses ${input:…}, which only an editor can fill in; use a variable, as in ${NAME}" };
  }
  if (definition.transport === "stdio") definition.cwd = fromRoot(definition.cwd);
  return { definition, unusedFields: Object.keys(entry).filter((field) => !Object.hasOwn(schema.shape, field)) };
}

/** A variable at the start of a directory is taken to hold an absolute path, unless its default is relative. */
function fromRoot(cwd = "."): string {
  if (isAbsolute(cwd) || /^\$\{\w+(\}|:-\/)/.test(cwd)) return cwd;
  return cwd === "." ? ROOT_REFERENCE : `${ROOT_REFERENCE}/${cwd.replace(/^\.\//, "")}`;
}
