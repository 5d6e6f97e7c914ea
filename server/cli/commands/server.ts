import { realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { suggestCommand } from "../../../lib/command-line";
import { XalError } from "../../../lib/errors";
import { openBrowser } from "../browser";
import type { CliContext, Register } from "../context";
import { note, print } from "../print";
import { findCurrentServer, findServer, stopServer } from "../server";

interface OpenOptions {
  mode?: string;
  profile?: boolean;
  open: boolean;
}

/** Launches a folder and shows its page, which also explains a configuration that keeps it from opening. */
async function openFolder(context: CliContext, cwd: string, { mode, profile, open }: OpenOptions): Promise<void> {
  const { api, url, token } = await context.server();
  const { env, timeZone } = context;
  const launched = api.call("POST /workspaces", { json: { cwd, env, timeZone, mode, profile } });
  const id = await launched.then(
    (workspace) => workspace.id,
    async (error: unknown) => {
      if (!(error instanceof XalError && error.status === 422)) throw error;
      return (await api.call("GET /workspaces")).find((workspace) => workspace.cwd === cwd)?.id;
    },
  );
  const page = `${url}/?workspace=${id}`;
  print(`${page}#token=${token}`);
  if (open) openBrowser(`${page}#ticket=${(await api.call("POST /tickets")).ticket}`, env);
  const { profilePath } = await launched;
  if (profilePath) note(`Profile: ${profilePath}`);
}

function neitherCommandNorFolder(word: string, program: Command): string {
  const nearest = suggestCommand(
    word,
    program.commands.map((known) => known.name()),
  );
  const looksLikePrompt = program.args.join(" ").includes(" ");
  const hint = nearest
    ? ` Did you mean ${nearest}?`
    : looksLikePrompt
      ? " To send a prompt, use `xal run PROMPT`."
      : "";
  return `error: "${word}" is neither a command nor a folder.${hint}`;
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Use a number from 0 to 65535.");
  return Number(text);
}

export const registerServer: Register = (program, context) => {
  const { home } = context;

  program
    .helpCommand("help [command]", "show the options of a command")
    .argument("[dir]", "the folder to work in", ".")
    .option("--mode <mode>", "normal, plan, yolo or one of your own, for new sessions")
    .option("--profile", "record timings and sizes under the home's profiler/")
    .option("--no-open", "print the address without starting a browser")
    .action(async (dir: string, options: OpenOptions, command: Command) => {
      const path = resolve(context.cwd, dir);
      if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
        command.error(neitherCommandNorFolder(dir, command));
      if (command.args.length > 1) command.error("error: name one folder at a time.");
      await openFolder(context, realpathSync.native(path), options).catch((error: unknown) => {
        if (error instanceof XalError && error.status === 400) command.error(`error: ${error.message}`);
        throw error;
      });
    });

  program
    .command("serve")
    .description("run the server in the foreground")
    .option("--port <number>", "0 picks a free one (default: the last one used)", parsePort)
    .option(
      "--host <address>",
      "the address to listen on; any but loopback exposes a shell to whoever has the token",
      "127.0.0.1",
    )
    .option("--no-open", "print the address without starting a browser")
    .action(async ({ port, host, open }: { port?: number; host: string; open: boolean }) => {
      const running = await findCurrentServer(home);
      if (running?.status.background) await stopServer(running, "idle");
      const { start }: typeof import("../../start") = require(join(__dirname, "start.cjs"));
      await start({ home, host, port });
      await openFolder(context, realpathSync.native(context.cwd), { open }).catch((error: Error) =>
        note(`xal: ${error.message}`),
      );
    });

  program
    .command("status")
    .description("say whether the server is running, and where")
    .option("--json", "print it as JSON")
    .action(async ({ json }: { json?: boolean }) => {
      const server = await findServer(home);
      if (json) return print(JSON.stringify({ running: !!server, home, url: server?.url, ...server?.status }));
      if (!server) return print(`No server is running for ${home}.`);
      const { version, pid, runningTurns } = server.status;
      print(`Xal ${version} is running at ${server.url}\nProcess ${pid}, home ${home}, turns running: ${runningTurns}`);
    });

  program
    .command("stop")
    .description("stop the server, interrupting any turns, and wait until it has gone")
    .action(async () => {
      const server = await findServer(home);
      if (server) await stopServer(server, "now");
      print(server ? "Stopped." : "No server was running.");
    });
};
