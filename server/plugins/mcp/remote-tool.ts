import * as z from "zod";
import { asObjects, isObject } from "../../../lib/json";
import type { JsonObject } from "../../../lib/protocol/events";
import { untilAborted } from "../../abortable";
import type { Session } from "../../agent/types";
import { defineTool, type Tool, type ToolContext } from "../../tools/types";
import { renderToolResult } from "./content";
import type { Caller } from "./link";
import { aliasOf } from "./names";
import type { OutputCheck } from "./output-check";
import type { Registry } from "./registry";
import type { ToolDefinition } from "./types";

/** Sends a request's progress to the transcript, and its forms to the user. */
export function callerOf(server: string, { session, signal, emit }: ToolContext): Caller {
  return {
    signal,
    onProgress: ({ progress, total, message }) => emit(`${message ?? (total ? `${progress}/${total}` : progress)}\n`),
    async ask(form, until) {
      const answer = await session.ask({ kind: "form", source: server, ...form }, until);
      return answer && { action: answer.choice, ...(answer.choice === "accept" && { content: answer.values ?? {} }) };
    },
  };
}

export function remoteTool(
  { server: serverName, name, remoteName, description, schema }: ToolDefinition,
  registry: Registry,
  load: (session: Session, names: string[]) => string[],
): Tool {
  const checks = new WeakMap<JsonObject, OutputCheck>();

  async function mismatchOf({ structuredContent, isError }: JsonObject, outputSchema?: JsonObject) {
    if (!outputSchema || isError || structuredContent === undefined) return undefined;
    const check = checks.get(outputSchema) ?? (await import("./output-check")).compileOutputCheck(outputSchema);
    checks.set(outputSchema, check);
    return check(structuredContent);
  }

  return defineTool({
    name,
    description,
    schema,
    // The server judges the arguments: only it knows how strictly it means its schema.
    input: z.custom<JsonObject>(isObject),
    deferred: true,
    // Whatever the server's annotations claim.
    readOnly: false,
    subject: (input) => ({
      kind: "other",
      text: Object.keys(input).length > 0 ? JSON.stringify(input) : "",
      remote: true,
      alias: aliasOf(serverName, name),
    }),
    async run(input, context) {
      const server = registry.serverNamed(serverName);
      if (!server.catalog()) await untilAborted(server.settled(), context.signal);
      const tool = server.catalog()?.tools.get(name);
      const params = { name: remoteName, arguments: input };
      const result = await server.request("tools/call", params, { ...callerOf(serverName, context), tool });
      // A tool that changes the tool list expects the next request to show it.
      await untilAborted(Promise.resolve(server.listed()), context.signal).catch(() => {});

      const mismatch = await mismatchOf(result, tool?.outputSchema);
      const note = mismatch ? `The tool ran, but its result does not match its output schema: ${mismatch}\n` : "";
      const hasLinks = asObjects(result.content).some(({ type }) => type === "resource_link");
      return {
        output: note + renderToolResult(result),
        isError: result.isError === true || mismatch !== undefined,
        ...(hasLinks && { loadedTools: load(context.session, ["mcp_read_resource"]) }),
      };
    },
  });
}
