import type * as z from "zod";
import type { Image, JsonObject, ToolDetails } from "../../lib/protocol/events";
import type { Session } from "../agent/types";

/** What a call acts on. Permissions judge it, and undo decides from it what to save. Paths are absolute. */
export type Subject =
  | { kind: "read"; path: string }
  | { kind: "write"; path: string }
  | { kind: "shell"; command: string }
  /** `addresses` are those that the call will connect to. Without them, the host is looked up to judge it. */
  | { kind: "fetch"; url: string; addresses?(): Promise<{ address: string }[]> }
  /** Judged by the tool's name, or its `alias`, and `readOnly`. `remote` effects lie outside the workspace, beyond undo. */
  | { kind: "other"; text: string; remote?: boolean; alias?: string };

export interface ToolContext {
  callId: string;
  session: Session;
  signal: AbortSignal;
  /** The most that the model is shown. The runner cuts anything longer and saves the whole at `overflowPath`. */
  maxOutputBytes: number;
  overflowPath: string;
  /** Shows output live. The runner redacts it. */
  emit(text: string): void;
  /** Judges something further that the call came upon, such as a redirect, asking if need be. Throws if denied. */
  authorize(subject: Subject): Promise<void>;
}

export interface ToolResult {
  /** For the model. */
  output: string;
  isError?: boolean;
  images?: Image[];
  /** For the UI. */
  details?: ToolDetails;
  loadedTools?: string[];
  /** The size before the tool cut its own output, if it did. */
  originalBytes?: number;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** Sent to the model in place of the schema derived from `input`. */
  schema?: JsonObject;
  deferred?: boolean;
  /** Replaces the usual bound of 40,000 bytes. A small context window still lowers it. */
  maxOutputBytes?: number;
  /** Read-only calls run in parallel, are allowed in plan mode and take no snapshot. */
  readOnly: boolean;
  subject(input: Input, cwd: string): Subject;
  /** The transcript's one line, where the subject alone would not do. */
  label?(input: Input): string;
  /** The hunks that an approval shows. */
  preview?(input: Input, context: ToolContext): Promise<string>;
  /** A thrown error becomes an error result with its message. */
  run(input: Input, context: ToolContext): Promise<ToolResult>;
}

/** Infers `Input` from the schema. A tool object must keep its identity for as long as it is unchanged. */
export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}
