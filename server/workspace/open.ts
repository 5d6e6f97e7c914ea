import type { SessionControl, Workspace } from "../agent/types";
import { fetchFor } from "../net/fetch";
import { createPermissions } from "../permissions";
import { secretsOf } from "../permissions/redactor";
import type { Redactor } from "../permissions/types";
import type { PluginHost } from "../plugins/types";
import type { Profiler } from "../profiler/types";
import type { Models } from "../providers/types";
import { configOf, configPaths, editConfigFile } from "./config";
import { defaultsSchema } from "./config-schema";
import type { Trust } from "./trust";
import type { Children, Config, Env, Launch, Pool } from "./types";

export interface WorkspaceServices {
  home: string;
  children: Children;
  pool: Pool;
  redactor: Redactor;
  trust: Trust;
  changed(topic: string): void;
  report(error: unknown): void;
  modelsFor(options: { launch?: Launch; env: Env; config: Config; timeZone?: string; profiler?: Profiler }): Models;
  controlFor(workspace: () => Workspace): SessionControl;
  /** Adds to `plugins` as it goes, so that those already made are disposed of if a later one fails. */
  loadPlugins(host: PluginHost, plugins: Workspace["plugins"][number][]): Promise<void>;
}

export interface OpenWorkspace extends Workspace {
  /** Whether a turn or a job holds it. */
  inUse(): boolean;
  /** Disposes of it once nothing holds it. */
  retire(): void;
  dispose(): Promise<void>;
}

export interface Opening {
  id: string;
  launch: Launch;
  root: string;
  profiler?: Profiler;
  reload(): void;
}

/** Reads a launch's configuration and makes its plugins. */
export async function openWorkspace(
  services: WorkspaceServices,
  { id, launch, root, profiler, reload }: Opening,
): Promise<OpenWorkspace> {
  const { home, children, pool, redactor, trust, changed, report } = services;
  const { env } = launch;
  const trusted = trust.stateOf(root) === "trusted";
  const paths = configPaths(home, root);
  const config = configOf(home, root, trusted);
  redactor.add(secretsOf(config, env));
  const permissions = createPermissions({ home, root, env, config });
  const defaults = config.section(["defaults"], defaultsSchema);
  if (!permissions.modes.some(({ name }) => name === defaults.mode)) {
    throw config.error(
      ["defaults", "mode"],
      `there is no such mode. Choose from ${permissions.modes.map(({ name }) => name).join(", ")}.`,
    );
  }

  const plugins: Workspace["plugins"][number][] = [];
  let holds = 0;
  let retired = false;
  let disposed: Promise<void> | undefined;

  function dispose(): Promise<void> {
    disposed ??= Promise.all(
      plugins.map((plugin) =>
        Promise.resolve()
          .then(() => plugin.dispose?.())
          .catch(report),
      ),
    ).then(() => {});
    return disposed;
  }

  const host: PluginHost = {
    home,
    launch,
    root,
    trusted,
    config,
    children,
    pool,
    redactor,
    permissions,
    profiler,
    changed,
    reload,
    models: services.modelsFor({ launch, env, config, timeZone: launch.timeZone, profiler }),
    sessions: services.controlFor(() => workspace),
    fetch: fetchFor(env),
    reservedCommands: () =>
      new Set(
        plugins.flatMap((plugin) => plugin.commands?.() ?? []).flatMap(({ name, origin }) => (origin ? [] : [name])),
      ),
    async editConfig(scope, edits) {
      const write = (): void => editConfigFile(paths[scope], scope, edits);
      if (scope === "project") trust.keepThrough(root, write);
      else write();
      reload();
    },
    hold() {
      holds++;
      let released = false;
      return () => {
        if (!released && --holds === 0 && retired) void dispose();
        released = true;
      };
    },
  };

  const workspace: OpenWorkspace = {
    id,
    host,
    defaults,
    plugins,
    dispose,
    inUse: () => holds > 0,
    retire() {
      retired = true;
      if (holds === 0) void dispose();
    },
  };

  try {
    await services.loadPlugins(host, plugins);
  } catch (error) {
    await dispose();
    throw error;
  }
  return workspace;
}
