import { useEffect, useMemo } from "react";
import { useCommands, useLibrary } from "@/components/library/queries";
import type { CommandInfo } from "@/lib/protocol/workspace";
import { createMatcher } from "./matching";
import { fileReference, type Trigger } from "./trigger";
import { useFileSearch } from "./use-file-search";

export interface Suggestion {
  name: string;
  /** What replaces the word at the caret. */
  insert: string;
  description?: string;
  argumentHint?: string;
  origin?: string;
}

interface Suggestions {
  items: Suggestion[];
  /** What the items were found for. */
  query: string;
  /** A better list is on its way. */
  loading: boolean;
  note?: string;
}

const MOST_USED = ["new", "resume", "model"];
const ORIGIN_ORDER: CommandInfo["origin"][] = ["built-in", "plugin", "project", "user"];
/** `$5` and `$HOME` are rarely the start of a skill, and Enter after them should send. */
const PRICE_OR_VARIABLE = /^(?:\d.*|[A-Z_][A-Z\d_]+)$/;

export function useSuggestions(workspaceId: string, trigger: Trigger | undefined): Suggestions {
  const { kind, query = "" } = trigger ?? {};
  const { data: commands, mutate: reloadCommands, isValidating: commandsLoading } = useCommands(workspaceId);
  const { data: skills, mutate: reloadSkills, isValidating: skillsLoading } = useLibrary(workspaceId, "skills");
  const files = useFileSearch(workspaceId, kind === "file" ? query : undefined);

  useEffect(() => {
    if (kind === "command") void reloadCommands();
    if (kind === "skill") void reloadSkills();
  }, [kind, reloadCommands, reloadSkills]);

  const matchCommands = useMemo(() => {
    const rank = ({ name, origin }: CommandInfo) =>
      MOST_USED.includes(name) ? MOST_USED.indexOf(name) : MOST_USED.length + ORIGIN_ORDER.indexOf(origin);
    const sorted = (commands ?? []).toSorted((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1));
    return createMatcher(sorted.map((command) => ({ ...command, insert: `/${command.name}` })));
  }, [commands]);
  const matchSkills = useMemo(
    () =>
      createMatcher(
        (skills?.entries ?? []).map(({ name, description, origin }) => ({
          name,
          description,
          origin,
          insert: `$${name}`,
        })),
      ),
    [skills],
  );

  switch (kind) {
    case undefined:
      return { items: [], query, loading: false };
    case "command": {
      const items = matchCommands(query);
      return { items, query, loading: commandsLoading && items[0]?.name !== query };
    }
    case "skill": {
      const found = matchSkills(query);
      const items = PRICE_OR_VARIABLE.test(query) ? found.filter(({ name }) => name.startsWith(query)) : found;
      const none = query === "" && skills?.entries.length === 0;
      const note = none ? "No skills yet. A skill is a folder with a SKILL.md, in .agents/skills." : undefined;
      return { items, query, loading: skillsLoading && items.length === 0, note };
    }
    case "file":
      return {
        items: files.paths.map((path) => ({ name: path, insert: fileReference(path) })),
        query: files.query,
        loading: files.loading,
        note: describeSearch(files),
      };
  }
}

function describeSearch({ paths, partial, loading, error }: ReturnType<typeof useFileSearch>): string | undefined {
  if (error) return error;
  if (partial) return "This workspace has too many files to search them all.";
  if (paths.length === 0) return loading ? "Searching…" : "No file matches.";
}
