import type {
  EventFilter,
  EventOf,
  HistoryItem,
  Json,
  SessionEvent,
  StoredEvent,
  TurnOutcome,
} from "../../lib/protocol/events";
import type { AnswerTo, SendRequest, SessionSettings } from "../../lib/protocol/requests";
import type { Ask, SendResult, SessionKind, SessionState } from "../../lib/protocol/session";
import type { PluginHost, PluginParts } from "../plugins/types";
import type { Model, ModelCall, ModelReply, ModelRequest, ToolSpec } from "../providers/types";
import type { Defaults } from "../workspace/config-schema";

/** A session as tools and plugins see it. */
export interface Session {
  readonly id: string;
  readonly cwd: string;
  readonly kind: SessionKind;
  readonly parent?: Session;
  /** The `seq` of the branch's last event; 0 if there is none. */
  readonly head: number;
  /** Whether a turn is running. */
  readonly busy: boolean;
  /** The mode before the present one, if it has ever changed. */
  readonly previousMode?: string;
  /** Whether a queued message or a notice waits for the next request. */
  readonly hasInput: boolean;
  /** What the model sees. Every tool call in it has a result. */
  readonly history: readonly HistoryItem[];
  /** Await it before using `history` outside a turn, or reading a long one will hold up every other session. */
  loadHistory(): Promise<void>;
  state(): SessionState;
  /** Events of the current branch, oldest first, read from the database. */
  events<Type extends SessionEvent["type"]>(filter?: EventFilter<Type>): EventOf<Type>[];
  /** Redacts, commits, then publishes. */
  append(event: SessionEvent): StoredEvent;
  /** Values that follow the branch: they survive a restart, and undo takes them back. */
  get(key: string): Json | undefined;
  set(key: string, value: Json): void;
  /** Tells the model something before its next request. `wake` starts a turn if none is running. */
  deliver(notice: { text: string; label?: string; wake?: boolean }): void;
  /** Waits as long as it takes. Resolves to undefined in a headless run, and rejects when `signal` aborts. */
  ask<Kind extends Ask["kind"]>(ask: Ask & { kind: Kind }, signal: AbortSignal): Promise<AnswerTo[Kind] | undefined>;
  setMode(mode: string): void;
  /** Resolves once no turn is running, to the outcome of the one that was. */
  settled(): Promise<TurnOutcome | undefined>;
  interrupt(): Promise<void>;
  /** Makes the branch end just before `seq`, and remembers the old head for `redo`. Only while idle. */
  rewind(seq: number): void;
  /** The events that `redo` would bring back, or the `last` of them `upTo` one of them. Any new event forgets them. */
  redoable(part?: { upTo?: number; last?: number }): StoredEvent[];
  redo(): void;
  /** Runs `work` with the session idle, and keeps it so until that ends. Refused while a turn runs. */
  exclusive<Result>(work: () => Promise<Result>): Promise<Result>;
}

export interface PromptSection {
  /** Names it in the Context pane and the prompt budget: "Instructions", "Skills", "MCP: github". */
  name: string;
  text: string;
}

/** A request with the parts that it was made of. */
export interface BuiltRequest extends ModelRequest {
  sections: readonly PromptSection[];
  tools: readonly (ToolSpec & { /** As `PromptSection.name`. */ source: string })[];
}

/** A running turn, as hooks and commands see it. */
export interface Turn {
  readonly session: Session;
  readonly signal: AbortSignal;
  /** Requests answered so far. */
  readonly rounds: number;
  /** The session's model now: the user can change it between rounds. */
  model(): Promise<Model>;
  /** What would be sent next. Cheap, and the same bytes until something changes. */
  buildRequest(): BuiltRequest;
  /** A side request. Its usage counts in this turn, and its retries are shown. */
  call(call: Pick<ModelCall, "model" | "request" | "phase" | "shouldRetry">): Promise<ModelReply>;
  /** Shows `label` as what the turn is doing while `work` runs. */
  activity<Result>(label: string, work: () => Promise<Result>): Promise<Result>;
}

/** The sessions of a server, as one workspace's plugins reach them. */
export interface SessionControl {
  get(id: string): Session;
  createAgent(options: { parent: Session; title: string; mode: string; cwd?: string }): Session;
  /** A new session with a copy of the branch. */
  fork(session: Session): Promise<Session>;
  /** `verbatim` text is only a prompt, even if it reads as a command or a skill. */
  send(session: Session, message: Omit<SendRequest, "workspaceId"> & { verbatim?: boolean }): Promise<SendResult>;
  configure(session: Session, settings: SessionSettings): void;
  buildRequest(session: Session): BuiltRequest;
}

/** A launch with its configuration read and its plugins made. A turn keeps the one that it started in. */
export interface Workspace {
  readonly id: string;
  readonly host: PluginHost;
  readonly defaults: Defaults;
  readonly plugins: readonly ({ name: string; builtIn: boolean } & PluginParts)[];
}
