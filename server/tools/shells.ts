import { setImmediate as nextTurnOfLoop } from "node:timers/promises";
import { XalError } from "../../lib/errors";
import type { Session } from "../agent/types";
import type { PluginHost } from "../plugins/types";
import { openShell, type Shell, type ShellCommand, type WaitingShell } from "./shell";

export type Shells = ReturnType<typeof createShells>;

/** Gives each command a fresh shell. Once a turn has run one, its next is started while the model answers. */
export function createShells(host: PluginHost) {
  /** By session. An entry without a shell means that the turn has used its last one. */
  const next = new Map<string, Promise<WaitingShell | undefined> | undefined>();

  return {
    async start({ id, cwd }: Session, command: ShellCommand): Promise<Shell> {
      if (command.command.includes("\0")) throw new XalError("A command cannot hold a NUL character.");
      const started = next.get(id);
      // That file runs when bash starts, so it must not run early, or for a command that never comes.
      if (!host.launch.env.BASH_ENV) next.set(id, undefined);
      const spare = await started;
      if (spare?.isFit()) return spare.run(command);
      spare?.dismiss();
      return (await openShell(host, cwd)).run(command);
    },

    prepare({ id, cwd }: Session): void {
      if (!next.has(id) || next.get(id)) return;
      // After the request has gone out. If this fails, the command's own attempt reports why.
      const opening = nextTurnOfLoop().then(() => openShell(host, cwd));
      next.set(
        id,
        opening.catch(() => undefined),
      );
    },

    dismiss({ id }: Session): void {
      void next.get(id)?.then((spare) => spare?.dismiss());
      next.delete(id);
    },
  };
}
