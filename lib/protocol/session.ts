import type { ChecklistStep, Image, JsonObject } from "./events";

export const THINKING_LEVELS = ["off", "low", "medium", "high", "max"] as const;
export type Thinking = (typeof THINKING_LEVELS)[number];

export interface ModelRef {
  provider: string;
  connection: string;
  model: string;
}

export type SessionKind = "primary" | "subagent";
export type SessionStatus = "idle" | "working" | "waiting" | "failed";

export interface SessionSummary {
  id: string;
  title: string;
  cwd: string;
  /** The browser workspace of `cwd`. */
  workspaceId: string;
  kind: SessionKind;
  parentId?: string;
  status: SessionStatus;
  createdAt: number;
  updatedAt: number;
}

export interface SessionState extends SessionSummary {
  mode: string;
  /** Missing until there is a connection. */
  model?: ModelRef;
  /** Missing means the provider's default. */
  thinking?: Thinking;
  /** What the turn is doing besides streaming and running tools, such as "Compacting". */
  activity?: string;
  queue: QueuedMessage[];
  asks: PendingAsk[];
  goal?: GoalState;
  checklist: ChecklistStep[];
  canRedo: boolean;
}

export interface QueuedMessage {
  clientId: string;
  text: string;
  modelText?: string;
  images?: Image[];
  outputSchema?: JsonObject;
}

export interface GoalState {
  condition: string;
  status: "active" | "suspended" | "met" | "impossible";
  /** The latest evaluation's reason, or why it was suspended. */
  reason?: string;
  evaluations: number;
}

export interface Question {
  question: string;
  /** Without options it takes free text only. Free text is always allowed. */
  options?: { label: string; description?: string }[];
  multiple?: boolean;
}

export type Ask = {
  /** The tool call that has done nothing yet, and waits for the answer. */
  callId?: string;
} & (
  | {
      kind: "approval";
      tool: string;
      /** The exact command, path or address. */
      subject: string;
      reason: string;
      /** Unified hunks of the edit that would be made. */
      patch?: string;
      /** What "always" would save. Empty when it is not on offer. */
      rules: string[];
    }
  | { kind: "questions"; questions: Question[] }
  | { kind: "plan"; plan: string /** The mode that building would run in. */; buildMode: string }
  | { kind: "form"; source: string; message: string /** A flat JSON Schema. */; schema: JsonObject }
);

export type PendingAsk = Ask & { id: string /** The session that asks, which may be a task agent. */; from: string };

/** What became of something that the user sent. */
export type SendResult =
  /** A turn began, or had already taken this message. */
  | { type: "started" }
  | { type: "queued" }
  /** A command finished at once. `sessionId` names a session that it made; `draft` is text for the composer. */
  | { type: "message"; text: string; sessionId?: string; draft?: string }
  /** A command that the browser carries out by opening the named view. */
  | { type: "view"; view: string; args: string[] };

export interface SearchHit {
  session: SessionSummary;
  seq: number;
  excerpt: string;
}
