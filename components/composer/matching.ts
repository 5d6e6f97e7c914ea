import fuzzysort from "fuzzysort";

const MAX_MATCHES = 50;
const MIN_DESCRIPTION_QUERY = 3;

interface Named {
  name: string;
  description: string;
}

/** Returns a search that is fuzzy on names, and after those finds words in descriptions. */
export function createMatcher<Item extends Named>(items: readonly Item[]): (query: string) => Item[] {
  const names = fuzzysort.snapshot(items, { key: "name" });
  const descriptions = items.map(({ description }) => ` ${description.toLowerCase()}`);
  let last: { query: string; found: Item[] } | undefined;

  function search(query: string): Item[] {
    if (query === "") return [...items];
    const byName = fuzzysort.go(query, names, { limit: MAX_MATCHES, threshold: 0 }).map(({ obj }) => obj);
    if (byName.length === MAX_MATCHES) return byName;
    const word = ` ${query.toLowerCase()}`;
    const byDescription =
      query.length < MIN_DESCRIPTION_QUERY ? [] : items.filter((_, index) => descriptions[index]?.includes(word));
    return [...new Set([...byName, ...byDescription])].slice(0, MAX_MATCHES);
  }

  return (query) => {
    if (last?.query !== query) last = { query, found: search(query) };
    return last.found;
  };
}

/** Where the query's letters are in a name. */
export function matchedIndexes(query: string, name: string): readonly number[] {
  return (query && fuzzysort.single(query, fuzzysort.prepare(name))?.indexes) || [];
}
