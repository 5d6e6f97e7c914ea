import { XalError } from "../../lib/errors";
import type { Config, Env } from "../workspace/types";
import type { Action } from "./action";
import { type Policy, policiesOf } from "./modes";
import { pathAction } from "./paths";
import { type Places, placesOf, resolveLinks, rootOf } from "./places";
import { parseRules, type Rule } from "./rules";
import { savedRulesOf } from "./saved-rules";
import type { PermissionRequest, Permissions } from "./types";
import { verdictOn } from "./verdict";

export function createPermissions(options: { home: string; root: string; env: Env; config: Config }): Permissions {
  const policies = policiesOf(options.config);
  const store = savedRulesOf(options.home, options.root);
  const projectPlaces = placesOf(options);
  let shell: typeof import("./shell") | undefined;
  let parsed: { from?: readonly string[]; rules: Rule[] } = { rules: [] };

  function savedRules(): Rule[] {
    const from = store.list();
    if (from !== parsed.from) parsed = { from, rules: parseRules(from) };
    return parsed.rules;
  }

  function policyOf(mode: string): Policy {
    const policy = policies.find(({ name }) => name === mode);
    if (policy) return policy;
    throw new XalError(`There is no mode "${mode}". Choose one of ${policies.map(({ name }) => name).join(", ")}.`);
  }

  function placesAt(cwd: string): Places {
    const real = resolveLinks(cwd);
    const isWorktree = !rootOf(projectPlaces, real) || real.startsWith(`${projectPlaces.home}/`);
    return isWorktree ? { ...projectPlaces, roots: [real, ...projectPlaces.roots] } : projectPlaces;
  }

  async function actionsOf({ tool, subject, readOnly, cwd }: PermissionRequest): Promise<Action[]> {
    switch (subject.kind) {
      case "read":
      case "write":
        return [pathAction(placesAt(cwd), subject.kind, subject.path, tool)];
      case "shell":
        shell ??= await import("./shell");
        return shell.shellActions(subject.command, cwd, placesAt(cwd));
      case "fetch":
        return [
          { ...(await (await import("./addresses")).fetchAction(tool, subject.url, subject.addresses)), readOnly },
        ];
      case "other": {
        const tools = subject.alias ? [tool, subject.alias] : [tool];
        return [{ tools, subjects: ["", subject.text], readOnly: readOnly && !subject.remote, rule: tool }];
      }
    }
  }

  return {
    modes: policies.map(({ name, base, description, guidance }) => ({ name, base, description, guidance })),
    judge: async (request) => verdictOn(await actionsOf(request), policyOf(request.mode), savedRules()),
    remember: async (rules) => store.add(rules),
    readFilter({ mode, cwd, searched }) {
      const [places, policy, saved] = [placesAt(cwd), policyOf(mode), savedRules()];
      return (path) =>
        path === searched || verdictOn([pathAction(places, "read", path)], policy, saved).decision === "allow";
    },
  };
}
