import { and, asc, eq, gte, type SQL, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/better-sqlite3";
import type { EventFilter, EventOf, InFlight, SessionEvent, StoredEvent } from "../../lib/protocol/events";
import type { QueuedMessage } from "../../lib/protocol/session";
import { textOf } from "../../lib/reply";
import type { Db } from "./database";
import { logStatements } from "./log-statements";
import { events, queued } from "./schema";

const PAGE_EVENTS = 200;
const PAGE_BYTES = 1_000_000;

export type Streamed = Pick<InFlight, "text" | "reasoning">;
export type SessionLog = ReturnType<ReturnType<typeof createLogs>>;

type Row = { seq: number; at: number; data: string };

const parse = ({ seq, at, data }: Row): StoredEvent => Object.assign(JSON.parse(data), { seq, at });

function searchTextOf(event: SessionEvent): string | null {
  if (event.type === "user_message") return event.text;
  return (event.type === "assistant_message" && textOf(event.parts)) || null;
}

/** Opens the log of one session. A log keeps its head in memory, so a session has one at a time. */
export function createLogs(client: Db) {
  const db = drizzle(client);
  const statements = logStatements(db);

  return (sessionId: string) => {
    const from = (seq: number) => and(eq(events.sessionId, sessionId), gte(events.seq, seq));
    const findHead = (): number => statements.tip().get({ sessionId })?.seq ?? 0;
    let last = statements.newest().get({ sessionId })?.seq ?? 0;
    let head = last && findHead();

    /** The events from `seq` back to where its branch leaves the current one, or the last `limit` of them. */
    const leadingTo = (seq: number, limit = -1): SQL => sql`${events.id} in (
      with recursive chain(id, parent) as (
        select id, parent from events where session_id = ${sessionId} and seq = ${seq} and not on_branch
        union all
        select e.id, e.parent from chain join events e on e.session_id = ${sessionId} and e.seq = chain.parent
        where not e.on_branch limit ${limit}
      ) select id from chain)`;

    return {
      head: (): number => head,

      /** Commits all of `work` or none of it. */
      atomically<Result>(work: () => Result): Result {
        const before = { last, head };
        try {
          return db.transaction(work);
        } catch (error) {
          ({ last, head } = before);
          throw error;
        }
      },

      append(event: SessionEvent, at = Date.now()): StoredEvent {
        const seq = last + 1;
        statements.insert().run({
          sessionId,
          seq,
          parent: head,
          type: event.type,
          at,
          clientId: event.type === "user_message" ? event.clientId : null,
          searchText: searchTextOf(event),
          data: JSON.stringify(event),
        });
        head = last = seq;
        return { ...event, seq, at };
      },

      read<Type extends SessionEvent["type"]>(filter: EventFilter<Type> = {}): EventOf<Type>[] {
        if (head === 0) return [];
        const { types, after = 0, before = head + 1, last: limit = -1 } = filter;
        const statement = types ? statements.readTypes() : statements.readAll();
        const rows = statement.all({ sessionId, after, before, limit, types: JSON.stringify(types) });
        return rows.reverse().map(parse) as EventOf<Type>[];
      },

      /** What a client is sent of the branch before `before`, newest last. */
      page(before = head + 1): { events: StoredEvent[]; hasEarlier: boolean } {
        if (head === 0) return { events: [], hasEarlier: false };
        const sizes = statements.visibleSizes().all({ sessionId, before, limit: PAGE_EVENTS + 1 });
        let total = 0;
        const { length: limit } = sizes.slice(0, PAGE_EVENTS).filter(({ bytes }) => {
          const fits = total < PAGE_BYTES;
          total += bytes;
          return fits;
        });
        const rows = statements.readVisible().all({ sessionId, after: 0, before, limit });
        return { events: rows.reverse().map(parse), hasEarlier: limit < sizes.length };
      },

      bytesIn: (range: { after: number; before: number }) => statements.bytes().get({ sessionId, ...range }),

      /** The `seq` of the branch's newest event of a type; 0 if there is none. */
      newestOf: (type: SessionEvent["type"]): number =>
        head && (statements.newestOfType().get({ sessionId, type })?.seq ?? 0),

      isOnBranch: (seq: number): boolean => seq === 0 || seq === head || !!statements.withSeq().get({ sessionId, seq }),

      hasMessage: (clientId: string): boolean => last > 0 && !!statements.withClientId().get({ sessionId, clientId }),

      cutAt(seq: number): void {
        db.update(events)
          .set({ onBranch: false })
          .where(and(from(seq), eq(events.onBranch, true)))
          .run();
        head = findHead();
      },

      /** Unlike a cut, it leaves nothing to redo or to read. */
      eraseFrom(seq: number): void {
        db.delete(events).where(from(seq)).run();
        head = findHead();
      },

      readUpTo: (seq: number, limit?: number): StoredEvent[] =>
        db
          .select({ seq: events.seq, at: events.at, data: events.data })
          .from(events)
          .where(leadingTo(seq, limit))
          .orderBy(asc(events.seq))
          .all()
          .map(parse),

      extendTo(seq: number): void {
        db.update(events).set({ onBranch: true }).where(leadingTo(seq)).run();
        head = seq;
      },

      queue: (): QueuedMessage[] => statements.queue().get({ sessionId })?.messages ?? [],

      saveQueue(messages: QueuedMessage[]): void {
        db.insert(queued)
          .values({ sessionId, messages })
          .onConflictDoUpdate({ target: queued.sessionId, set: { messages } })
          .run();
      },

      saveOpenTurn({ text, reasoning }: Streamed): void {
        statements.saveOpenTurn().run({ sessionId, text, reasoning });
      },

      /** What the turn that has not closed, if there is one, had streamed. */
      openTurn: (): Streamed | undefined => statements.openTurn().get({ sessionId }),

      closeTurn(): void {
        statements.closeTurn().run({ sessionId });
      },
    };
  };
}
