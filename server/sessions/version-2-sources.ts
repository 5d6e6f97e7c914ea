import { eq, sql } from "drizzle-orm";
import type { Orm } from "./database";
import { prepared } from "./prepared";
import { version2Files as files } from "./schema";

export type Source = typeof files.$inferSelect;

/** Which file each copied session came from, and how far the copy got. */
export function createSources(db: Orm) {
  const byId = prepared(() =>
    db
      .select()
      .from(files)
      .where(eq(files.sessionId, sql.placeholder("id"))),
  );
  return {
    get: (id: string): Source | undefined => byId().get({ id }),

    save(source: Source): void {
      db.insert(files).values(source).onConflictDoUpdate({ target: files.sessionId, set: source }).run();
    },

    stampsByPath: (): Map<string, string> =>
      new Map(
        db
          .select()
          .from(files)
          .all()
          .map(({ path, stamp }) => [path, stamp]),
      ),
  };
}
