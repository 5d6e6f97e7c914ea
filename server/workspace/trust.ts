import { homedir } from "node:os";
import { relative } from "node:path";
import * as z from "zod";
import { messageOf, XalError } from "../../lib/errors";
import { valueAt } from "../../lib/json";
import type { Json, Warning } from "../../lib/protocol/events";
import type { TrustItem, TrustReport } from "../../lib/protocol/trust";
import type { TrustState } from "../../lib/protocol/workspace";
import { displayPath, stampOf, statsOf } from "../files";
import { resolveLinks } from "../permissions/places";
import { digestOf, type ProjectStore, projectStore } from "../permissions/project-store";
import { configPaths, readConfigFile } from "./config";
import { type CodeFile, createCodeFinder } from "./trust-code";
import { isPresent, type Source, sourcesOf } from "./trust-contents";
import { describeServer, entriesOf, type Grant, grantsOf, pluginsOf, restrictionsOf, settingsOf } from "./trust-grants";

const NAMED_FILES = 8;

const decisionSchema = z.object({
  trusted: z.boolean(),
  /** The id of every grant that the user has approved, so that switching between branches asks once. */
  grants: z.array(z.string()),
  restrictions: z.array(z.string()),
  /** The same for every version of a plugin's file. Without it, what is approved is the code as it then was. */
  code: z.array(z.string()).optional(),
});
type Decision = z.infer<typeof decisionSchema>;

interface Reading {
  data: Json;
  grants: Grant[];
  restrictions: string[];
  problem?: string;
}

interface Project {
  store: ProjectStore<Decision>;
  sources(): Source[];
  configuration(): Reading;
  code(): CodeFile[];
}

export interface Trust {
  readonly home: string;
  stateOf(root: string): TrustState;
  report(root: string): Promise<TrustReport>;
  /** With a fingerprint, refuses unless the configuration and its plugins are still those that were reported. */
  grant(root: string, fingerprint?: string): void;
  revoke(root: string): void;
  /** Runs Xal's own edit of a project's configuration, which is no reason to ask again. */
  keepThrough(root: string, write: () => void): void;
  /** What is not loaded for want of trust. */
  leftOut(root: string): Warning[];
}

export function createTrust({ home, changed }: { home: string; changed(topic: string): void }): Trust {
  const projects = new Map<string, Project>();

  function projectAt(root: string): Project {
    const project = projects.get(root) ?? openProject(home, root);
    projects.set(root, project);
    return project;
  }

  function stateOf(root: string): TrustState {
    const { store, configuration } = projectAt(root);
    const decision = store.read();
    if (!decision?.trusted) return decision ? "untrusted" : "undecided";
    const reading = configuration();
    const gained =
      reading.grants.some(({ id }) => !decision.grants.includes(id)) || unapprovedCode(projectAt(root)).length > 0;
    return gained || lostRestrictions(decision, reading).length > 0 ? "changed" : "trusted";
  }

  function approve(root: string): void {
    const { store, configuration, code } = projectAt(root);
    const { grants, restrictions } = configuration();
    const ids = new Set([...(store.read()?.grants ?? []), ...grants.map(({ id }) => id)]);
    const versions = new Set([...(store.read()?.code ?? []), ...code().map(({ id }) => id)]);
    store.write({ trusted: true, grants: [...ids], restrictions, code: [...versions] });
  }

  return {
    home,
    stateOf,
    async report(root) {
      const { libraryItems } = await import("./trust-library");
      const project = projectAt(root);
      const { store, sources, configuration } = project;
      // Taken together with what is listed below, before anything is waited for.
      const [state, fingerprint] = [stateOf(root), fingerprintOf(project)];
      const [code, changedCode] = [project.code(), unapprovedCode(project)];
      const reading = configuration();
      const decision = store.read();
      const problems = reading.problem ? [reading.problem] : [];
      const items: TrustItem[] = [
        ...reading.grants.map(({ id, ...item }): TrustItem => {
          const isNew = decision?.trusted && !decision.grants.includes(id);
          const own = ({ plugin }: CodeFile): boolean => item.kind === "plugin" && plugin === item.name;
          if (!isNew && changedCode.some(own)) {
            return { ...item, detail: `changed code in ${nameFiles(root, changedCode.filter(own))}`, isNew: true };
          }
          const detail = code.some(own) ? `runs ${nameFiles(root, code.filter(own))}` : item.detail;
          return isNew ? { ...item, detail, isNew } : { ...item, detail };
        }),
        ...(decision ? lostRestrictions(decision, reading) : []).map(
          (detail): TrustItem => ({ kind: "permission", name: "Rule removed", detail, isNew: true }),
        ),
        ...settingsOf(reading.data),
      ];
      for (const source of sources()) {
        if (source.kind === "prompt" || source.kind === "skill") items.push(...(await libraryItems(root, source)));
        if (source.kind !== "mcp") continue;
        const { data, problem } = readJson(source.path);
        if (problem) problems.push(problem);
        for (const [name, server] of entriesOf(valueAt(data, ["mcpServers"]) ?? valueAt(data, ["servers"]) ?? data)) {
          if (entriesOf(server).length > 0) items.push({ kind: "mcp", name, detail: describeServer(server) });
        }
      }
      return { root, state, items, problems, fingerprint };
    },
    grant(root, fingerprint) {
      if (fingerprint !== undefined && fingerprint !== fingerprintOf(projectAt(root))) {
        throw new XalError("The project's configuration changed while you were reading it. Look at it again.", 409);
      }
      approve(root);
      changed("workspaces");
    },
    revoke(root) {
      projectAt(root).store.write({ trusted: false, grants: [], restrictions: [] });
      changed("workspaces");
    },
    keepThrough(root, write) {
      const wasTrusted = stateOf(root) === "trusted";
      write();
      if (wasTrusted) approve(root);
    },
    leftOut(root) {
      const state = stateOf(root);
      const present = state === "trusted" ? [] : projectAt(root).sources().filter(isPresent);
      if (present.length === 0) return [];
      const why =
        state === "changed"
          ? "This project's configuration or plugin code has changed since you trusted it"
          : "This project is not trusted";
      const names = present.map(({ path }) => relative(root, path)).join(", ");
      return [{ text: `${why}, so Xal left out ${names} and language servers. Review it with \`xal trust\`.` }];
    },
  };
}

