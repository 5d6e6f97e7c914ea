import type { JobRegistry } from "../jobs/registry";
import type { Plugin } from "../plugins/types";
import { keepsJobs, reportLostCommands } from "./background";
import { bashTool } from "./bash";
import { editTool } from "./edit";
import { globTool } from "./glob";
import { grepTool } from "./grep";
import { readTool } from "./read";
import { createShells } from "./shells";
import type { Tool } from "./types";
import { webfetchTool } from "./webfetch";
import { writeTool } from "./write";

export function coreTools(jobs: JobRegistry): Plugin {
  return (host) => {
    const shells = createShells(host);
    const tools: Tool[] = [
      readTool(host),
      writeTool(host),
      editTool(host),
      bashTool(host, shells, jobs),
      grepTool(host),
      globTool(host),
      webfetchTool(host),
    ];
    return {
      tools: () => tools,
      hooks: {
        beforeRequest({ session }) {
          reportLostCommands(jobs, session);
          shells.prepare(session);
        },
        async turnSettled(session) {
          shells.dismiss(session);
          if (!keepsJobs(host, session)) await jobs.stopAll(session.id);
        },
      },
    };
  };
}
