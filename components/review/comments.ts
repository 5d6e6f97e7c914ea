import { keysUnder, store, useStored } from "@/components/data/storage";

const prefixOf = (sessionId: string): string => `xal.comment.${sessionId}.`;

interface UnsentComments {
  /** By heading: the path, the line's number and the quoted line. */
  unsent: Map<string, string>;
  /** A blank text discards the comment. */
  keep(heading: string, text: string): void;
}

/** The line comments that have not joined a message, in one file or in all. The browser keeps them like a draft. */
export function useUnsentComments(sessionId: string, path = ""): UnsentComments {
  const prefix = prefixOf(sessionId);
  const stored = useStored(prefix + path);
  return {
    unsent: new Map(Array.from(stored, ([key, text]) => [key.slice(prefix.length), text])),
    keep: (heading, text) => store(prefix + heading, text.trim() && text),
  };
}

export function commentText(heading: string, text: string): string {
  return `${heading}\n${text.trim()}`;
}

export function forgetComments(sessionId: string): void {
  for (const key of keysUnder(prefixOf(sessionId))) store(key, "");
}
