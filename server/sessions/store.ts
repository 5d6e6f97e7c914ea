import type { WorkspaceSummary } from "../../lib/protocol/workspace";
import { type Db, queriesOf } from "./database";
import { createLogs } from "./log";
import {
  ALL_COLUMNS,
  decodeRow,
  encodeFields,
  IS_LISTED,
  LISTED_COLUMNS,
  type ListedRow,
  type StoredRow,
} from "./rows";
import type { SessionRow } from "./schema";
import { inStretches } from "./stretches";

const UNUSED_SESSION_MS = 7 * 86_400_000;
const PROMPT_HISTORY = 200;

export type Store = ReturnType<typeof createStore>;

export function createStore(db: Db) {
  const sql = queriesOf(db);

  function insert(row: SessionRow): void {
    const { columns, values } = encodeFields(row);
    sql.run(`insert into sessions (${columns}) values (${columns.map(() => "?")})`, values);
  }

  function update(id: string, changes: Partial<SessionRow>): void {
    const { columns, values } = encodeFields(changes);
    sql.run(`update sessions set ${columns.map((column) => `${column} = ?`)} where id = ?`, values, id);
  }

  return {
    insert,
    update,
    logOf: createLogs(db),
    search: async (query: string) => (await import("./search")).searchMessages(sql, query),

    get(id: string): SessionRow | undefined {
      const row = sql.row<StoredRow>(`select ${ALL_COLUMNS} from sessions where id = ?`, id);
      return row && decodeRow(row);
    },

    /** Without a title it is in no list, and `removeUnused` finishes the job should a crash come first. */
    async remove(id: string): Promise<void> {
      update(id, { title: "" });
      const last = sql.value<number>("select max(seq) from events where session_id = ?", id) ?? 0;
      await inStretches(last, ({ before }) =>
        sql.run("delete from events where session_id = ? and seq < ?", id, before),
      );
      sql.run("delete from sessions where id = ?", id);
    },

    /** Newest first. `before` is the `updatedAt` that the previous page ended on, so a page never ends within a tie. */
    async list({ workspaceId, before = Infinity, limit }: { workspaceId?: string; before?: number; limit: number }) {
      const wanted = `from sessions where ${IS_LISTED} and updated_at < @before
        ${workspaceId ? "and workspace_id = @workspaceId" : ""}`;
      const ids = sql.column<number>(
        `select rowid ${wanted} and updated_at >=
          ifnull((select updated_at ${wanted} order by updated_at desc limit 1 offset @limit - 1), -9e18)
        order by updated_at desc`,
        { workspaceId, before, limit },
      );
      const rows: ListedRow[] = [];
      const byIds = `select ${LISTED_COLUMNS} from (select value from json_each(?))
        cross join sessions on sessions.rowid = value where ${IS_LISTED}`;
      await inStretches(ids.length, (range) =>
        rows.push(...sql.rows<ListedRow>(byIds, JSON.stringify(ids.slice(range.after, range.before - 1)))),
      );
      return rows;
    },

    childrenOf: (id: string): string[] => sql.column<string>("select id from sessions where parent_id = ?", id),

    /** Adds `row` with a copy of another session's branch. Events keep their numbers. */
    async fork(row: SessionRow, from: string, head: number): Promise<void> {
      insert({ ...row, title: "" });
      await inStretches(head, (range) =>
        sql.run(
          `insert into events (session_id, seq, parent, on_branch, type, at, client_id, search_text, data)
          select @id, seq, parent, 1, type, at, client_id, search_text, data from events
          where session_id = @from and on_branch and seq > @after and seq < @before order by seq`,
          { id: row.id, from, ...range },
        ),
      );
      update(row.id, { title: row.title });
    },

    /** What the user typed in a workspace, newest first and without repeats. */
    promptsOf(workspaceId: string): string[] {
      const texts = sql.column<string>(
        `select search_text from sessions join events on session_id = sessions.id and type = 'user_message'
        where ${IS_LISTED} and workspace_id = ? order by updated_at desc, seq desc limit ${PROMPT_HISTORY}`,
        workspaceId,
      );
      return [...new Set(texts.filter(Boolean))];
    },

    withOpenTurns: () => sql.column<string>("select session_id from open_turns"),

    /** The browser makes a session for every new chat, and many never get a message. */
    removeUnused: (): void =>
      sql.run("delete from sessions where title = '' and updated_at < ?", Date.now() - UNUSED_SESSION_MS),

    workspaces: () =>
      sql.rows<WorkspaceSummary>("select id, cwd, opened_at as openedAt from workspaces order by opened_at desc"),

    saveWorkspace: ({ id, cwd, openedAt }: WorkspaceSummary): void =>
      sql.run("replace into workspaces (id, cwd, opened_at) values (?, ?, ?)", id, cwd, openedAt),

    removeWorkspace: (id: string): void => sql.run("delete from workspaces where id = ?", id),

    /** A workspace that was taken off the list can still be reached through its sessions. */
    folderOf: (workspaceId: string): string | undefined =>
      sql.value("select cwd from workspaces where id = ?", workspaceId) ??
      sql.value("select cwd from sessions where kind = 'primary' and workspace_id = ?", workspaceId),
  };
}
