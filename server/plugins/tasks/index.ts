import { XalError } from "../../../lib/errors";
import { describeSubject } from "../../agent/authorize";
import { isInside } from "../../files";
import type { JobRegistry } from "../../jobs/registry";
import { resolveLinks } from "../../permissions/places";
import type { Hooks, Plugin } from "../types";
import { createAgents } from "./agents";
import { tasksConfig } from "./config";
import { createCrew } from "./crew";
import { createMail } from "./mail";
import { agentSection } from "./prompt";
import { profileOf } from "./records";
import { agentTools, parentTools } from "./tools";

/** It must come before compaction, so that reports are in the request when that is measured. */
export function tasksPlugin(jobs: JobRegistry): Plugin {
  const crew = createCrew(jobs);
  return (host) => {
    const limits = host.config.section(["pluginConfig", "tasks"], tasksConfig);
    const mail = createMail(host, crew);
    const agents = createAgents(host, crew, mail, limits);
    const parts = { host, crew, mail, agents };
    const tools = host.launch.interactive ? { primary: parentTools(parts), subagent: agentTools(parts) } : undefined;

    const hooks: Hooks = {
      beforeRequest: ({ session, signal }) =>
        session.parent && profileOf(session)
          ? agents.admit(session, session.parent, signal)
          : mail.beforeRequest(session),

      beforeTool({ tool, input, subject, context: { session } }) {
        const stint = crew.stints.get(session.id);
        const what = stint && (tool.label?.(input) ?? describeSubject(subject, session.cwd));
        const deny = stint?.admitCall(`${tool.name} ${what}`);
        return deny ? { deny } : undefined;
      },

      // A task often names files by their paths in the parent's folder.
      async aroundTool({ subject, writes = [], context: { session } }, run) {
        if (profileOf(session)?.access !== "worktree") return run();
        const stray = (subject.kind === "write" ? [subject.path] : writes)
          .map((path) => resolveLinks(path))
          .find((path) => isInside(host.root, path) && !isInside(session.cwd, path));
        if (stray) throw new XalError(`${stray} is your parent's. Change your own copy, under ${session.cwd}.`);
        return run();
      },

      turnEnd: ({ session }) => mail.turnEnd(session),

      async turnSettled(session, outcome) {
        crew.lingering.delete(session.id);
        if (outcome === "turn_interrupted")
          await Promise.all(crew.stintsUnder(session).map((each) => each.stop("xal")));
      },
    };

    return {
      hooks,
      tools: (session) => tools?.[session.kind] ?? [],
      prompt(session) {
        if (!session.parent) return [];
        // An agent that is only being measured has no profile.
        const access = profileOf(session)?.access ?? (session.state().mode === "plan" ? "read" : "write");
        return [agentSection(host, session.parent, access)];
      },
    };
  };
}
