import { rgPath } from "@vscode/ripgrep";
import type { FileMatches } from "../../../lib/protocol/library";
import type { Children, Launch } from "../../workspace/types";
import { createPathSearch } from "./path-search";

/** About 400,000 paths of a usual length. */
const MAX_LISTING_BYTES = 24_000_000;
const LIST_FILES = ["--files", "--null", "--hidden", "--no-config", "--no-require-git", "--glob=!.git"];

export interface FileIndex {
  /** Answers from the latest listing, and waits only for the first. */
  search(query: string): Promise<FileMatches>;
  /** Lists the files again. True if they differ from an earlier listing. */
  refresh(): Promise<boolean>;
  close(): void;
}

export function createFileIndex(children: Children, { cwd, env }: Launch): FileIndex {
  const closed = new AbortController();
  let current: { files: Set<string>; search(query: string): string[]; partial: boolean } | undefined;
  let listing: Promise<boolean> | undefined;

  async function list(): Promise<boolean> {
    // Listing again happens while the user types, and leaves the other cores to the browser.
    const args = current ? [...LIST_FILES, "--threads=1"] : LIST_FILES;
    const options = { command: rgPath, args, cwd, env, signal: closed.signal, maxBytes: MAX_LISTING_BYTES };
    const { stdout, truncated } = await children.run(options);
    const files = stdout.toString().split("\0").slice(0, -1);
    const known = current?.files;
    if (known?.size === files.length && files.every((file) => known.has(file))) return false;
    current = { files: new Set(files), search: createPathSearch(files), partial: truncated };
    return known !== undefined;
  }

  function refresh(): Promise<boolean> {
    listing ??= list().finally(() => {
      listing = undefined;
    });
    return listing;
  }

  return {
    refresh,
    async search(query) {
      if (!current) await refresh();
      return { paths: current?.search(query) ?? [], partial: current?.partial ?? false };
    },
    close: () => closed.abort(),
  };
}
