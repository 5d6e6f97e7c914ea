import { XalError } from "../../lib/errors";
import type {
  EventFilter,
  EventOf,
  HistoryItem,
  Json,
  SessionEvent,
  Snapshot,
  StoredEvent,
  TurnOutcome,
  Usage,
} from "../../lib/protocol/events";
import type { AnswerTo } from "../../lib/protocol/requests";
import type { Ask, QueuedMessage, SessionKind, SessionState, SessionSummary } from "../../lib/protocol/session";
import { NO_USAGE } from "../../lib/tokens";
import type { Redactor } from "../permissions/types";
import type { SessionLog } from "../sessions/log";
import type { SessionRow } from "../sessions/schema";
import type { Store } from "../sessions/store";
import type { Asks } from "./asks";
import { type Branch, foldBranch } from "./branch";
import { createFeed, type Feed, type Listener } from "./feed";
import { createLock } from "./lock";
import { noSuchSession, sessionIsWorking } from "./refusals";
import type { Session, Workspace } from "./types";
import { eventsSince, isSentToClients, summarize } from "./views";
import { whileWaiting } from "./waiting-calls";

export interface SessionServices {
  store: Store;
  redactor: Redactor;
  asks: Asks;
  changed(topic: string): void;
  /** Starts a turn for a notice that asked for one. */
  wake(session: LiveSession): void;
  /** Whether a task agent may be changing this session's files. */
  hasWritingAgents(session: LiveSession): boolean;
}

export interface RunningTurn {
  controller: AbortController;
  outcome: Promise<TurnOutcome>;
  activity?: string;
}

/** A session in memory: its log, the folds of it, its subscribers and the turn that is running. */
export class LiveSession implements Session {
  readonly log: SessionLog;
  readonly feed: Feed;
  turn?: RunningTurn;
  /** Where its latest turn ran. */
  workspace?: Workspace;
  /** What it and its task agents have used since its last turn closed. */
  usage: Usage = NO_USAGE;
  queue: QueuedMessage[];
  /** Notices that wait for a gap between rounds. */
  inbox: Parameters<Session["deliver"]>[0][] = [];
  /** True from the moment that its deletion begins. */
  deleted = false;
  private branch: Branch;
  private readonly lock = createLock();
  private uncommitted?: StoredEvent[];

  constructor(
    public row: SessionRow,
    private readonly services: SessionServices,
    readonly parent?: LiveSession,
  ) {
    this.log = services.store.logOf(row.id);
    this.feed = createFeed(services.redactor);
    this.branch = foldBranch(this.log);
    this.queue = this.log.head() > 0 ? this.log.queue() : [];
  }

  get id(): string {
    return this.row.id;
  }
  get cwd(): string {
    return this.row.cwd;
  }
  get kind(): SessionKind {
    return this.row.kind;
  }
  get head(): number {
    return this.log.head();
  }
  get busy(): boolean {
    return this.turn !== undefined;
  }
  get previousMode(): string | undefined {
    return this.row.previousMode ?? undefined;
  }
  get hasInput(): boolean {
    return this.queue.length > 0 || this.inbox.length > 0;
  }
  get history(): readonly HistoryItem[] {
    return this.branch.history();
  }
  /** This session, then each one above it. */
  get lineage(): [LiveSession, ...LiveSession[]] {
    return [this, ...(this.parent?.lineage ?? [])];
  }

  summary(): SessionSummary {
    if (this.services.asks.pendingFor(this.id).length > 0) return summarize(this.row, "waiting");
    return summarize(this.row, this.busy ? "working" : undefined);
  }

  state(): SessionState {
    return {
      ...this.summary(),
      ...this.branch.progress(),
      mode: this.row.mode,
      model: this.row.model ?? undefined,
      thinking: this.row.thinking ?? undefined,
      activity: this.turn?.activity,
      queue: this.queue,
      asks: this.services.asks.pendingFor(this.id),
      canRedo: this.row.redo.length > 0,
    };
  }

  announce(): void {
    this.feed.publish({ type: "session_updated", session: this.state() });
    this.services.changed("sessions");
  }

  update(wanted: Partial<SessionRow>): void {
    const { mode } = this.row;
    const changes = wanted.mode && wanted.mode !== mode ? { ...wanted, previousMode: mode } : wanted;
    this.services.store.update(this.id, changes);
    this.row = { ...this.row, ...changes };
  }

  setMode(mode: string): void {
    this.update({ mode });
    this.announce();
  }

  async loadHistory(): Promise<void> {
    for (let branch: Branch | undefined; branch !== this.branch; ) {
      branch = this.branch;
      await branch.load();
    }
  }

  announcedMode(): string | undefined {
    return this.branch.announcedMode();
  }

  setQueue(messages: QueuedMessage[]): void {
    const redacted = this.services.redactor.json(messages);
    this.log.saveQueue(redacted);
    this.queue = redacted;
  }

