import * as z from "zod";
import { asObjects } from "../../../lib/json";
import { describeProblem } from "../../../lib/mcp-status";
import { plural } from "../../../lib/plural";
import type { JsonObject } from "../../../lib/protocol/events";
import { untilAborted } from "../../abortable";
import { defineTool, type Tool } from "../../tools/types";
import { describePrompt, describeResource, renderPrompt, renderResource } from "./content";
import { load } from "./loaded";
import { prefixOf } from "./names";
import type { Entry, Registry } from "./registry";
import { callerOf } from "./remote-tool";
import { searchTools } from "./search";
import type { Catalog, RemoteTool } from "./types";

const READ_RESOURCE = "mcp_read_resource";
const GET_PROMPT = "mcp_get_prompt";
const MAX_LOADED = 8;
const MAX_NAMED = 40;
const MAX_SUMMARY_CHARACTERS = 120;

function unavailable(entries: Entry[]): string[] {
  return entries
    .filter(({ server }) => !server?.catalog())
    .map(
      ({ name, server, problem }) =>
        `MCP server ${name} is unavailable: ${server ? describeProblem({ name, ...server.state() }) : problem}`,
    );
}

/** The tools that fetch resources and prompts, as far as a connected server lists any. */
export function fetchersNeeded(registry: Registry): string[] {
  const catalogs = registry.enabled().flatMap(({ server }) => server?.catalog() ?? []);
  return [
    ...(catalogs.some(({ resources, templates }) => resources.length + templates.length > 0) ? [READ_RESOURCE] : []),
    ...(catalogs.some(({ prompts }) => prompts.length > 0) ? [GET_PROMPT] : []),
  ];
}

function someNames(tools: RemoteTool[]): string {
  const names = tools.slice(0, MAX_NAMED).map(({ definition }) => definition.remoteName);
  return `${names.join(", ")}${tools.length > MAX_NAMED ? ` and ${tools.length - MAX_NAMED} more` : ""}`;
}

function searchTool(registry: Registry, own: readonly string[]): Tool {
  const names = registry.enabled().map(({ name }) => name);
  return defineTool({
    name: "mcp_tool_search",
    description: `Find MCP tools by keywords or exact names, and load them for your next call. Servers: ${names.join(", ")}`,
    input: z.object({ query: z.string() }),
    readOnly: true,
    subject: ({ query }) => ({ kind: "other", text: query }),
    async run({ query }, { session, signal }) {
      const named = query.split(/[\s,]+/).filter(Boolean);
      if (named.length > 0 && named.every((name) => own.includes(name))) {
        return { output: `Loaded: ${named.join(", ")}`, loadedTools: load(session, registry, named) };
      }
      await untilAborted(registry.settled(), signal);
      const entries = registry.enabled();
      const catalogs = entries.flatMap(({ name, server }) => {
        const catalog = server?.catalog();
        return catalog ? { name, index: catalog.index } : [];
      });
      const matches = searchTools(
        query,
        catalogs.map(({ index }) => index),
      );
      const best = matches.slice(0, MAX_LOADED).map(({ definition }) => definition);
      const lines = best.map(
        ({ name, description }) => `${name}: ${description.replace(/\s+/g, " ").slice(0, MAX_SUMMARY_CHARACTERS)}`,
      );
      if (best.length > 0) lines.unshift("Loaded:");
      else {
        lines.push("No tool matches.");
        for (const { name, index } of catalogs) lines.push(`${name} has: ${someNames(index.tools) || "no tools"}`);
      }
      if (matches.length > best.length)
        lines.push(`Also matching, not loaded: ${someNames(matches.slice(MAX_LOADED))}`);
      return {
        output: [...lines, ...unavailable(entries)].join("\n"),
        loadedTools: load(session, registry, [...best, ...fetchersNeeded(registry)]),
        details: { kind: "summary", text: `${plural(best.length, "tool")} loaded` },
      };
    },
  });
}

