import { and, desc, eq, gte, inArray, max, notInArray, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Orm } from "./database";
import { excerptOf } from "./excerpt";
import { isListed } from "./listing";
import { events, sessions } from "./schema";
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

const holdsAll = (column: SQLWrapper, words: string[]): SQL | undefined =>
  and(...words.map((word) => sql`${column} glob ${patternOf(word)}`));

const withMessages = (hits: Hit[]): string[] => hits.flatMap(({ id, event }) => (event ? id : []));

/** Each session's newest matching message among the events with ids from `from` to `to`. */
function findMessages(db: Orm, words: string[], from: number, to: number): Hit[] {
  const short = words.filter((word) => [...word].length < INDEXED_LENGTH);
  const phrases = words.flatMap((word) => (short.includes(word) ? [] : `"${word.replaceAll('"', '""')}"`)).join(" ");
  // The index heeds bounds only if they are integers, and JavaScript's numbers arrive as reals.
  const inRange = sql`between cast(${from} as integer) and cast(${to} as integer)`;
  const ids = phrases ? sql`in (select rowid from event_search(${phrases}) where rowid ${inRange})` : inRange;
  const matching = and(sql`${events.id} ${ids}`, eq(events.onBranch, true), holdsAll(events.searchText, short));
  return db.all<Hit>(sql`
    select id, updated_at as updatedAt, event from (
      select session_id, max(id) as event from events not indexed where ${matching} group by session_id
    ) cross join sessions on id = session_id where ${isListed()}`);
}

/** The id of the earliest event that could still change the result, or 0 if that is not cheap to tell. */
function earliestThatMatters(db: Orm, hits: Hit[]): number {
  const oldest = hits[MAX_HITS - 1];
  if (!oldest) return 0;
  const rivals = db
    .select({ first: sql<number | null>`(select id from events where session_id = sessions.id order by seq limit 1)` })
    .from(sessions)
    .where(and(isListed(), gte(sessions.updatedAt, oldest.updatedAt), notInArray(sessions.id, withMessages(hits))))
    .limit(MAX_RIVALS)
    .all();
  return rivals.length === MAX_RIVALS ? 0 : Math.min(...rivals.map(({ first }) => first ?? Infinity));
}

/** A session that was deleted during the search is left out. */
function describe(db: Orm, hits: Hit[], words: string[]) {
  const rows = db
    .select()
    .from(sessions)
    .where(
      and(
        isListed(),
        inArray(
          sessions.id,
          hits.map(({ id }) => id),
        ),
      ),
    )
    .all();
  const messages = db
    .select({ sessionId: events.sessionId, seq: events.seq, type: events.type, text: events.searchText })
    .from(events)
    .where(
      inArray(
        events.id,
        hits.flatMap(({ event }) => event ?? []),
      ),
    )
    .all();
  return rows
    .sort((a, b) => b.updatedAt - a.updatedAt)
    .map((row) => {
      const message = messages.find(({ sessionId }) => sessionId === row.id);
      const markdown = message?.type === "assistant_message";
      return { row, seq: message?.seq ?? 0, excerpt: excerptOf(message?.text ?? row.title, words, { markdown }) };
    });
}

/** The newest sessions whose title or one of whose messages holds every word, anywhere in it and in any letter case. */
export async function searchMessages(db: Orm, query: string) {
  const words = wordsOf(query);
  if (words.length === 0) return [];
  let hits: Hit[] = db
    .select({ id: sessions.id, updatedAt: sessions.updatedAt })
    .from(sessions)
    .where(and(isListed(), holdsAll(sessions.title, words)))
    .orderBy(desc(sessions.updatedAt))
    .limit(MAX_HITS)
    .all();

  // From the newest event back, so that a common word is done with after a few of them.
  const last =
    db
      .select({ id: max(events.id) })
      .from(events)
      .get()?.id ?? 0;
  let earliest = 0;
  function searchStretch({ after, before }: { after: number; before: number }): "stop" | undefined {
    const from = last - before + 2;
    const settled = new Set(withMessages(hits));
    const fresh = findMessages(db, words, from, last - after).filter(({ id }) => !settled.has(id));
    hits = newestOf([...hits, ...fresh]);
    if (fresh.length > 0) earliest = earliestThatMatters(db, hits);
    return from <= earliest ? "stop" : undefined;
  }
  await inStretches(last, searchStretch, EVENTS_PER_STRETCH);
  return describe(db, hits, words);
}
