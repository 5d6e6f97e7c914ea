import { messageOf, XalError } from "../../../lib/errors";
import type { McpServerInfo } from "../../../lib/protocol/mcp";
import type { PluginHost } from "../types";
import { type ConfiguredServer, configuredServers, type Definition, SERVERS_PATH } from "./config";
import { createCredentials } from "./credentials";
import { digestOf, resolveDefinition, sharingKey, targetOf } from "./definition";
import { memoryOf } from "./memory";
import { createServer, type Server } from "./server";

export interface Entry extends ConfiguredServer {
  /** Missing when it is disabled or has a `problem`. */
  server?: Server;
  problem?: string;
}

export type Registry = ReturnType<typeof createRegistry>;

/** The servers of one workspace. */
export function createRegistry(host: PluginHost) {
  const memory = memoryOf(host);
  const releases: (() => void)[] = [];

  function lease<Value extends { close(): unknown }>(key: string, create: () => Value): Value {
    const { value, release } = host.pool.lease(key, create);
    releases.push(release);
    return value;
  }

  function credentialsFor(resolved: Definition) {
    if (resolved.transport !== "http" || resolved.oauth?.grant === "client_credentials") return undefined;
    if (Object.keys(resolved.headers ?? {}).some((name) => name.toLowerCase() === "authorization")) return undefined;
    const id = digestOf([resolved.url, resolved.oauth?.clientId]).slice(0, 32);
    return lease(`mcp-auth:${id}`, () => createCredentials(host.home, id, host.redactor));
  }

  function enter(configured: ConfiguredServer): Entry {
    const { name, definition } = configured;
    if (definition.enabled === false) return configured;
    try {
      const resolved = resolveDefinition(definition, host);
      const { children, redactor, fetch, launch } = host;
      const surroundings = { children, redactor, fetch, env: launch.env, credentials: credentialsFor(resolved) };
      const create = () => createServer(name, resolved, surroundings, () => host.changed("mcp"));
      return { ...configured, server: lease(sharingKey(name, resolved, launch.env), create) };
    } catch (error) {
      return { ...configured, problem: messageOf(error) };
    }
  }

  const configured = configuredServers(host.config).filter(
    ({ name, layer }) => layer?.scope !== "user" || !memory.withheld.has(name),
  );
  const approved = [...(host.trusted ? memory.servers : [])]
    .filter(([name]) => !host.config.sourceOf([...SERVERS_PATH, name]))
    .map(([name, definition]) => ({ name, definition }));
  const entries = new Map([...configured, ...approved].map((server) => [server.name, enter(server)]));

  const enabled = () => [...entries.values()].filter(({ definition }) => definition.enabled !== false);

  function find(name: string): Entry {
    const entry = entries.get(name);
    if (entry) return entry;
    const known = [...entries.keys()].join(", ") || "none";
    throw new XalError(`There is no MCP server named ${JSON.stringify(name)}. Servers here: ${known}.`, 404);
  }

  function serverNamed(name: string): Server {
    const { server, problem } = find(name);
    if (server) return server;
    throw new XalError(`MCP server ${name}: ${problem ?? 'It is disabled. Set its "enabled" to true.'}`, 409);
  }

  let started = false;
  function start(): void {
    if (started) return;
    started = true;
    for (const { server } of entries.values()) server?.start();
  }

  function infoOf({ name, definition, layer, server, problem }: Entry): McpServerInfo {
    const catalog = server?.catalog();
    return host.redactor.json({
      name,
      target: targetOf(definition),
      scope: layer?.scope ?? "session",
      path: layer?.path,
      tools: [...(catalog?.tools.keys() ?? [])],
      resources: catalog?.resources.length ?? 0,
      templates: catalog?.templates.length ?? 0,
      prompts: catalog?.prompts.length ?? 0,
      skipped: catalog?.skipped ?? [],
      ...(server?.state() ?? {
        status: problem ? "failed" : "disabled",
        transport: definition.transport,
        error: problem,
        log: "",
        signedIn: false,
      }),
    });
  }

  return {
    enabled,
    serverNamed,
    start,
    hasStarted: () => started,
    get: (name: string) => entries.get(name),
    list: () => [...entries.values()].map(infoOf),
    async settled(name?: string): Promise<void> {
      start();
      await Promise.all((name ? [find(name)] : enabled()).map(({ server }) => server?.settled()));
    },
    async reconnect(name?: string): Promise<McpServerInfo[]> {
      const chosen = name ? [find(name)] : [...entries.values()];
      await Promise.all(chosen.map(({ server }) => server?.reconnect()));
      return chosen.map(infoOf);
    },
    async remove(name: string): Promise<void> {
      const { layer, server } = find(name);
      if (layer) await host.editConfig(layer.scope, [{ path: [...SERVERS_PATH, name] }]);
      if (layer?.scope === "project") memory.withheld.add(name);
      memory.servers.delete(name);
      memory.decided.add(name);
      entries.delete(name);
      host.reload();
      await server?.disconnect();
      host.changed("mcp");
    },
    dispose() {
      started = true;
      for (const release of releases.splice(0)) release();
    },
  };
}
