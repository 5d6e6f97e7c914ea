import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../../../lib/client";
import { XalError } from "../../../lib/errors";
import { describeServers } from "../../../lib/mcp-status";
import type { McpServerInfo } from "../../../lib/protocol/mcp";
import type { McpRoutes } from "../../plugins/mcp/routes";
import { openBrowser } from "../browser";
import type { Register } from "../context";
import { note, print, printable } from "../print";
import { defaultList } from "./default-list";

const POLL_MS = 250;

function printServers(servers: McpServerInfo[], json = false): void {
  print(json ? JSON.stringify(servers, null, 2) : printable(describeServers(servers)));
}

export const registerMcp: Register = (program, context) => {
  const withMcp = (work: (call: Call<McpRoutes>) => Promise<void>) =>
    context.inWorkspace((api, workspace) => {
      for (const { text, path } of workspace.warnings) if (path?.endsWith(".mcp.json")) note(text);
      return work(api.plugin<McpRoutes>(workspace.id, "mcp"));
    });
  const howToAdd = `\nTo add a server, put it under pluginConfig.mcp.servers in ${join(context.home, "config.json")},\nor in the project's .mcp.json and then run \`xal\` there to approve it.`;
  const mcp = program
    .command("mcp")
    .description("list and reconnect MCP servers, and sign in to them")
    .addHelpText("after", howToAdd);

  defaultList(mcp)
    .showHelpAfterError(howToAdd)
    .description("connect to each server and show what it has")
    .option("--json", "print JSON, with tool names and recent output")
    .action(({ json }: { json?: boolean }) =>
      withMcp(async (call) => printServers(await call("GET /servers", { query: { wait: "true" } }), json)),
    );

  mcp
    .command("reconnect [server]")
    .description("reconnect one server, or all")
    .action((server?: string) =>
      withMcp(async (call) => {
        const servers = await call("POST /reconnect", { json: { server } });
        printServers(servers);
        if (servers.some(({ status }) => status === "failed" || status === "sign-in")) process.exitCode = 1;
      }),
    );

  mcp
    .command("login <server>")
    .description("sign in to an HTTP server through the browser")
    .action((name: string) =>
      withMcp(async (call) => {
        const { url } = await call("POST /servers/:name/sign-in", { param: { name } });
        print(`Open this address to sign in to ${name}:\n${url}`);
        openBrowser(url, context.env);
        for (;;) {
          await sleep(POLL_MS);
          const server = (await call("GET /servers", { query: {} })).find((listed) => listed.name === name);
          if (server?.signInUrl === url) continue;
          if (server?.status === "connected" && !server.error) return printServers([server]);
          throw new XalError(server?.error ?? "The sign-in was not finished.");
        }
      }),
    );

  mcp
    .command("logout <server>")
    .description("forget the stored sign-in of a server")
    .action((name: string) =>
      withMcp(async (call) => {
        await call("DELETE /servers/:name/sign-in", { param: { name } });
        print(`Signed out of ${name}.`);
      }),
    );
};
