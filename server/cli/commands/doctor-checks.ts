import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, statfsSync } from "node:fs";
import { join } from "node:path";
import type { Api } from "../../../lib/client";
import { describeCounts, describeProblem } from "../../../lib/mcp-status";
import { plural } from "../../../lib/plural";
import type { ModelList } from "../../../lib/protocol/connections";
import type { LspServer } from "../../../lib/protocol/lsp";
import type { McpServerInfo } from "../../../lib/protocol/mcp";
import type { WorkspaceInfo } from "../../../lib/protocol/workspace";
import type { LspRoutes, McpRoutes } from "../../../lib/routes";
import type { CliContext } from "../context";
import { describeWarning } from "./warning";

const LOW_DISK_BYTES = 500_000_000;
const LOG_LINES = 5;

/** A note is something to know. Only a problem fails the command. */
export interface Finding {
  level: "ok" | "note" | "problem";
  text: string;
  /** Missing where the text says what to do. */
  remedy?: string;
}

const fine = (text: string): Finding => ({ level: "ok", text });
const noted = (text: string, remedy?: string): Finding => ({ level: "note", text, remedy });
const problem = (text: string, remedy?: string): Finding => ({ level: "problem", text, remedy });

const quoted = (path: string): string => `'${path.replaceAll("'", "'\\''")}'`;

export async function checkServer(context: CliContext): Promise<Finding[]> {
  // The address may be that of a server which has gone: only a call starts another.
  await (await context.connect()).call("GET /status");
  return [fine(`Xal ${XAL_VERSION} on Node ${process.versions.node}, at ${(await context.server()).url}`)];
}

export function checkHome(home: string): Finding[] {
  if (!existsSync(home))
    return [problem(`${home} could not be made`, "Set XAL_HOME to a folder that you can write to.")];
  const isForeign = (path: string): boolean => {
    const owner = lstatSync(path, { throwIfNoEntry: false })?.uid;
    return owner !== undefined && owner !== process.getuid?.() && process.getuid?.() !== 0;
  };
  const paths = isForeign(home) ? [home] : [home, ...readdirSync(home).map((name) => join(home, name))];
  const foreign = paths.filter(isForeign);
  if (foreign.length > 0) {
    return [
      problem(
        `Another user owns ${foreign.join(", ")}, as after \`sudo xal\``,
        `sudo chown -R "$(id -un)" ${quoted(home)}`,
      ),
    ];
  }
  const exposed = paths.filter((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats && !stats.isSymbolicLink() && stats.mode & 0o077;
  });
  const text = `Other users have permissions on ${exposed.join(", ")}`;
  const { bavail, bsize } = statfsSync(home);
  return [
    exposed.length === 0
      ? fine(`${home} is yours alone`)
      : (exposed.includes(home) ? problem : noted)(text, `chmod -R go-rwx ${quoted(home)}`),
    ...(bavail * bsize < LOW_DISK_BYTES
      ? [problem("Its disk has under 500 MB free", "Free some space, or delete sessions with `xal sessions delete`.")]
      : []),
  ];
}

export function checkGit({ env, cwd }: CliContext): Finding[] {
  const git = (...args: string[]) =>
    spawnSync("git", args, { cwd, env: { ...env, LC_ALL: "C" } as unknown as NodeJS.ProcessEnv, encoding: "utf8" });
  const version = git("--version");
  const why = "The Changes pane and task agents' worktrees need it.";
  if (version.error) return [problem("git is not on PATH", `Install Git. ${why}`)];
  if (version.status !== 0) {
    const how = process.platform === "darwin" ? "Run `xcode-select --install`, or install" : "Install";
    return [problem(`git does not run: ${version.stderr.trim()}`, `${how} Git again. ${why}`)];
  }
  const { status, stderr } = git("rev-parse", "--git-dir");
  const isUsable = status === 0 || stderr.includes("not a git repository (or any");
  const remedy = `Correct what it names, until \`git status\` works here. ${why}`;
  return [isUsable ? fine(version.stdout.trim()) : problem(`git fails in this folder: ${stderr.trim()}`, remedy)];
}

