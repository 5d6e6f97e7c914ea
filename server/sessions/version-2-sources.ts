import type { Queries } from "./database";
import type { version2Files } from "./schema";

export type Source = typeof version2Files.$inferSelect;

/** Which file each copied session came from, and how far the copy got. */
export function createSources(sql: Queries) {
  return {
    get: (id: string) =>
      sql.row<Source>(
        "select session_id as sessionId, path, stamp, head, title from version_2_files where session_id = ?",
        id,
      ),

    save: (source: Source): void =>
      sql.run(
        `replace into version_2_files (session_id, path, stamp, head, title)
        values (@sessionId, @path, @stamp, @head, @title)`,
        source,
      ),

    stampsByPath: (): Map<string, string> =>
      new Map(sql.rows<Source>("select path, stamp from version_2_files").map(({ path, stamp }) => [path, stamp])),
  };
}
