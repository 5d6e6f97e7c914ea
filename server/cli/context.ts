import type { Command } from "commander";
import type { Api } from "../../lib/client";
import type { WorkspaceInfo } from "../../lib/protocol/workspace";
import type { Connection } from "./transport";

export interface CliContext {
  home: string;
  cwd: string;
  env: Record<string, string>;
  timeZone: string;
  /** This home's server, which is started if need be. */
  server(): Promise<Connection>;
  /** The API of this home's server, which is started if need be. */
  connect(): Promise<Api>;
  /** Runs `work` in a headless launch in the current directory, and ends the launch after it. */
  inWorkspace<Result>(
    work: (api: Api, workspace: WorkspaceInfo) => Promise<Result>,
    launch?: { cwd?: string; mode?: string; profile?: boolean },
  ): Promise<Result>;
}

/** Adds commands. Every start of `xal` loads these files, so anything heavy is imported inside an action. */
export type Register = (program: Command, context: CliContext) => void;
