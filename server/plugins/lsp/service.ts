import { basename, join } from "node:path";
import { XalError } from "../../../lib/errors";
import { plural } from "../../../lib/plural";
import type { LspServer } from "../../../lib/protocol/lsp";
import { isInside } from "../../files";
import { resolveLinks } from "../../permissions/places";
import type { ToolContext } from "../../tools/types";
import { steadyVariables } from "../../workspace/steady-variables";
import type { PluginHost } from "../types";
import { readServers } from "./config";
import { createFleet, type Fleet, type Instance, type Target } from "./fleet";
import type { Reader } from "./listing";
import { type RunnableServer, resolveServer, rootFor, type Server, serverFor } from "./servers";

export type Service = ReturnType<typeof createService>;

function identityOf({ program, ...config }: RunnableServer): string {
  return JSON.stringify([config, program.command, program.args, steadyVariables(program.env)]);
}

/** One workspace's language servers. */
export function createService(host: PluginHost) {
  const configs = readServers(host.config);
  const resolveAll = (): Server[] => configs.map((config) => resolveServer(config, host));
  let servers = resolveAll();
  const { children, changed } = host;
  const shared = host.pool.lease("lsp", () => createFleet({ children, changed: () => changed("lsp") }));
  const fleet: Fleet = shared.value;
  const leases = new Map<string, { release(): void }>();

  function targetOf(server: RunnableServer, path: string, cwd: string): Target {
    const identity = identityOf(server);
    if (!leases.has(identity)) {
      const close = () => fleet.closeWhere(({ target }) => target.identity === identity);
      leases.set(
        identity,
        host.pool.lease(`lsp:${identity}`, () => ({ close })),
      );
    }
    const root = rootFor(server, path, cwd);
    const project = [resolveLinks(host.root), cwd].find((folder) => isInside(folder, root)) ?? root;
    return { server, identity, root, project, workspace: host.root };
  }

  const serves = (instance: Instance, name?: string): boolean =>
    instance.workspaces.has(host.root) && (name === undefined || instance.target.server.name === name);

  function statusOf(server: Server): LspServer {
    const instances = fleet
      .instances()
      .filter((instance) => serves(instance, server.name))
      .map(({ status }) => status)
      .sort((a, b) => a.root.localeCompare(b.root));
    const base = { name: server.name, command: server.command, suffixes: Object.keys(server.fileTypes), instances };
    if (!server.program) {
      const install = server.state === "unavailable" ? server.install : undefined;
      return { ...base, state: server.state, reason: server.reason, install };
    }
    const state = (["failed", "ready"] as const).find((state) => instances.some((it) => it.state === state));
    return { ...base, state: state ?? "idle" };
  }

  function refresh(): void {
    servers = resolveAll();
  }

  return {
    fleet,
    refresh,
    isUsable: (): boolean => servers.some(({ program }) => program),
    /** The server and root for a file, or an error that says why there is none. Takes real paths. */
    targetFor(path: string, cwd: string): Target {
      if (!serverFor(servers, path)?.program) refresh();
      const server = serverFor(servers, path);
      if (server?.program) return targetOf(server, path, cwd);
      if (!server) {
        const suffixes = servers.flatMap(({ program, fileTypes }) => (program ? Object.keys(fileTypes) : []));
        throw new XalError(`No language server handles ${basename(path)}. Name a file ending in ${suffixes.join(" ")}`);
      }
      const install = server.state === "unavailable" && server.install && `The user can run: ${server.install}`;
      const state = server.state === "failed" ? "misconfigured" : server.state;
      throw new XalError(
        [`The ${server.name} language server is ${state}.`, server.reason, install].filter(Boolean).join(" "),
      );
    },
    /** `allowed` is a file that the call itself was permitted to read. */
    readerFor(context: ToolContext, allowed?: string): Reader {
      const { session } = context;
      const mayQuote = host.permissions.readFilter({ mode: session.state().mode, cwd: session.cwd, searched: allowed });
      return { cwd: resolveLinks(session.cwd), context, mayQuote };
    },
    borrowFor(path: string, cwd: string): ReturnType<Fleet["borrow"]> {
      const server = serverFor(servers, path);
      return server?.program && fleet.borrow(targetOf(server, path, cwd));
    },
    status(): LspServer[] {
      refresh();
      return host.redactor.json(servers.map(statusOf));
    },
    /** The status with each installed server started, to see whether it can be. What this starts is closed again. */
    async check(): Promise<LspServer[]> {
      refresh();
      const before = new Set(fleet.instances());
      const cwd = resolveLinks(host.launch.cwd);
      const untried = servers.flatMap((server) =>
        server.program && statusOf(server).state !== "ready" ? targetOf(server, join(cwd, "file"), cwd) : [],
      );
      // The handshake has the server's own deadline, and a failure shows in the status.
      const { signal } = new AbortController();
      await Promise.allSettled(untried.map((target) => fleet.use(target, signal, async () => {})));
      const statuses = host.redactor.json(servers.map(statusOf));
      await fleet.closeWhere((instance) => !before.has(instance) && instance.users === 0 && serves(instance));
      return statuses;
    },
    /** Closes instances, and says how many. */
    async restart(name?: string): Promise<string> {
      const names = configs.map((config) => config.name);
      if (name !== undefined && !names.includes(name)) {
        throw new XalError(`There is no language server named "${name}". There are: ${names.join(", ")}.`, 404);
      }
      const count = await fleet.closeWhere((instance) => serves(instance, name));
      const what = name ? `${name} language server` : "language server";
      if (count === 0) return `No ${what} is running.`;
      return `Closed ${plural(count, what)}. The next query starts afresh.`;
    },
    dispose(): void {
      for (const lease of [...leases.values(), shared]) lease.release();
    },
  };
}