  events<Type extends SessionEvent["type"]>(filter?: EventFilter<Type>): EventOf<Type>[] {
    return this.log.read(filter);
  }

  append(event: SessionEvent): StoredEvent {
    const stored = this.log.append(this.services.redactor.json(event));
    if (this.row.redo.length > 0) this.update({ redo: [] });
    if (this.uncommitted) this.uncommitted.push(stored);
    else this.committed(stored);
    return stored;
  }

  /** Stores all that `work` changes or none of it, and publishes its events only then. */
  atomically<Result>(work: () => Result): Result {
    if (this.uncommitted) return work();
    const { row, queue, inbox } = this;
    const events: StoredEvent[] = [];
    this.uncommitted = events;
    let result: Result;
    try {
      result = this.log.atomically(work);
    } catch (error) {
      Object.assign(this, { row, queue, inbox });
      throw error;
    } finally {
      this.uncommitted = undefined;
    }
    for (const event of events) this.committed(event);
    return result;
  }

  private committed(event: StoredEvent): void {
    this.branch.apply(event);
    if (!isSentToClients(event)) return;
    if (event.type === "assistant_message") this.feed.clearReply();
    this.feed.publish(event);
    if (event.type === "goal_updated" || event.type === "checklist_updated") this.announce();
  }

  get(key: string): Json | undefined {
    return this.branch.values().get(key);
  }

  set(key: string, value: Json): void {
    if (JSON.stringify(this.get(key)) !== JSON.stringify(value)) this.append({ type: "state_changed", key, value });
  }

  deliver(notice: Parameters<Session["deliver"]>[0]): void {
    this.inbox = [...this.inbox, notice];
    if (!this.busy && !this.lock.isHeld()) this.emptyInbox();
  }

  /** Moves waiting notices into the log. Between turns, one that asks for it starts the next. */
  emptyInbox(mayWake = true): void {
    if (this.deleted) return;
    const notices = this.inbox;
    for (const { text, label } of notices) this.append({ type: "notice", text, label });
    this.inbox = [];
    if (mayWake && !this.busy && notices.some(({ wake }) => wake)) this.services.wake(this);
  }

  async ask<Kind extends Ask["kind"]>(
    ask: Ask & { kind: Kind },
    signal: AbortSignal,
  ): Promise<AnswerTo[Kind] | undefined> {
    if (!this.workspace?.host.launch.interactive) return undefined;
    const { asks, redactor } = this.services;
    const answer = await whileWaiting(this, ask, () => asks.wait(redactor.json(ask), this.lineage, signal));
    return answer as AnswerTo[Kind];
  }

  async settled(): Promise<TurnOutcome | undefined> {
    let outcome: TurnOutcome | undefined;
    while (this.turn) outcome = await this.turn.outcome;
    return outcome;
  }

  async interrupt(reason: "user" | "shutdown" = "user"): Promise<void> {
    this.turn?.controller.abort(new Interruption(reason));
    await this.turn?.outcome;
  }

  /** Resolves once no exclusive work is under way, unless that work deleted it. */
  async unlocked(): Promise<void> {
    await this.lock.released();
    if (this.deleted) throw noSuchSession(this.id);
  }

  async exclusive<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.busy || this.lock.isHeld()) throw sessionIsWorking();
    if (this.services.hasWritingAgents(this))
      throw new XalError("Task agents are still changing files. Wait for them, or stop them first.", 409);
    return this.lock.hold(work, () => this.emptyInbox());
  }

  rewind(seq: number): void {
    this.moveHead([...this.row.redo, this.log.head()], () => this.log.cutAt(seq));
  }

  redoable({ upTo = this.row.redo.at(-1), last }: { upTo?: number; last?: number } = {}): StoredEvent[] {
    return upTo ? this.log.readUpTo(upTo, last) : [];
  }

  redo(): void {
    const head = this.row.redo.at(-1);
    if (head) this.moveHead(this.row.redo.slice(0, -1), () => this.log.extendTo(head));
  }

  private moveHead(redo: number[], move: () => void): void {
    this.atomically(() => {
      this.update({ redo, failed: false, updatedAt: Date.now() });
      move();
    });
    this.refold();
  }

  /** Follows a change to the log that did not go through `append`. */
  refold(): void {
    this.branch = foldBranch(this.log);
    if (this.feed.isHeard()) this.feed.publish(this.snapshot());
    this.services.changed("sessions");
  }

  private snapshot(after?: number): Snapshot {
    return { type: "snapshot", session: this.state(), inFlight: this.feed.inFlight(), ...eventsSince(this.log, after) };
  }

  /** The listener must serialise a message before it returns. The result keeps the session in memory. */
  subscribe(listener: Listener, after?: number): () => void {
    listener(this.deleted ? { type: "session_deleted" } : this.snapshot(after));
    this.feed.subscribe(listener);
    return () => this.feed.unsubscribe(listener);
  }
}

export class Interruption extends Error {
  constructor(readonly reason: "user" | "shutdown") {
    super("Interrupted.");
  }
}
