import { XalError } from "../../lib/errors";

interface MarkdownDocument<Key extends string> {
  /** Missing without frontmatter. Each value is one line with single spaces; an empty value is left out. */
  fields?: Partial<Record<Key, string>>;
  body: string;
}

const OPENING = /^\s*---+[^\S\n]*\n/;
const CLOSING = /^(?:---+|\.\.\.)[^\S\n]*$/m;
const KEY = /^(\s*)["']?([\w.-]+)["']?\s*:(?!\/\/)(.*)$/s;
const BLOCK_HEADER = /^[|>][+\-\d]{0,2}(?:\s+#.*)?$/;
const CLOSERS: Record<string, string> = { '"': '"', "'": "'", "[": "]", "{": "}" };

/**
 * Reads the named fields of a Markdown file's frontmatter. Published commands and skills are often not valid YAML
 * (`description: Ship it: now`, `argument-hint: [a] [b]`), so each field is read by itself, as the text that its author
 * meant, and a mistake in a field that Xal does not use costs nothing.
 */
export async function parseMarkdown<Key extends string>(
  text: string,
  keys: readonly Key[],
): Promise<MarkdownDocument<Key>> {
  const start = text.trimStart();
  const opening = OPENING.exec(start);
  if (!opening) return { body: text.trim() };
  const rest = start.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new XalError("its frontmatter is never closed; end it with a line of ---");

  const entries = splitEntries(rest.slice(0, closing.index));
  const fields: Partial<Record<Key, string>> = {};
  for (const key of keys) {
    const lines = entries.get(key);
    if (!lines) continue;
    const read = readValue(key, lines);
    const value = (typeof read === "string" ? read : await read).replace(/\s{2,}|[^\S ]/g, " ").trim();
    if (value) fields[key] = value;
  }
  return { fields, body: rest.slice(closing.index + closing[0].length).trim() };
}

/** The lines of each top-level key's value. */
function splitEntries(source: string): Map<string, string[]> {
  const entries = new Map<string, string[]>();
  let topIndent: number | undefined;
  let current: string[] | undefined;
  for (const line of source.split("\n")) {
    if (line.startsWith("#")) continue;
    const [, indent = "", key, value = ""] = KEY.exec(line) ?? [];
    if (key && indent.length <= (topIndent ?? indent.length)) {
      topIndent = indent.length;
      current = [value.trimStart()];
      entries.set(key.toLowerCase().replaceAll("_", "-"), current);
    } else if (current) {
      current.push(line.trimStart());
    } else if (/^\s*[^#\s]/.test(line)) {
      throw new XalError(`its frontmatter must hold "key: value" lines, but starts with "${line.trim().slice(0, 40)}"`);
    }
  }
  return entries;
}

function readValue(key: string, [first = "", ...more]: string[]): string | Promise<string> {
  if (BLOCK_HEADER.test(first.trim())) return more.join(" ");
  if (first === "" && more[0]?.startsWith("- ")) return more.map((line) => line.replace(/^- /, "")).join(" ");
  const raw = [first, ...more].join("\n").trim();
  const closer = CLOSERS[raw.charAt(0)];
  if (closer && !raw.includes(closer, 1)) throw new XalError(`the ${raw[0]} that opens its ${key} is never closed`);
  if (/^(?:"[^"\\]*"|'[^']*')$/.test(raw)) return raw.slice(1, -1);
  if (/^["']/.test(raw)) return unquote(raw);
  // YAML would also drop "#12" from "Fix bug #12", which no author means as a comment.
  const plain = raw.replace(/(?:^|\s)#(?:[^\S\n].*)?$/gm, "");
  return /^(?:~|null)$/i.test(plain.trim()) ? "" : plain;
}

async function unquote(raw: string): Promise<string> {
  const { parseDocument } = await import("yaml");
  const document = parseDocument(raw, { schema: "failsafe" });
  const value: unknown = document.errors.length === 0 ? document.toJS() : undefined;
  if (typeof value === "string") return value;
  // Quotes inside quotes, as in 'The user's files', or prose that merely starts with a quotation.
  return raw.endsWith(raw.charAt(0)) ? raw.slice(1, -1) : raw;
}
