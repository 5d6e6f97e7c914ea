import { XalError } from "../../../lib/errors";
import { describeProblem, describeServers } from "../../../lib/mcp-status";
import type { Warning } from "../../../lib/protocol/events";
import type { Session } from "../../agent/types";
import type { Command, Plugin, PluginHost, PluginParts } from "../types";
import { createDiscovery } from "./discovery";
import { createLoadedView, load } from "./loaded";
import { fetchersNeeded, modelTools, notYetLoaded } from "./model-tools";
import { createRegistry, type Registry } from "./registry";
import { whenIdle } from "./when-idle";

function mcpCommand(host: PluginHost, registry: Registry): Command {
  return {
    name: "mcp",
    description: "List, reconnect and delete MCP servers",
    argumentHint: "[reconnect [server]]",
    async run({ args: [action, server, ...extra] }) {
      if (action === "reconnect" && extra.length === 0) {
        return { type: "message", text: describeServers(await registry.reconnect(server)) };
      }
      if (action) throw new XalError("Usage: /mcp, or /mcp reconnect [server]");
      if (host.launch.interactive) return { type: "view", view: "mcp", args: [] };
      await registry.settled();
      return { type: "message", text: describeServers(registry.list()) };
    },
  };
}

function modelParts(host: PluginHost, registry: Registry): PluginParts {
  const { offered, deferred } = modelTools(registry);
  const loaded = createLoadedView(registry, deferred);
  // Loading the SDK takes this thread for a moment, which must not come before the first model request.
  let scheduled = false;
  const connectSoon = () => {
    if (!scheduled) whenIdle(registry.start);
    scheduled = true;
  };
  if (host.launch.interactive) connectSoon();

  // A headless run has printed its warnings before it connects, so later ones travel as events of its turn.
  const reported = new Set<string>();
  function reportFailures(session: Session): void {
    if (host.launch.interactive || !registry.hasStarted()) return;
    for (const { name, server } of registry.enabled()) {
      const state = server?.state();
      if (!state?.error || reported.has(name)) continue;
      reported.add(name);
      const message = host.redactor.text(`MCP server ${name}: ${describeProblem({ name, ...state })}`);
      session.append({ type: "error", message });
    }
  }

  return {
    tools: (session) => (registry.enabled().length > 0 ? [...offered, ...loaded.tools(session)] : []),
    prompt: loaded.sections,
    toolSource: (tool) => (loaded.ownerOf(tool) ? `MCP: ${loaded.ownerOf(tool)}` : "Tools"),
    unlistedTool: (name) => deferred.find((tool) => tool.name === name) ?? notYetLoaded(registry, name),
    hooks: {
      beforeRequest({ session }) {
        connectSoon();
        // Until the first reply there is no cache to break. Later they wait for a search or a listing.
        if (!session.history.some(({ role }) => role === "assistant"))
          load(session, registry, fetchersNeeded(registry));
        reportFailures(session);
      },
      turnSettled: reportFailures,
    },
  };
}

function serverWarnings(host: PluginHost, registry: Registry): Warning[] {
  return registry.enabled().flatMap(({ name, layer, server, problem }) => {
    if (!server) return { text: `MCP server ${name} cannot start. ${problem}`, path: layer?.path };
    // A headless run asks before it has connected, when a shared server's failure is that of an earlier run.
    const error = host.launch.interactive && server.state().error;
    return error ? { text: `MCP server ${name}: ${error} See /mcp.` } : [];
  });
}

export const mcpPlugin: Plugin = (host) => {
  const discovery = createDiscovery(host);
  const registry = createRegistry(host);
  const commands = [mcpCommand(host, registry)];
  return {
    ...(registry.enabled().length > 0 && modelParts(host, registry)),
    commands: () => commands,
    refresh: discovery.refresh,
    pendingView: () => (discovery.isPending() ? "mcp-approval" : undefined),
    warnings: () => [...discovery.warnings(), ...serverWarnings(host, registry)],
    routes: async () => (await import("./routes")).mcpRoutes(host, registry, discovery),
    dispose: registry.dispose,
  };
};
