import { Argument } from "commander";
import { groupTrustItems, revealHidden, type TrustReport } from "../../../lib/protocol/trust";
import type { TrustState } from "../../../lib/protocol/workspace";
import type { Register } from "../context";
import { print } from "../print";

const STATES: Record<TrustState, string> = {
  trusted: "is trusted",
  untrusted: "is not trusted",
  undecided: "is not trusted yet",
  changed: "is not trusted: its configuration or plugin code has changed since you trusted it",
};

export const registerTrust: Register = (program, context) => {
  program
    .command("trust")
    .description("show what this project would load, and trust it or not")
    .addArgument(new Argument("[decision]", "decide without being asked").choices(["grant", "revoke"]))
    .action(async (decision?: "grant" | "revoke") => {
      const api = await context.connect();
      const { cwd } = context;
      if (decision) {
        const report = await api.call("PUT /trust", { json: { cwd, trusted: decision === "grant" } });
        print(decision === "grant" ? describe(report) : headline(report));
        return;
      }
      const report = await api.call("GET /trust", { query: { cwd } });
      print(describe(report));
      if (report.state === "trusted") return print("\nRun `xal trust revoke` to withdraw it.");
      if (!process.stdin.isTTY) return print("\nRun `xal trust grant` to trust it.");
      if (!(await confirm("\nTrust this project? [y/N] "))) return;
      print(headline(await api.call("PUT /trust", { json: { cwd, trusted: true, fingerprint: report.fingerprint } })));
    });
};

function headline({ root, state }: TrustReport): string {
  return revealHidden(`${root} ${STATES[state]}.`);
}

function describe(report: TrustReport): string {
  const groups = groupTrustItems(report.items).map(({ title, items }) => {
    const lines = items.map(
      ({ name, detail, isNew }) => `${isNew ? "[new] " : ""}${name}${detail ? `: ${detail}` : ""}`,
    );
    return [title, ...lines.map((line) => line.replaceAll("\n", "\n    "))].join("\n  ");
  });
  const contents =
    groups.length + report.problems.length > 0 ? groups : ["It has no configuration, commands or skills of its own."];
  const servers = "Language servers, which may run a project's code, start only in a trusted project.";
  return revealHidden([headline(report), ...contents, ...report.problems, servers].join("\n\n"));
}

async function confirm(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await new Promise<string>((resolve) => {
    terminal.once("close", () => resolve("")).question(question, resolve);
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
