import { Hono } from "hono";
import * as z from "zod";
import { ok, validate } from "../http/validate";
import type { Db } from "../sessions/database";
import { createArchive } from "./archive";
import { createJobRegistry } from "./registry";

const listQuery = z.object({ sessionId: z.string().optional() });
const outputQuery = z.object({ after: z.coerce.number<number>().int().min(0).default(0) });

export function createJobs({ db, changed }: { db: Db; changed(topic: string): void }) {
  const registry = createJobRegistry(createArchive(db), changed);
  const routes = new Hono()
    .get("/jobs", validate("query", listQuery), (c) => ok(c, registry.listWithEarlier(c.req.valid("query").sessionId)))
    .get("/jobs/:id/output", validate("query", outputQuery), (c) =>
      ok(c, registry.output(c.req.param("id"), c.req.valid("query").after)),
    )
    .post("/jobs/stop-agents", validate("json", z.object({ sessionId: z.string() })), async (c) => {
      await registry.stopAgents(c.req.valid("json").sessionId);
      return ok(c, {});
    })
    .post("/jobs/:id/stop", async (c) => ok(c, await registry.stop(c.req.param("id"))));
  return { ...registry, routes };
}
