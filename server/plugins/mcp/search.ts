import { asText, isObject } from "../../../lib/json";
import type { RemoteTool, ToolIndex } from "./types";

const K1 = 1.2;
const B = 0.6;
const TYPICAL_WORDS = { name: 3, description: 25, parameters: 30 };
/** A tool that scores below this share of the best is no match. */
const CUTOFF = 0.62;
const MAX_FIELD_CHARACTERS = 4000;
const MAX_QUERY_TERMS = 32;

const STOP_WORDS = new Set(
  "a an and any are as at be by can for from i in is it its mcp me my of on or that the this to tool tools with".split(
    " ",
  ),
);
const SYNONYMS = [
  "add create make new",
  "delete remove erase",
  "edit update change modify",
  "fetch get read retrieve show",
  "find search query lookup",
  "directory folder dir",
  "repository repo",
].map((group) => group.split(" ").map(stem));

function stem(word: string): string {
  if (word.length < 4) return word;
  const singular = word.replace(/ies$/, "y").replace(/([^su])s$/, "$1");
  return singular.replace(/(?<=.{3})(ing|ed|e)$/, "");
}

function termsOf(text: string): string[] {
  const words = text
    .slice(0, MAX_FIELD_CHARACTERS)
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(
      /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+/gu,
    );
  return (words ?? []).filter((word) => !STOP_WORDS.has(word)).map(stem);
}

export function indexTools(tools: RemoteTool[]): ToolIndex {
  const postings: ToolIndex["postings"] = new Map();
  // Parameters repeat from tool to tool, and splitting them is most of the work.
  const known = new Map<string, string[]>();
  function termsOnce(text: string): string[] {
    const terms = known.get(text) ?? termsOf(text);
    known.set(text, terms);
    return terms;
  }

  for (const tool of tools) {
    const { server, remoteName, description, schema } = tool.definition;
    const parameters = Object.entries(isObject(schema.properties) ? schema.properties : {}).flatMap(([name, value]) =>
      termsOnce(`${name} ${isObject(value) ? asText(value.description) : ""}`),
    );
    const counts = new Map<string, number>();
    const count = (terms: string[], weight: number, typical: number) => {
      const each = weight / (1 - B + (B * terms.length) / typical);
      for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + each);
    };
    count(termsOf(remoteName), 3, TYPICAL_WORDS.name);
    count(termsOnce(server), 1, TYPICAL_WORDS.name);
    count(termsOf(`${tool.title} ${description}`), 1, TYPICAL_WORDS.description);
    count(parameters, 0.3, TYPICAL_WORDS.parameters);
    for (const [term, frequency] of counts) {
      if (!postings.has(term)) postings.set(term, new Map());
      postings.get(term)?.set(tool, frequency / (frequency + K1));
    }
  }
  return { tools, postings };
}

/** A query that lists tools by name asks for just those. A lone plain word, such as "search", is still a keyword. */
function namedTools(query: string, tools: RemoteTool[]): RemoteTool[] {
  const words = new Set(query.match(/[\w./-]+/g));
  const named = tools.filter(
    ({ definition: { name, remoteName } }) => words.has(name) || (words.has(remoteName) && /[^a-z]/.test(remoteName)),
  );
  const names = new Set(named.flatMap(({ definition }) => [definition.name, definition.remoteName, definition.server]));
  if (![...words].every((word) => names.has(word))) return [];
  const ofNamedServers = named.filter(({ definition }) => words.has(definition.server) || words.has(definition.name));
  return named.some(({ definition }) => words.has(definition.server)) ? ofNamedServers : named;
}

/** The terms that count for `term`, and how much: itself, its synonyms and, failing itself, words that it begins. */
function variantsOf(term: string, indexes: ToolIndex[]): [string, number][] {
  const synonyms = SYNONYMS.find((group) => group.includes(term)) ?? [];
  const isKnown = term.length < 3 || indexes.some(({ postings }) => postings.has(term));
  const longer = isKnown
    ? []
    : indexes.flatMap(({ postings }) => [...postings.keys()].filter((key) => key.startsWith(term)));
  return [...new Set([term, ...synonyms, ...longer])].map((variant) => [variant, variant === term ? 1 : 0.6]);
}

/** The matches, best first. */
export function searchTools(query: string, indexes: ToolIndex[]): RemoteTool[] {
  const tools = indexes.flatMap((index) => index.tools);
  const named = namedTools(query, tools);
  if (named.length > 0) return named;

  const scores = new Map<RemoteTool, number>();
  for (const term of [...new Set(termsOf(query))].slice(0, MAX_QUERY_TERMS)) {
    const weights = new Map<RemoteTool, number>();
    for (const [variant, share] of variantsOf(term, indexes)) {
      for (const { postings } of indexes) {
        for (const [tool, weight] of postings.get(variant) ?? []) {
          weights.set(tool, Math.max(weights.get(tool) ?? 0, share * weight));
        }
      }
    }
    // Summed weights stand in for a count of tools, so that a word that is in many parameters but few names stays rare.
    let frequency = 0;
    for (const weight of weights.values()) frequency += weight;
    const rarity = Math.log(1 + tools.length / (frequency + 0.5));
    for (const [tool, weight] of weights) scores.set(tool, (scores.get(tool) ?? 0) + rarity * weight);
  }
  let best = 0;
  for (const score of scores.values()) best = Math.max(best, score);
  return [...scores]
    .filter(([, score]) => score >= best * CUTOFF)
    .sort((a, b) => b[1] - a[1])
    .map(([tool]) => tool);
}
