import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { XalError } from "../../lib/errors";
import type { JobInfo, JobOutput, JobState } from "../../lib/protocol/jobs";
import type { Archive } from "./archive";

const MAX_ENDED_JOBS = 200;
const SAVE_MS = 1000;
/** A quiet job is saved too, so that after a crash it is known about how long it ran. */
const SAVE_QUIET_MS = 30_000;
const NO_OUTPUT: JobOutput = { text: "", cursor: 0, skipped: false };
const SPAN_OUTCOMES = { done: "completed", failed: "failed", stopped: "interrupted" };

interface NewJob extends Pick<JobInfo, "sessionId" | "kind" | "title" | "detail" | "agentSessionId" | "access"> {
  /** Resolves once the work has ended. `by` is "user" for the stop button, and "xal" when nobody needs telling. */
  stop(by: "user" | "xal"): Promise<void>;
  output?(after: number): JobOutput;
  /** Ends the profiler's span for it. */
  finishSpan?(outcome: string): void;
}

interface JobHandle {
  readonly id: string;
  /** Any state but "running" ends the job, after which updates are ignored. */
  update(change: Partial<Pick<JobInfo, "state" | "detail" | "waiting" | "branch">>): void;
}

export interface JobRegistry {
  /** `title` and `detail` go to browsers as they are: redact them first. */
  add(job: NewJob): JobHandle;
  /** Those of this server, newest first. */
  list(sessionId?: string): JobInfo[];
  listWithEarlier(sessionId?: string): JobInfo[];
  output(id: string, after: number): JobOutput;
  /** Resolves once the job has ended, to how it did. */
  ended(id: string): Promise<JobState>;
  stop(id: string): Promise<JobInfo>;
  stopAgents(sessionId: string): Promise<void>;
  stopAll(sessionId: string): Promise<void>;
  close(): Promise<void>;
}

interface Entry extends Pick<NewJob, "stop" | "output" | "finishSpan"> {
  info: JobInfo;
  waiting: ((state: JobState) => void)[];
  saving?: NodeJS.Timeout;
  saved?: { cursor: number; at: number };
}

export function createJobRegistry(archive: Archive, changed: (topic: string) => void): JobRegistry {
  const entries = new Map<string, Entry>();
  const ended: string[] = [];
  let closing = false;

  function find(id: string): Entry {
    const entry = entries.get(id);
    if (entry) return entry;
    const earlier = archive.find(id);
    if (!earlier) throw new XalError(`There is no job ${id}.`, 404);
    return { ...earlier, waiting: [], async stop() {} };
  }

  function save(entry: Entry): void {
    const { info, saved } = entry;
    const output = entry.output?.(0) ?? NO_OUTPUT;
    if (info.state === "running" && saved?.cursor === output.cursor && Date.now() < saved.at + SAVE_QUIET_MS) return;
    try {
      if (!saved) archive.makeRoom(info);
      archive.save(info, output);
      entry.saved = { cursor: output.cursor, at: Date.now() };
    } catch {
      // A full disk, or a deleted session, must not keep a job from being listed and stopped.
    }
  }

  function list(sessionId?: string): JobInfo[] {
    const all = [...entries.values()].map(({ info }) => info).reverse();
    return sessionId === undefined ? all : all.filter((info) => info.sessionId === sessionId);
  }

  function update(entry: Entry, change: Partial<JobInfo>): void {
    const { info } = entry;
    if (info.state !== "running" || isDeepStrictEqual({ ...info, ...change }, info)) return;
    Object.assign(info, change);
    if (info.state !== "running") {
      Object.assign(info, { endedAt: Date.now(), waiting: undefined });
      if (closing && info.state === "stopped") info.detail = "The server was stopped";
      clearInterval(entry.saving);
      save(entry);
      entry.finishSpan?.(SPAN_OUTCOMES[info.state]);
      for (const resume of entry.waiting.splice(0)) resume(info.state);
      ended.push(info.id);
      for (const id of ended.splice(0, ended.length - MAX_ENDED_JOBS)) entries.delete(id);
    }
    changed("jobs");
  }

  async function stop(entry: Entry, by: "user" | "xal"): Promise<JobInfo> {
    if (entry.info.state === "running") await entry.stop(by);
    update(entry, { state: "stopped" });
    return entry.info;
  }

  async function stopAll(sessionId?: string): Promise<void> {
    await Promise.all(list(sessionId).map(({ id }) => stop(find(id), "xal")));
  }

  return {
    add({ stop, output, finishSpan, ...described }) {
      const info: JobInfo = { ...described, id: randomUUID(), state: "running", startedAt: Date.now() };
      // An agent that is set to work again keeps one row.
      for (const earlier of list(info.sessionId)) {
        if (info.agentSessionId && earlier.agentSessionId === info.agentSessionId) entries.delete(earlier.id);
      }
      const entry: Entry = { info, stop, output, finishSpan, waiting: [] };
      entries.set(info.id, entry);
      entry.saving = setInterval(save, SAVE_MS, entry).unref();
      save(entry);
      changed("jobs");
      return { id: info.id, update: (change) => update(entry, change) };
    },
    list,
    listWithEarlier: (sessionId) =>
      [...list(sessionId), ...archive.list(sessionId).filter(({ id }) => !entries.has(id))].sort(
        (a, b) => b.startedAt - a.startedAt,
      ),
    output: (id, after) => find(id).output?.(after) ?? NO_OUTPUT,
    async ended(id) {
      const { info, waiting } = find(id);
      return info.state === "running" ? new Promise((resume) => waiting.push(resume)) : info.state;
    },
    stop: (id) => stop(find(id), "user"),
    async stopAgents(sessionId) {
      const agents = list(sessionId).filter(({ kind }) => kind === "agent");
      await Promise.all(agents.map(({ id }) => stop(find(id), "user")));
    },
    stopAll,
    close() {
      closing = true;
      return stopAll();
    },
  };
}
