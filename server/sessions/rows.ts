import type { SessionRow } from "./schema";

/** What lists show of a session. */
export type ListedRow = Omit<SessionRow, "mode" | "previousMode" | "model" | "thinking" | "redo" | "failed"> & {
  failed: boolean | number;
};
export type StoredRow = Omit<SessionRow, "model" | "redo" | "failed"> & {
  model: string | null;
  redo: string;
  failed: number;
};

export const LISTED_BY_DEFAULT = 200;
/** Task agents, and sessions without a message, are in no list. */
export const IS_LISTED = "kind = 'primary' and title != ''";
export const LISTED_COLUMNS = `id, workspace_id as workspaceId, cwd, title, kind, parent_id as parentId, failed,
  created_at as createdAt, updated_at as updatedAt`;
export const ALL_COLUMNS = `${LISTED_COLUMNS}, mode, previous_mode as previousMode, model, thinking, redo`;

export const decodeRow = (row: StoredRow): SessionRow => ({
  ...row,
  model: JSON.parse(row.model ?? "null"),
  redo: JSON.parse(row.redo),
  failed: row.failed === 1,
});

/** The columns that `fields` sets, and their values as stored. */
export function encodeFields(fields: Partial<SessionRow>): { columns: string[]; values: unknown[] } {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return {
    columns: entries.map(([field]) => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)),
    values: entries.map(([, value]) => {
      if (typeof value === "boolean") return Number(value);
      return typeof value === "object" && value !== null ? JSON.stringify(value) : value;
    }),
  };
}
