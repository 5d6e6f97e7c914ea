import type { Session } from "../agent/types";
import { ignoreRulesOf } from "../permissions/ignore-rules";
import { type Places, placesOf, resolveLinks } from "../permissions/places";
import type { Hooks, PluginHost } from "../plugins/types";
import type { Db } from "../sessions/database";
import { createActions, type WithSetting } from "./actions";
import { createCollector } from "./collector";
import { foresee } from "./expected";
import { recordedChanges } from "./recorded";
import { recordTargets, recordTree } from "./recorder";
import { undoRoutes } from "./routes";
import { createUndoStore } from "./store";
import { targetsOf } from "./targets";
import { createTree, type Tree } from "./tree";

export type Engine = ReturnType<typeof createEngine>;
export type Workbench = ReturnType<Engine["benchFor"]>;

/** A task agent that works in its parent's folder is undone with its parent. */
function ownerOf(session: Session): Session {
  return session.parent?.cwd === session.cwd ? ownerOf(session.parent) : session;
}

export function createEngine({ db, home, report }: { db: Db; home: string; report(error: unknown): void }) {
  const store = createUndoStore(db);
  const trees = new Map<string, Tree>();
  const collector = createCollector({ store, home, trees, report });

  function benchFor(host: PluginHost) {
    const leases = new Map<string, { value: { tree: Tree }; release(): void }>();

    const placesAt = (root: string): Places => placesOf({ home, root, env: host.launch.env });

    function treeAt(root: string): Tree {
      const lease =
        leases.get(root) ??
        host.pool.lease(`undo:${root}`, () => {
          const places = placesAt(root);
          const tree = createTree({
            root,
            home: places.home,
            store,
            report,
            ignoreRules: () => ignoreRulesOf(places, root),
          });
          trees.set(root, tree);
          return {
            tree,
            async close() {
              trees.delete(root);
              await tree.unload();
              await collector.collectIfDue();
            },
          };
        });
      leases.set(root, lease);
      return lease.value.tree;
    }

    const withSetting: WithSetting = (session, work) => {
      // Only a task agent's worktree lies outside the launch's project.
      const root = session.parent ? session.cwd : host.root;
      return collector.holdingOff(() => work({ store, home, session, root, tree: treeAt(root) }));
    };

    const record: NonNullable<Hooks["aroundTool"]> = ({ tool, subject, writes, context }, run) => {
      if (subject.kind === "other" && subject.remote) return run();
      const owner = ownerOf(context.session);
      return withSetting(owner, async (setting) => {
        const recording = { ...setting, owner, callId: context.callId, signal: context.signal };
        if (subject.kind === "write") return recordTargets(recording, { paths: [resolveLinks(subject.path)] }, run);
        const targets = writes && (await targetsOf(writes, setting.root, setting.tree.ignoreRules));
        if (targets) return recordTargets(recording, targets, run);
        const command = host.redactor.text(subject.kind === "shell" ? subject.command : tool.name).slice(0, 200);
        const only = writes?.map((path) => resolveLinks(path));
        const line = subject.kind === "shell" && !only ? subject.command : undefined;
        const foresight = foresee(line, owner.cwd, placesAt(setting.root));
        return recordTree(recording, { command, only, foresight }, run);
      });
    };

    const actions = createActions(host, withSetting);
    return {
      actions,
      record,
      routes: () => undoRoutes(actions),
      dispose(): void {
        for (const lease of leases.values()) lease.release();
      },
    };
  }

  return { benchFor, collect: collector.collect, recorded: recordedChanges.bind(undefined, store) };
}
