import type { Command } from "commander";

/** The `list` that a bare command runs. Any unknown word lands there too, so it says which are known. */
export function defaultList(parent: Command): Command {
  return parent
    .command("list", { isDefault: true })
    .allowExcessArguments()
    .hook("preAction", (list) => {
      if (list.args.length === 0) return;
      const known = parent.commands.map((command) => command.name()).join(", ");
      list.error(`error: \`xal ${parent.name()}\` does not take "${list.args[0]}". Its commands are: ${known}.`);
    });
}
