import { XalError } from "../../lib/errors";
import type { Command } from "../plugins/types";
import type { Actions } from "./actions";
import type { Trip } from "./trip";

export function undoCommands(actions: () => Promise<Actions>, interactive: boolean): Command[] {
  const moving = (direction: Trip["direction"], description: string): Command => ({
    name: direction,
    description,
    argumentHint: "[keep|overwrite]",
    async run({ args: [word, ...extra], session }) {
      const conflicts = word?.replace(/^--/, "").toLowerCase();
      if ((conflicts !== undefined && conflicts !== "keep" && conflicts !== "overwrite") || extra.length > 0) {
        throw new XalError(
          `/${direction} takes only "keep" or "overwrite", which say what to do about files that have changed since.`,
        );
      }
      const { plan, move } = await actions();
      if (interactive && !conflicts) {
        const { files, gaps } = await plan(session.id, { direction });
        const needsLook = direction === "undo" ? files.length > 0 : files.some(({ conflict }) => conflict);
        if (needsLook || gaps.length > 0) return { type: "view", view: direction, args: [] };
      }
      return move(session.id, { direction }, { conflicts });
    },
  });

  return [
    moving("undo", "Take back the last message and what it changed"),
    moving("redo", "Bring back what was undone"),
    {
      name: "rewind",
      description: "Go back to any message, files included",
      run: () => ({ type: "view", view: "rewind", args: [] }),
    },
    {
      name: "fork",
      description: "Go on in a copy of this session",
      run: async ({ session }) => (await actions()).fork(session.id, undefined, {}),
    },
  ];
}
