import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Context, Hono } from "hono";
import { asText, isObject } from "../../lib/json";
import type { LiveSession } from "../agent/live-session";
import { ok } from "../http/validate";
import type { Redactor } from "../permissions/types";
import type { WorkspaceServices } from "../workspace/open";
import type { Trust } from "../workspace/trust";
import type { Env } from "../workspace/types";
import type { Db } from "./database";
import { LISTED_BY_DEFAULT } from "./listing";
import type { Store } from "./store";
import type { Importer } from "./version-2-import";

export interface Version2Services {
  home: string;
  /** The server's own, for sessions that are listed before any launch. */
  env: Env;
  db: Db;
  store: Store;
  redactor: Redactor;
  trust: Trust;
  modelsFor: WorkspaceServices["modelsFor"];
  sessionOf(id: string): LiveSession;
  openWorkspace(id: string): Promise<unknown>;
}

/** Goes before the session routes, and brings in the version-2 files that each request is about. */
export function version2Routes(services: Version2Services) {
  const folder = join(services.home, "sessions");
  let loading: Promise<Importer> | undefined;

  function importer(): Promise<Importer> | undefined {
    if (!existsSync(folder)) return undefined;
    loading ??= import("./version-2-import").then(({ createImporter }) => createImporter(folder, services));
    return loading;
  }

  async function openLaunch(c: Context, id: string): Promise<void> {
    const body: unknown = await c.req.json().catch(() => undefined);
    const workspaceId = (isObject(body) && asText(body.workspaceId)) || services.store.get(id)?.workspaceId;
    if (workspaceId) await services.openWorkspace(workspaceId);
  }

  async function catchUp(c: Context, files: Importer): Promise<void> {
    const [, , id, action] = c.req.path.split("/");
    const { workspaceId, before, limit, q = "" } = c.req.query();
    if (id === "search") await files.forSearch(q);
    else if (id) await files.forSession(id, action === "messages" ? () => openLaunch(c, id) : undefined);
    else if (c.req.method === "GET")
      await files.forList({ workspaceId, before: Number(before), limit: Number(limit) || LISTED_BY_DEFAULT });
  }

  return new Hono()
    .get("/sessions/problems", async (c) => ok(c, (await importer())?.warnings() ?? []))
    .use("/sessions/*", async (c, next) => {
      const files = importer();
      if (files) await catchUp(c, await files);
      await next();
    });
}