function openProject(home: string, root: string): Project {
  const sources = () => sourcesOf({ home, root, userHome: homedir() });
  const path = configPaths(home, root).project;
  let cached: { stamp: string; reading: Reading } = { stamp: "", reading: { data: {}, grants: [], restrictions: [] } };
  const findCode = createCodeFinder(root);

  function configuration(): Reading {
    const stamp = stampOf(path);
    if (stamp !== cached.stamp) {
      const isProjects = sources().some(({ kind }) => kind === "configuration");
      const { data, problem } = isProjects ? readJson(path) : { data: {}, problem: undefined };
      cached = { stamp, reading: { data, problem, grants: grantsOf(data), restrictions: restrictionsOf(data) } };
    }
    return cached.reading;
  }

  return {
    store: projectStore({ home, root: resolveLinks(root), name: "trust" }, decisionSchema),
    sources,
    configuration,
    code: () => findCode(pluginsOf(configuration().data)),
  };
}

function unapprovedCode({ store, code }: Project): CodeFile[] {
  const decision = store.read();
  if (!decision?.trusted) return [];
  const approved = decision.code;
  if (approved) return code().filter(({ id }) => !approved.includes(id));
  // No checkout or archive can set a file's change time back.
  return code().filter(({ path }) => (statsOf(path)?.ctimeMs ?? Infinity) >= (statsOf(store.path)?.mtimeMs ?? 0));
}

function nameFiles(root: string, files: CodeFile[]): string {
  const names = files.slice(0, NAMED_FILES).map(({ path }) => displayPath(root, path));
  return `${names.join(", ")}${files.length > NAMED_FILES ? ` and ${files.length - NAMED_FILES} more` : ""}`;
}

function readJson(path: string): { data: Json; problem?: string } {
  try {
    return { data: readConfigFile(path) };
  } catch (error) {
    return { data: {}, problem: messageOf(error) };
  }
}

/** A file that cannot be read has lost nothing yet: the workspace refuses to open, and says why. */
function lostRestrictions(decision: Decision, reading: Reading): string[] {
  return reading.problem ? [] : decision.restrictions.filter((rule) => !reading.restrictions.includes(rule));
}

function fingerprintOf({ configuration, code }: Project): string {
  const { grants, restrictions } = configuration();
  return digestOf(JSON.stringify([[...grants, ...code()].map(({ id }) => id), restrictions]));
}
