import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Hono } from "hono";
import * as z from "zod";
import { XalError } from "../../../lib/errors";
import { configEditRequest, launchRequest } from "../../../lib/protocol/requests";
import type { ModelRef } from "../../../lib/protocol/session";
import type { CommandInfo, WorkspaceInfo } from "../../../lib/protocol/workspace";
import { commandsOf, refreshPlugins } from "../../agent/dispatch";
import { checkMode } from "../../agent/settings";
import type { Workspace } from "../../agent/types";
import { displayPath, readText } from "../../files";
import type { PluginParts } from "../../plugins/types";
import type { Store } from "../../sessions/store";
import { defaultsSchema } from "../../workspace/config-schema";
import type { Launches } from "../../workspace/launches";
import { workspaceIdOf } from "../../workspace/root";
import type { Trust } from "../../workspace/trust";
import { type NodeBindings, wholeRequest } from "../adapter";
import { passFailuresOn } from "../api";
import { ok, validate } from "../validate";

const PATIENCE_MS = 30;

type PluginApp = ReturnType<NonNullable<PluginParts["routes"]>>;

export function workspaceRoutes({
  launches,
  store,
  trust,
  flushLedger,
}: {
  launches: Launches;
  store: Store;
  trust: Trust;
  flushLedger(): void;
}) {
  const pluginApps = new WeakMap<PluginParts, PluginApp>();

  async function describe(workspace: Workspace): Promise<WorkspaceInfo> {
    const { id, host, plugins, defaults } = workspace;
    // A page need not wait for a large library to be read, only for what decides which dialog comes first.
    const refreshed = plugins.map(async ({ refresh, pendingView }) => {
      const done = refresh?.();
      await (host.launch.interactive && !pendingView && done ? Promise.race([done, sleep(PATIENCE_MS)]) : done);
    });
    await Promise.all(refreshed);
    const warnings = [...trust.leftOut(host.root), ...plugins.flatMap((plugin) => plugin.warnings?.() ?? [])];
    let chosen: ModelRef | undefined;
    try {
      chosen = host.models.choose();
    } catch (error) {
      if (!(error instanceof XalError)) throw error;
      warnings.push({ text: error.message });
    }
    return host.redactor.json({
      id,
      folderId: workspaceIdOf(host.launch.cwd),
      cwd: host.launch.cwd,
      root: host.root,
      trust: trust.stateOf(host.root),
      connected: chosen !== undefined,
      pendingViews: plugins.flatMap((plugin) => plugin.pendingView?.() ?? []),
      modes: host.permissions.modes.map(({ name, base, description }) => ({ name, base, description })),
      defaults: { ...defaults, connection: chosen?.connection, model: chosen?.model },
      warnings,
      profilePath: host.profiler?.path,
    });
  }

  return new Hono<NodeBindings>()
    .get("/workspaces", (c) => ok(c, store.workspaces()))
    .post("/workspaces", validate("json", launchRequest), async (c) =>
      ok(c, await describe(await launches.launch(c.req.valid("json")))),
    )
    .get("/workspaces/:id", async (c) => ok(c, await describe(await launches.get(c.req.param("id")))))
    .delete("/workspaces/:id", async (c) => {
      await launches.end(c.req.param("id"));
      flushLedger();
      return ok(c, {});
    })
    .get("/workspaces/:id/commands", async (c) => {
      const workspace = await launches.get(c.req.param("id"));
      await refreshPlugins(workspace);
      const commands = [...commandsOf(workspace).values()].map(
        ({ name, description, argumentHint, origin }): CommandInfo => ({ name, description, argumentHint, origin }),
      );
      return ok(c, workspace.host.redactor.json(commands));
    })
    .get("/workspaces/:id/prompts", (c) => ok(c, store.promptsOf(c.req.param("id"))))
    .get("/workspaces/:id/config", async (c) => {
      const { host, defaults } = await launches.get(c.req.param("id"));
      return ok(c, { defaults, files: host.config.layers.map(({ scope, path }) => ({ scope, path })) });
    })
    .patch("/workspaces/:id/config", validate("json", configEditRequest), async (c) => {
      const workspace = await launches.get(c.req.param("id"));
      const { scope, edits } = c.req.valid("json");
      // A bad default would keep the workspace, and with it this route, from opening again.
      for (const { path, value } of edits) {
        if (path[0] !== "defaults" || value === undefined) continue;
        const parsed = defaultsSchema.safeParse(
          path.slice(1).reduceRight<unknown>((inner, key) => ({ [key]: inner }), value),
        );
        if (!parsed.success) throw new XalError(z.prettifyError(parsed.error));
        checkMode(parsed.data.mode, workspace);
      }
      await workspace.host.editConfig(scope, edits);
      return ok(c, {});
    })
    .get("/workspaces/:id/file", validate("query", z.object({ path: z.string().min(1) })), async (c) => {
      const { launch, redactor } = (await launches.get(c.req.param("id"))).host;
      const path = resolve(launch.cwd, c.req.valid("query").path);
      const text = readText(path);
      if (text === undefined) throw new XalError(`There is no file ${path}.`, 404);
      if (text.includes("\0")) throw new XalError(`${path} is not a text file.`, 422);
      return ok(c, { path: displayPath(launch.cwd, path), text: redactor.text(text) });
    })
    .all("/workspaces/:id/plugins/:name/*", async (c) => {
      const { id, name } = c.req.param();
      const workspace = await launches.get(id);
      const plugin = workspace.plugins.find((candidate) => candidate.name === name);
      if (!plugin?.routes) throw new XalError(`No plugin named ${name} serves routes in this workspace.`, 404);
      const app = pluginApps.get(plugin) ?? mount(plugin.routes());
      pluginApps.set(plugin, app);
      const url = new URL(c.req.url);
      url.pathname = url.pathname.split("/").slice(6).join("/");
      const request = await wholeRequest(c.env, url);
      const release = workspace.host.hold();
      try {
        return await (await app).fetch(request);
      } finally {
        release();
      }
    });
}

async function mount(routes: PluginApp): Promise<Awaited<PluginApp>> {
  const app = await routes;
  return app instanceof Hono ? passFailuresOn(app, (method, path) => `${method} ${path} in this plugin`) : app;
}
