import type { LspRoutes } from "../../plugins/lsp/routes";
import { describeServers } from "../../plugins/lsp/status-text";
import type { Register } from "../context";
import { print, printable } from "../print";
import { defaultList } from "./default-list";

export const registerLsp: Register = (program, context) => {
  const lsp = program.command("lsp").description("show or restart this workspace's language servers");
  defaultList(lsp)
    .description("show each server's state and roots")
    .option("--json", "print JSON")
    .action((options: { json?: boolean }) =>
      context.inWorkspace(async (api, { id }) => {
        const servers = await api.plugin<LspRoutes>(id, "lsp")("GET /servers");
        print(printable(options.json ? JSON.stringify(servers, null, 2) : describeServers(servers)));
      }),
    );
  lsp
    .command("restart [server]")
    .description("close running servers; the next query starts them again")
    .action((server?: string) =>
      context.inWorkspace(async (api, { id }) => {
        const { message } = await api.plugin<LspRoutes>(id, "lsp")("POST /restart", { json: { server } });
        print(message);
      }),
    );
};
