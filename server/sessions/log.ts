import type { EventFilter, EventOf, InFlight, SessionEvent, StoredEvent } from "../../lib/protocol/events";
import type { QueuedMessage } from "../../lib/protocol/session";
import { textOf } from "../../lib/reply";
import { type Db, queriesOf } from "./database";

const PAGE_EVENTS = 200;
const PAGE_BYTES = 1_000_000;

export type Streamed = Pick<InFlight, "text" | "reasoning">;
export type SessionLog = ReturnType<ReturnType<typeof createLogs>>;

type Row = { seq: number; at: number; data: string };

// Left to itself, SQLite walks every event of a long session to find the few of one type.
const reading = (index: string, condition: string): string => `select seq, at, data from events indexed by ${index}
  where session_id = @sessionId and on_branch and seq > @after and seq < @before and ${condition}
  order by seq desc limit @limit`;
const READ_ALL = reading("events_by_seq", "true");
const READ_VISIBLE = reading("events_by_seq", "type != 'state_changed'");
const READ_TYPES = reading("events_by_type", "type in (select value from json_each(@types))");

/** The events from `@seq` back to where its branch leaves the current one. */
const LEADING_TO_SEQ = `id in (
  with recursive chain(id, parent) as (
    select id, parent from events where session_id = @sessionId and seq = @seq and not on_branch
    union all
    select e.id, e.parent from chain join events e on e.session_id = @sessionId and e.seq = chain.parent
    where not e.on_branch
  ) select id from chain)`;

const parse = ({ seq, at, data }: Row): StoredEvent => Object.assign(JSON.parse(data), { seq, at });

function searchTextOf(event: SessionEvent): string | null {
  if (event.type === "user_message") return event.text;
  return (event.type === "assistant_message" && textOf(event.parts)) || null;
}

/** Opens the log of one session. A log keeps its head in memory, so a session has one at a time. */
export function createLogs(db: Db) {
  const sql = queriesOf(db);

  return (sessionId: string) => {
    const findHead = (): number =>
      sql.value<number>("select max(seq) from events where session_id = ? and on_branch", sessionId) ?? 0;
    let last = sql.value<number>("select max(seq) from events where session_id = ?", sessionId) ?? 0;
    let head = last && findHead();

    return {
      head: (): number => head,

      /** Commits all of `work` or none of it. */
      atomically<Result>(work: () => Result): Result {
        const before = { last, head };
        try {
          return sql.atomically(work);
        } catch (error) {
          ({ last, head } = before);
          throw error;
        }
      },

      append(event: SessionEvent, at = Date.now()): StoredEvent {
        const seq = last + 1;
        const clientId = event.type === "user_message" ? event.clientId : null;
        sql.run(
          `insert into events (session_id, seq, parent, on_branch, type, at, client_id, search_text, data)
          values (?, ?, ?, 1, ?, ?, ?, ?, ?)`,
          ...[sessionId, seq, head, event.type, at, clientId, searchTextOf(event), JSON.stringify(event)],
        );
        head = last = seq;
        return { ...event, seq, at };
      },

      read<Type extends SessionEvent["type"]>(filter: EventFilter<Type> = {}): EventOf<Type>[] {
        if (head === 0) return [];
        const { types, after = 0, before = head + 1, last: limit = -1 } = filter;
        const values = { sessionId, after, before, limit, types: JSON.stringify(types) };
        const rows = sql.rows<Row>(types ? READ_TYPES : READ_ALL, values);
        return rows.reverse().map(parse) as EventOf<Type>[];
      },

      /** What a client is sent of the branch before `before`, newest last. */
      page(before = head + 1): { events: StoredEvent[]; hasEarlier: boolean } {
        const events: StoredEvent[] = [];
        let bytes = 0;
        for (const row of head ? sql.eachRow<Row>(READ_VISIBLE, { sessionId, after: 0, before, limit: -1 }) : []) {
          if (events.length === PAGE_EVENTS || bytes >= PAGE_BYTES) return { events, hasEarlier: true };
          bytes += row.data.length;
          events.unshift(parse(row));
        }
        return { events, hasEarlier: false };
      },

      /** The `seq` of the branch's newest event of a type; 0 if there is none. */
      newestOf: (type: SessionEvent["type"]): number =>
        sql.value<number>(
          "select max(seq) from events indexed by events_by_type where session_id = ? and type = ? and on_branch",
          ...[sessionId, type],
        ) ?? 0,

      isOnBranch: (seq: number): boolean =>
        seq === 0 ||
        seq === head ||
        !!sql.value("select on_branch from events where session_id = ? and seq = ?", sessionId, seq),

      hasMessage: (clientId: string): boolean =>
        last > 0 && !!sql.value("select 1 from events where session_id = ? and client_id = ?", sessionId, clientId),

      cutAt(seq: number): void {
        sql.run("update events set on_branch = 0 where session_id = ? and on_branch and seq >= ?", sessionId, seq);
        head = findHead();
      },

      /** Unlike a cut, it leaves nothing to redo or to read. */
      eraseFrom(seq: number): void {
        sql.run("delete from events where session_id = ? and seq >= ?", sessionId, seq);
        head = findHead();
      },

      readUpTo: (seq: number): StoredEvent[] =>
        sql
          .rows<Row>(`select seq, at, data from events where ${LEADING_TO_SEQ} order by seq`, { sessionId, seq })
          .map(parse),

      extendTo(seq: number): void {
        sql.run(`update events set on_branch = 1 where ${LEADING_TO_SEQ}`, { sessionId, seq });
        head = seq;
      },

      queue: (): QueuedMessage[] =>
        JSON.parse(sql.value("select messages from queued where session_id = ?", sessionId) ?? "[]"),

      saveQueue: (messages: QueuedMessage[]): void =>
        sql.run("replace into queued (session_id, messages) values (?, ?)", sessionId, JSON.stringify(messages)),

      saveOpenTurn: ({ text, reasoning }: Streamed): void =>
        sql.run("replace into open_turns (session_id, text, reasoning) values (?, ?, ?)", sessionId, text, reasoning),

      /** What the turn that has not closed, if there is one, had streamed. */
      openTurn: () => sql.row<Streamed>("select text, reasoning from open_turns where session_id = ?", sessionId),

      closeTurn: (): void => sql.run("delete from open_turns where session_id = ?", sessionId),
    };
  };
}
