import { basename } from "node:path";
import type { Warning } from "../../../lib/protocol/events";

/** Puts the warning's file in front, in place of its bare name if the text starts with that. */
export function describeWarning({ path, text }: Warning): string {
  if (!path || text.startsWith(path)) return text;
  const name = basename(path);
  return text.startsWith(`${name} `) ? path + text.slice(name.length) : `${path}: ${text}`;
}
