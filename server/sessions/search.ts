import type { Queries } from "./database";
import { excerptOf } from "./excerpt";
import { IS_LISTED, LISTED_COLUMNS, type ListedRow } from "./rows";
import { inStretches } from "./stretches";

export const MAX_HITS = 50;
const MAX_WORDS = 16;
/** The trigram index cannot look up anything shorter. */
const INDEXED_LENGTH = 3;
/** Each look-up in the index has a cost of its own, which shorter stretches would only repeat. */
const EVENTS_PER_STRETCH = { least: 1000, most: 20_000 };
const MAX_RIVALS = 200;

/** A session, and the id of its event that matched, unless only its title did. */
type Hit = { id: string; updatedAt: number; event?: number };

/** A later hit takes the place of an earlier one in the same session. */
const newestOf = (hits: Hit[]): Hit[] =>
  [...new Map(hits.map((hit) => [hit.id, hit])).values()].sort((a, b) => b.updatedAt - a.updatedAt).slice(0, MAX_HITS);

export const wordsOf = (query: string): string[] =>
  query.replaceAll("\0", " ").split(/\s+/).filter(Boolean).slice(0, MAX_WORDS);

/** A GLOB pattern for the word in any letter case. SQLite's LIKE and lower() know only the Latin letters. */
function patternOf(word: string): string {
  const classes = [...word].map((character) => {
    const forms = new Set(
      [character, character.toLowerCase(), character.toUpperCase()].filter((form) => [...form].length === 1),
    );
    return forms.size > 1 || "*?[".includes(character) ? `[${[...forms].join("")}]` : character;
  });
  return `*${classes.join("")}*`;
}

const holdsAll = (column: string, words: string[]): string => words.map(() => `and ${column} glob ?`).join(" ");

/** Each session's newest matching message among the events with ids from `from` to `to`. */
function messageFinder(sql: Queries, words: string[]): (from: number, to: number) => Hit[] {
  const short = words.filter((word) => [...word].length < INDEXED_LENGTH);
  const phrases = words.flatMap((word) => (short.includes(word) ? [] : `"${word.replaceAll('"', '""')}"`)).join(" ");
  // The index heeds bounds only if they are integers, and JavaScript's numbers arrive as reals.
  const inRange = "between cast(@from as integer) and cast(@to as integer)";
  const ids = phrases ? `in (select rowid from event_search(@phrases) where rowid ${inRange})` : inRange;
  const query = `select id, updated_at as updatedAt, event from (
      select session_id, max(id) as event from events not indexed
      where id ${ids} and on_branch ${holdsAll("search_text", short)} group by session_id
    ) cross join sessions on id = session_id where ${IS_LISTED}`;
  return (from, to) => sql.rows<Hit>(query, short.map(patternOf), { phrases, from, to });
}

/** The id of the earliest event that could still change the result, or 0 if that is not cheap to tell. */
function earliestThatMatters(sql: Queries, newest: Hit[]): number {
  if (newest.length < MAX_HITS) return 0;
  const settled = JSON.stringify(newest.flatMap(({ id, event }) => (event ? id : [])));
  const rivals = sql.rows<{ first: number | null }>(
    `select (select id from events where session_id = sessions.id order by seq limit 1) as first from sessions
    where ${IS_LISTED} and updated_at >= ? and id not in (select value from json_each(?)) limit ${MAX_RIVALS}`,
    ...[newest.at(-1)?.updatedAt, settled],
  );
  return rivals.length === MAX_RIVALS ? 0 : Math.min(...rivals.map(({ first }) => first ?? Infinity));
}

/** The newest sessions whose title or one of whose messages holds every word, anywhere in it and in any letter case. */
export async function searchMessages(sql: Queries, query: string) {
  const words = wordsOf(query);
  if (words.length === 0) return [];
  let hits = sql.rows<Hit>(
    `select id, updated_at as updatedAt from sessions where ${IS_LISTED} ${holdsAll("title", words)}
    order by updated_at desc limit ${MAX_HITS}`,
    words.map(patternOf),
  );

  // From the newest event back, so that a common word is done with after a few of them.
  const find = messageFinder(sql, words);
  const last = sql.value<number>("select max(id) from events") ?? 0;
  let earliest = 0;
  function searchStretch({ after, before }: { after: number; before: number }): "stop" | undefined {
    const from = last - before + 2;
    const settled = new Set(hits.flatMap(({ id, event }) => (event ? id : [])));
    const fresh = find(from, last - after).filter(({ id }) => !settled.has(id));
    hits = newestOf([...hits, ...fresh]);
    if (fresh.length > 0) earliest = earliestThatMatters(sql, hits);
    return from <= earliest ? "stop" : undefined;
  }
  await inStretches(last, searchStretch, EVENTS_PER_STRETCH);

  return hits.flatMap(({ id, event = 0 }) => {
    const row = sql.row<ListedRow>(`select ${LISTED_COLUMNS} from sessions where id = ? and ${IS_LISTED}`, id);
    if (!row) return [];
    const {
      seq = 0,
      type = "",
      text = row.title,
    } = sql.row<{ seq: number; type: string; text: string }>(
      "select seq, type, search_text as text from events where id = ?",
      event,
    ) ?? {};
    return { row, seq, excerpt: excerptOf(text, words, { markdown: type === "assistant_message" }) };
  });
}
