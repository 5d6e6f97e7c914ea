import { existsSync, readFileSync } from "node:fs";
import { type Command, CommanderError, InvalidArgumentError, Option } from "commander";
import type { Api } from "../../../lib/client";
import { messageOf, XalError } from "../../../lib/errors";
import type { JsonObject } from "../../../lib/protocol/events";
import { type SessionState, THINKING_LEVELS, type Thinking } from "../../../lib/protocol/session";
import type { WorkspaceInfo } from "../../../lib/protocol/workspace";
import { NO_USAGE } from "../../../lib/tokens";
import type { CliContext, Register } from "../context";
import { note } from "../print";
import { createOutput, type Format, type RunOutput } from "../run-output";
import { runTurn } from "../run-turn";
import { findSession } from "./sessions";
import { describeWarning } from "./warning";

const EXIT_STATUS = { completed: 0, failed: 1, interrupted: 130 };

interface RunOptions {
  format: Format;
  mode?: string;
  provider?: string;
  connection?: string;
  model?: string;
  thinking?: Thinking;
  continue?: boolean;
  session?: string;
  outputSchema?: JsonObject;
  profile?: boolean;
}

function readSchema(path: string): JsonObject {
  try {
    const schema: unknown = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    if (typeof schema !== "object" || !schema || Array.isArray(schema)) throw new Error("it is not an object");
    return schema as JsonObject;
  } catch (error) {
    throw new InvalidArgumentError(`It must be a JSON Schema file: ${messageOf(error)}`);
  }
}

function readInput(): Promise<string> {
  return process.stdin.isTTY
    ? Promise.resolve("")
    : (require("node:stream/consumers") as typeof import("node:stream/consumers")).text(process.stdin);
}

async function sessionFor(
  api: Api,
  workspace: WorkspaceInfo,
  options: RunOptions,
  wanted?: string,
): Promise<SessionState> {
  const { provider, connection, model, thinking, mode } = options;
  const settings = { workspaceId: workspace.id, provider, connection, model, thinking };
  if (!wanted && !options.continue) return api.call("POST /sessions", { json: settings });

  const id =
    wanted ?? (await api.call("GET /sessions", { query: { workspaceId: workspace.folderId, limit: 1 } }))[0]?.id;
  if (!id) throw new XalError(`There is no session to continue in ${workspace.cwd}.`, 404);
  const session = await api.call("GET /sessions/:id", { param: { id } });
  if (session.status === "working" || session.status === "waiting")
    throw new XalError(`Session ${id} is working. Wait for it, or interrupt it first.`, 409);
  // Freedom given to an earlier run is not passed on unasked. Being read-only is.
  const isReadOnly = workspace.modes.some(({ name, base }) => name === session.mode && base === "plan");
  const next = mode ?? (isReadOnly ? session.mode : workspace.defaults.mode);
  return api.call("PATCH /sessions/:id", { param: { id }, json: { ...settings, mode: next } });
}

async function run(text: string, options: RunOptions, context: CliContext, command: Command): Promise<void> {
  const output: RunOutput = createOutput(options.format);
  const interruption = new AbortController();
  function interrupt(): void {
    if (interruption.signal.aborted) process.exit(EXIT_STATUS.interrupted);
    interruption.abort();
  }
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, interrupt);
  process.stdout.on("error", () => interruption.abort());

  let started = false;
  let result: Awaited<ReturnType<typeof runTurn>> | undefined;
  try {
    const server = await context.server();
    const resumed = options.session === undefined ? undefined : await findSession(server.api, options.session);
    const cwd = resumed && existsSync(resumed.cwd) ? resumed.cwd : context.cwd;
    await context.inWorkspace(
      async (api, workspace) => {
        for (const warning of workspace.warnings) note(`Warning: ${describeWarning(warning)}`);
        if (workspace.profilePath) note(`Profile: ${workspace.profilePath}`);
        const session = await sessionFor(api, workspace, options, resumed?.id);
        started = true;
        output.start(session);
        const prompt = { sessionId: session.id, workspaceId: workspace.id, text, outputSchema: options.outputSchema };
        result = await runTurn(server, prompt, output, interruption.signal);
      },
      { cwd, mode: options.mode, profile: options.profile },
    );
  } catch (error) {
    if (error instanceof CommanderError) throw error;
    if (!started && error instanceof XalError && error.status === 400) command.error(`error: ${error.message}`);
    const before = result ?? { response: "", usage: NO_USAGE, closed: false };
    if (interruption.signal.aborted || result?.status === "interrupted") result = { ...before, status: "interrupted" };
    else result = { ...before, status: "failed", error: result?.error ?? messageOf(error) };
  }
  if (!result) return;
  const { closed, ...outcome } = result;
  output.finish(outcome, closed);
  process.exitCode = EXIT_STATUS[outcome.status];
}

export const registerRun: Register = (program, context) => {
  program
    .command("run")
    .description("run one prompt without the browser; whatever would ask for approval is denied")
    .argument("[prompt...]", "what to do (default: standard input)")
    .addOption(
      new Option("--format <format>", "the answer, one result object, or every event")
        .choices(["text", "json", "jsonl"])
        .default("text"),
    )
    .option("--mode <mode>", "normal, plan, yolo or one of your own")
    .option("--provider <id>", "use this provider's connection")
    .option("--connection <name>", "use this connection")
    .option("--model <id>", "use this model")
    .addOption(new Option("--thinking <level>", "how hard the model thinks").choices(THINKING_LEVELS))
    .addOption(new Option("--continue", "go on with this folder's latest session").conflicts("session"))
    .option("--session <id>", "go on with this session")
    .option("--output-schema <file>", "make the answer JSON that matches this JSON Schema", readSchema)
    .option("--profile", "record timings and sizes under the home's profiler/")
    .addHelpText(
      "after",
      '\nExit status: 0 completed, 1 failed, 2 wrong usage, 130 interrupted.\n\nExamples:\n  xal run "Fix the failing test"\n  { echo "Review this:"; git diff; } | xal run --mode plan --format json\n  xal run --continue /undo',
    )
    .action(async (words: string[], options: RunOptions, command: Command) => {
      const text = words.length > 0 ? words.join(" ") : await readInput();
      if (!text.trim()) command.error("error: give a prompt, as an argument or on standard input.");
      await run(text, options, context, command);
    });
};