export function checkWorkspace({ root, trust, warnings }: WorkspaceInfo): Finding[] {
  const notes = warnings.map((warning) => noted(describeWarning(warning)));
  if (trust === "trusted") return [fine(`${root} is trusted`), ...notes];
  // A project with files of its own has a warning that says this, and names them.
  if (notes.some(({ text }) => text.includes("`xal trust`"))) return notes;
  return [noted(`${root} is not trusted`, "Run `xal trust` to allow language servers here."), ...notes];
}

function connectionFinding({ connection, provider, models, error, unreachable, unlisted }: ModelList): Finding {
  const connect = `xal connect ${provider} ${connection}`;
  if (error) {
    const remedy = `Start that server or check your network. If it has moved, run \`${connect} --base-url URL --model ${models[0]?.id ?? "MODEL"}\`; if it is gone, \`xal logout ${connection}\`.`;
    return problem(error, unreachable ? remedy : undefined);
  }
  if (!unlisted) return fine(`${connection} answers, and lists ${plural(models.length, "model")}`);
  return noted(
    `${connection} answers, but does not list its model "${unlisted}"`,
    `If requests fail, choose one from \`xal models ${connection}\` and run \`${connect} --model MODEL\`.`,
  );
}

export async function checkConnections(api: Api, { id, connected }: WorkspaceInfo): Promise<Finding[]> {
  const lists = await api.call("GET /workspaces/:id/models", { param: { id }, query: {} });
  if (lists.length === 0)
    return [problem("No model is connected", "Run `xal connect PROVIDER`. `xal connect --help` lists the providers.")];
  const remedy = "Set defaults.connection to a name from `xal connections`, or run `xal connect PROVIDER`.";
  return [
    ...lists.map(connectionFinding),
    ...(connected ? [] : [problem("New sessions have no model to use", remedy)]),
  ];
}

function languageServerFinding({ name, command, state, reason, install, instances }: LspServer): Finding {
  const settings = `pluginConfig.lsp.servers.${name}`;
  if (state === "idle" || state === "ready") return fine(`${name}: ${command} starts`);
  if (state === "disabled") return noted(`${name}: disabled`);
  // One of Xal's own recipes, for a language that the user may never use.
  if (state === "unavailable" && install) return noted(`${name}: ${reason}`, `If you want it: ${install}`);
  if (reason)
    return problem(
      `${name}: ${reason}`,
      `${state === "unavailable" ? "Install it, or correct" : "It is set in"} ${settings}.`,
    );
  const { error, log = "" } = instances.find((instance) => instance.state === "failed") ?? {};
  const unsaid = log
    .trim()
    .split("\n")
    .slice(-LOG_LINES)
    .filter((line) => !error?.includes(line));
  return problem(
    [`${name}: ${error}`, ...unsaid].join("\n"),
    `Repair or reinstall ${command}, or set ${settings}.enabled to false.`,
  );
}

export async function checkLanguageServers(api: Api, { id, trust }: WorkspaceInfo): Promise<Finding[]> {
  if (trust !== "trusted") return [noted("None starts until the workspace is trusted")];
  return (await api.plugin<LspRoutes>(id, "lsp")("POST /check")).map(languageServerFinding);
}

function mcpFinding(server: McpServerInfo): Finding {
  const { name, status, path } = server;
  if (status === "connected") return fine(`${name}: ${describeCounts(server)}`);
  if (status === "sign-in") return problem(`${name} needs you to sign in`, `xal mcp login ${name}`);
  if (status !== "failed") return noted(`${name}: ${status}`);
  return problem(
    `${name}: ${describeProblem(server)}`,
    `Correct that or its entry in ${path}, then run \`xal mcp reconnect ${name}\`.`,
  );
}

export async function checkMcpServers(api: Api, id: string): Promise<Finding[]> {
  const servers = await api.plugin<McpRoutes>(id, "mcp")("GET /servers", { query: { wait: "true" } });
  return servers.length > 0 ? servers.map(mcpFinding) : [noted("None is configured")];
}
