import { Hono } from "hono";
import * as z from "zod";
import { ok, validate } from "../../http/validate";
import type { Service } from "./service";

export function lspRoutes(service: Service) {
  return new Hono()
    .get("/servers", (c) => ok(c, service.status()))
    .post("/check", async (c) => ok(c, await service.check()))
    .post("/restart", validate("json", z.object({ server: z.string().optional() })), async (c) =>
      ok(c, { message: await service.restart(c.req.valid("json").server) }),
    );
}

export type LspRoutes = ReturnType<typeof lspRoutes>;
