import type { ChildProcess } from "node:child_process";
import { Command, CommanderError } from "commander";
import { codeOf, messageOf } from "../../lib/errors";
import { registerConnections } from "./commands/connections";
import { registerDoctor } from "./commands/doctor";
import { registerLsp } from "./commands/lsp";
import { registerMcp } from "./commands/mcp";
import { registerRun } from "./commands/run";
import { registerServer } from "./commands/server";
import { registerSessions } from "./commands/sessions";
import { registerTrust } from "./commands/trust";
import { registerUsage } from "./commands/usage";
import type { CliContext } from "./context";
import { printable } from "./print";
import { ensureServer } from "./server";
import { abandonServer } from "./server-process";
import type { Connection } from "./transport";

function createContext(home: string, findOrStart: () => Promise<Connection>): CliContext {
  const env = { ...process.env } as Record<string, string>;
  let server: Promise<Connection> | undefined;
  const context: CliContext = {
    home,
    env,
    cwd: process.cwd(),
    get timeZone() {
      const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
      return !timeZone || timeZone === "Etc/Unknown" ? "UTC" : timeZone;
    },
    server() {
      server ??= findOrStart();
      return server;
    },
    connect: async () => (await context.server()).api,
    async inWorkspace(work, launch) {
      const api = await context.connect();
      // Asking Intl takes longer than the rest of the start. Without TZ, the server's zone is the machine's too.
      const timeZone = env.TZ ? context.timeZone : undefined;
      const workspace = await api.call("POST /workspaces", {
        json: { cwd: context.cwd, env, timeZone, interactive: false, ...launch },
      });
      const end = (): Promise<unknown> => api.call("DELETE /workspaces/:id", { param: { id: workspace.id } });
      const result = await work(api, workspace).catch(async (error: unknown) => {
        await end().catch(() => {});
        throw error;
      });
      await end();
      return result;
    },
  };
  return context;
}

async function runCommand(context: CliContext): Promise<void> {
  const program = new Command("xal")
    .description("A coding agent that runs on your machine. Without a command, opens a folder in the browser.")
    .version(XAL_VERSION)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the options.")
    .exitOverride();
  for (const register of [
    registerServer,
    registerRun,
    registerConnections,
    registerSessions,
    registerTrust,
    registerUsage,
    registerMcp,
    registerLsp,
    registerDoctor,
  ])
    register(program, context);
  // So that `xal rnu hi` gets a suggestion. Set last, or every command would inherit it.
  await program.allowExcessArguments().parseAsync();
}

export async function main(home: string, startedAhead?: ChildProcess): Promise<void> {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
  });
  let unwanted = startedAhead;
  function findOrStart(): Promise<Connection> {
    unwanted = undefined;
    return ensureServer(home, startedAhead);
  }
  try {
    await runCommand(createContext(home, findOrStart));
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else {
      process.stderr.write(`xal: ${printable(messageOf(error))}\n`);
      process.exitCode = 1;
    }
  }
  if (unwanted) abandonServer(home, unwanted);
}
