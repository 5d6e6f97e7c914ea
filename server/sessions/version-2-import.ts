import { existsSync, realpathSync } from "node:fs";
import { basename } from "node:path";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { messageOf, XalError } from "../../lib/errors";
import type { Warning } from "../../lib/protocol/events";
import type { LiveSession } from "../agent/live-session";
import { workspaceIdOf } from "../workspace/root";
import { MAX_HITS, wordsOf } from "./search";
import type { Version2Services } from "./version-2";
import { copyEvents } from "./version-2-copy";
import { createPace, fileAt, findFiles, readMeta, readSession, type SessionFile } from "./version-2-files";
import type { Meta } from "./version-2-format";
import { settingsOf } from "./version-2-settings";
import { sieveFor } from "./version-2-sieve";
import { createSources, type Source } from "./version-2-sources";

type Candidate = { file: SessionFile; id: string; workspaceId: string };

export type Importer = ReturnType<typeof createImporter>;

const realFolder = (cwd: string): string => (existsSync(cwd) ? realpathSync.native(cwd) : cwd);

/** Copies version-2 files into the log as requests come to need them. The files are only ever read. */
export function createImporter(folder: string, services: Version2Services) {
  const { store, redactor, sessionOf } = services;
  const db = drizzle(services.db);
  const sources = createSources(db);
  const pace = createPace();
  const running = new Map<string, Promise<void>>();
  let headings = new Map<string, Candidate>();
  let problems = new Map<string, string>();

  /** A message, a command or an undo here ends the following. */
  const isFollowed = (session: LiveSession, source: Source): boolean =>
    session.head === source.head && session.row.redo.length === 0;

  function create(meta: Meta, { path, modifiedAt }: SessionFile): Source {
    const cwd = realFolder(meta.cwd);
    const source = { sessionId: meta.id, path, stamp: "", head: 0, title: "" };
    const settings = settingsOf(services, cwd, meta);
    db.transaction(() => {
      store.insert({
        ...{
          id: meta.id,
          cwd,
          workspaceId: workspaceIdOf(cwd),
          kind: "primary",
          parentId: null,
          previousMode: null,
          ...settings,
        },
        ...{ title: "", failed: false, redo: [], createdAt: meta.startedAt ?? modifiedAt, updatedAt: modifiedAt },
      });
      sources.save(source);
    });
    return source;
  }

  async function copy(id: string, file: SessionFile, again: boolean): Promise<void> {
    const known = sources.get(id);
    if (known && !store.get(id)) return;
    if (known && known.path !== file.path && existsSync(known.path)) throw new Error(`${known.path} has the same id`);
    if (known && !isFollowed(sessionOf(id), known)) return;
    if (known?.path === file.path && known.stamp === file.stamp && !again) return;
    if (!known && store.get(id)) throw new Error("another session has its id");
    const meta = readMeta(file);
    if (meta.id !== id) return;

    const source = known ?? create(meta, file);
    const session = sessionOf(id);
    const { model } = known ? settingsOf(services, session.cwd, meta) : session.row;
    await session.exclusive(async () => {
      const { events, title } = await readSession(file.path, redactor, pace);
      const moved = (): void => sources.save({ ...source, head: session.head, stamp: "" });
      await copyEvents(session, events, file.modifiedAt, { redactor, pace, moved });
      session.atomically(() => {
        const renamedHere = session.row.title !== source.title;
        session.update({
          model: session.row.model ?? model,
          updatedAt: file.modifiedAt,
          ...(!renamedHere && { title }),
        });
        sources.save({ ...source, head: session.head, path: file.path, stamp: file.stamp, title });
      });
      session.refold();
    });
  }

  /** One at a time for each session. A failure is kept as the file's problem. */
  function follow(id: string, file: SessionFile, again = false): Promise<void> {
    const done = Promise.resolve(running.get(id))
      .then(() => copy(id, file, again))
      .then(
        () => void problems.delete(file.path),
        (error: unknown) => void problems.set(file.path, messageOf(error)),
      )
      .finally(() => running.get(id) === done && running.delete(id));
    running.set(id, done);
    return done;
  }

  /** The files that are new or have changed, newest first. Only a first line is read of each, once. */
  async function findPending(): Promise<Candidate[]> {
    const found = await findFiles(folder, pace);
    const copied = sources.stampsByPath();
    const pending = new Map<string, Candidate>();
    for (const file of found.files) {
      if (copied.get(file.path) === file.stamp) continue;
      try {
        let candidate = headings.get(file.path);
        if (candidate?.file.stamp !== file.stamp) {
          const { id, cwd } = readMeta(file);
          candidate = { file, id, workspaceId: workspaceIdOf(realFolder(cwd)) };
        }
        pending.set(file.path, candidate);
        const problem = problems.get(file.path);
        if (problem) found.problems.set(file.path, problem);
      } catch (error) {
        found.problems.set(file.path, messageOf(error));
      }
      if (pace.due()) await pace.rest();
    }
    [headings, problems] = [pending, found.problems];
    return [...pending.values()];
  }

  const warnings = (): Warning[] =>
    [...problems].map(([path, why]) => redactor.json({ path, text: `This session file was not read: ${why}` }));

  return {
    warnings,

    /** Brings in whatever could be on this page of the list. */
    async forList({ workspaceId, before, limit }: { workspaceId?: string; before?: number; limit: number }) {
      let listed = 0;
      for (const { id, file, ...candidate } of await findPending()) {
        if (listed >= limit) break;
        if (workspaceId && candidate.workspaceId !== workspaceId) continue;
        if (before && file.modifiedAt >= before) continue;
        await follow(id, file);
        const row = store.get(id);
        if (row?.title && row.updatedAt === file.modifiedAt) listed++;
        if (pace.due()) await pace.rest();
      }
    },

    /** Brings in whatever could be among the hits, newest first until there are enough of them. */
    async forSearch(query: string): Promise<void> {
      const words = wordsOf(query);
      if (words.length === 0) return;
      const mayMatch = sieveFor(words);
      let unsearched = 0;
      let oldestHit = -Infinity;
      for (const { id, file } of await findPending()) {
        if (sources.get(id) || (file.modifiedAt >= oldestHit && mayMatch(file))) {
          await follow(id, file);
          if (++unsearched === MAX_HITS) {
            oldestHit = (await store.search(query))[MAX_HITS - 1]?.row.updatedAt ?? oldestHit;
            unsearched = 0;
          }
        }
        if (pace.due()) await pace.rest();
      }
    },

    /**
     * Brings one session up to date. `continuing` opens the launch that is about to use it, and the copy is then
     * redacted again, with the secrets that the launch has added.
     */
    async forSession(id: string, continuing?: () => Promise<unknown>): Promise<void> {
      await running.get(id);
      const source = sources.get(id);
      const exists = store.get(id) !== undefined;
      if (source ? !exists || !isFollowed(sessionOf(id), source) : exists) return;
      const file = (source && fileAt(source.path)) ?? (await findPending()).find((each) => each.id === id)?.file;
      await continuing?.();
      if (file) await follow(id, file, continuing !== undefined);
      if (store.get(id)?.title) return;
      const problem = warnings().find(({ path = "" }) => (file ? path === file.path : basename(path, ".jsonl") === id));
      if (problem) throw new XalError(`${problem.path}: ${problem.text}`, 422);
    },
  };
}