/** Stands in for a remote tool that is called before it is loaded. Its arguments were a guess, so they are not sent. */
export function notYetLoaded(registry: Registry, name: string): Tool | undefined {
  const owners = registry.enabled().filter((entry) => name.startsWith(prefixOf(entry.name)));
  if (owners.length === 0) return undefined;
  return defineTool({
    name,
    description: "",
    input: z.unknown(),
    readOnly: true,
    subject: () => ({ kind: "other", text: "" }),
    async run(_input, { session, signal }) {
      await untilAborted(Promise.all(owners.map((owner) => registry.settled(owner.name))), signal);
      const found = owners.flatMap(({ server }) => server?.catalog()?.tools.get(name)?.definition ?? []);
      const verdict =
        found.length > 0
          ? "Nothing ran, because this tool was not loaded. It is now: check its schema and call it again."
          : `There is no tool named "${name}". Find one with mcp_tool_search.`;
      const output = [verdict, ...unavailable(owners)].join("\n");
      return { output, isError: true, loadedTools: load(session, registry, found) };
    },
  });
}

interface Listing {
  noun: "resource" | "prompt";
  /** The tool that fetches one of the items. */
  loads: string;
  lines(catalog: Catalog): string[];
}

function listTool(registry: Registry, { noun, loads, lines }: Listing): Tool {
  return defineTool({
    name: `mcp_${noun}s`,
    description: `List MCP ${noun}s`,
    input: z.object({ server: z.string().optional() }),
    readOnly: true,
    subject: ({ server }) => ({ kind: "other", text: server ?? "" }),
    async run({ server: only }, { session, signal }) {
      await untilAborted(registry.settled(only), signal);
      const entries = registry.enabled().filter(({ name }) => !only || name === only);
      const groups = entries.flatMap(({ name, server }) => {
        const catalog = server?.catalog();
        const items = catalog ? lines(catalog) : [];
        return items.length > 0 ? { name, items } : [];
      });
      const isServed = entries.some(({ server }) => server?.catalog()?.capabilities[`${noun}s`]);
      const total = groups.reduce((sum, { items }) => sum + items.length, 0);
      const listed = groups.map(({ name, items }) => `Server ${name}:\n${items.join("\n")}`);
      return {
        output: [...listed, total > 0 ? `Fetch one with ${loads}.` : `No ${noun}s.`, ...unavailable(entries)].join(
          "\n",
        ),
        // A server may serve resources that it does not list, so the reader loads even then.
        loadedTools: load(session, registry, isServed ? [loads] : []),
        details: { kind: "summary", text: plural(total, noun) },
      };
    },
  });
}

/** `offered` is the same whatever the servers turn out to have, so that connecting never breaks a provider's cache. */
export function modelTools(registry: Registry): { offered: Tool[]; deferred: Tool[] } {
  const readResource = defineTool({
    name: READ_RESOURCE,
    description: "Read an MCP resource by its URI, or by a template with its variables filled in",
    input: z.object({ server: z.string(), uri: z.string() }),
    deferred: true,
    readOnly: false,
    subject: ({ server, uri }) => ({ kind: "other", text: `${server} ${uri}`, remote: true }),
    async run({ server, uri }, context) {
      const result = await registry.serverNamed(server).request("resources/read", { uri }, callerOf(server, context));
      return { output: asObjects(result.contents).map(renderResource).join("\n") || "(no content)" };
    },
  });
  const getPrompt = defineTool({
    name: GET_PROMPT,
    description: "Get the messages of an MCP prompt",
    input: z.object({ server: z.string(), name: z.string(), arguments: z.record(z.string(), z.string()).optional() }),
    deferred: true,
    readOnly: false,
    subject: ({ server, name }) => ({ kind: "other", text: `${server} ${name}`, remote: true }),
    async run({ server, name, arguments: values = {} }, context) {
      const params: JsonObject = { name, arguments: values };
      return {
        output: renderPrompt(
          await registry.serverNamed(server).request("prompts/get", params, callerOf(server, context)),
        ),
      };
    },
  });
  return {
    offered: [
      searchTool(registry, [readResource.name, getPrompt.name]),
      listTool(registry, {
        noun: "resource",
        loads: readResource.name,
        lines: ({ resources, templates }) => [...resources, ...templates].map(describeResource),
      }),
      listTool(registry, {
        noun: "prompt",
        loads: getPrompt.name,
        lines: ({ prompts }) => prompts.map(describePrompt),
      }),
    ],
    deferred: [readResource, getPrompt],
  };
}
