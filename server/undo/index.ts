import type { Plugin } from "../plugins/types";
import type { Db } from "../sessions/database";
import { undoCommands } from "./commands";
import type { Engine, Workbench } from "./engine";

/** Saves what tools change, and takes it back. Nothing of it loads until a call may write. */
export function createUndo(options: { db: Db; home: string; report(error: unknown): void }) {
  let engine: Promise<Engine> | undefined;
  const load = (): Promise<Engine> => {
    engine ??= import("./engine").then(({ createEngine }) => createEngine(options));
    return engine;
  };

  const plugin: Plugin = (host) => {
    let opened: Promise<Workbench> | undefined;
    const bench = (): Promise<Workbench> => {
      opened ??= load().then((loaded) => loaded.benchFor(host));
      return opened;
    };
    const commands = undoCommands(async () => (await bench()).actions, host.launch.interactive);
    return {
      commands: () => commands,
      routes: async () => (await bench()).routes(),
      hooks: { aroundTool: async (call, run) => (call.readOnly ? run() : (await bench()).record(call, run)) },
      dispose: async () => (await opened)?.dispose(),
    };
  };

  return {
    plugin,
    recorded: async (...args: Parameters<Engine["recorded"]>) => (await load()).recorded(...args),
    /** Frees the contents that only deleted sessions needed. */
    collect: async (): Promise<void> => (await load()).collect(),
  };
}
