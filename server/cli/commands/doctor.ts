import { messageOf } from "../../../lib/errors";
import type { CliContext, Register } from "../context";
import { print, printable } from "../print";
import type { Finding } from "./doctor-checks";

const MARKS = { ok: "✓", note: "·", problem: "✗" };

/** Prints what a check finds, and returns whether that is free of problems. */
async function report(title: string, check: () => Finding[] | Promise<Finding[]>): Promise<boolean> {
  const findings = await Promise.resolve()
    .then(check)
    .catch((error: unknown): Finding[] => [{ level: "problem", text: messageOf(error) }]);
  const lines = findings.map(({ level, text, remedy }) =>
    `  ${MARKS[level]} ${text}${remedy ? `\n${remedy}` : ""}`.replaceAll("\n", "\n    "),
  );
  if (lines.length > 0) print(printable([title, ...lines].join("\n")));
  const isSound = findings.every(({ level }) => level !== "problem");
  if (!isSound) process.exitCode = 1;
  return isSound;
}

async function examine(context: CliContext): Promise<void> {
  const checks = await import("./doctor-checks");
  const isServing = await report("Server", () => checks.checkServer(context));
  await report("Home", () => checks.checkHome(context.home));
  await report("Git", () => checks.checkGit(context));
  if (!isServing) return print("The other checks need the server.");
  const isOpen = await report("Workspace", () =>
    context.inWorkspace(async (api, workspace) => {
      await report("Workspace", () => checks.checkWorkspace(workspace));
      await report("Connections", () => checks.checkConnections(api, workspace));
      await report("Language servers", () => checks.checkLanguageServers(api, workspace));
      await report("MCP servers", () => checks.checkMcpServers(api, workspace.id));
      return [];
    }),
  );
  if (!isOpen) print("The other checks need that corrected.");
}

export const registerDoctor: Register = (program, context) => {
  program
    .command("doctor")
    .description("check the home, Git, connections, language servers and MCP servers")
    .action(() => examine(context));
};
