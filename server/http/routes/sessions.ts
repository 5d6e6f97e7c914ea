import { Hono } from "hono";
import * as z from "zod";
import { XalError } from "../../../lib/errors";
import {
  answerRequest,
  createSessionRequest,
  editQueuedRequest,
  sendRequest,
  updateSessionRequest,
} from "../../../lib/protocol/requests";
import type { SearchHit } from "../../../lib/protocol/session";
import type { Agent } from "../../agent";
import type { LiveSession } from "../../agent/live-session";
import type { JobRegistry } from "../../jobs/registry";
import type { Redactor } from "../../permissions/types";
import { exportSession } from "../../sessions/export";
import { LISTED_BY_DEFAULT } from "../../sessions/listing";
import type { Store } from "../../sessions/store";
import type { Launches } from "../../workspace/launches";
import { ok, okText, validate } from "../validate";

const count = z.coerce.number<number>().int().positive();
const listQuery = z.object({
  workspaceId: z.string().optional(),
  limit: count.max(100_000).default(LISTED_BY_DEFAULT),
  before: count.optional(),
});

interface Parts {
  agent: Agent;
  store: Store;
  launches: Launches;
  redactor: Redactor;
  jobs: JobRegistry;
}

export function sessionRoutes({ agent, store, launches, redactor, jobs }: Parts) {
  const workspaceFor = (session: LiveSession, id?: string) => launches.get(id ?? session.row.workspaceId);

  return new Hono()
    .get("/sessions", validate("query", listQuery), async (c) =>
      ok(c, (await store.list(c.req.valid("query"))).map(agent.summaryOf)),
    )
    .get("/sessions/search", validate("query", z.object({ q: z.string().max(1000) })), async (c) => {
      const hits = await store.search(c.req.valid("query").q);
      return ok(
        c,
        hits.map(({ row, ...hit }): SearchHit => ({ ...hit, session: agent.summaryOf(row) })),
      );
    })
    .post("/sessions", validate("json", createSessionRequest), async (c) => {
      const { workspaceId, ...settings } = c.req.valid("json");
      return ok(c, agent.create(await launches.get(workspaceId), settings).state());
    })
    .get("/sessions/:id", (c) => ok(c, agent.get(c.req.param("id")).state()))
    .patch("/sessions/:id", validate("json", updateSessionRequest), async (c) => {
      const session = agent.get(c.req.param("id"));
      const { title, workspaceId, ...settings } = c.req.valid("json");
      if (workspaceId || Object.keys(settings).length > 0)
        agent.configure(session, await workspaceFor(session, workspaceId), settings);
      if (title) {
        session.update({ title: redactor.text(title) });
        session.announce();
      }
      return ok(c, session.state());
    })
    .delete("/sessions/:id", async (c) => {
      await agent.remove(agent.get(c.req.param("id")));
      return ok(c, {});
    })
    .get("/sessions/:id/log", validate("query", z.object({ before: count.optional() })), (c) =>
      ok(c, agent.get(c.req.param("id")).log.page(c.req.valid("query").before)),
    )
    .get(
      "/sessions/:id/export",
      validate("query", z.object({ format: z.enum(["markdown", "jsonl"]).default("markdown") })),
      async (c) => okText(c, await exportSession(agent.get(c.req.param("id")), c.req.valid("query").format)),
    )
    .post("/sessions/:id/messages", validate("json", sendRequest), async (c) => {
      const session = agent.get(c.req.param("id"));
      const { workspaceId, ...message } = c.req.valid("json");
      return ok(c, await agent.send(session, await workspaceFor(session, workspaceId), message));
    })
    .post("/sessions/:id/interrupt", async (c) => {
      await agent.get(c.req.param("id")).interrupt();
      await jobs.stopAgents(c.req.param("id"));
      return ok(c, {});
    })
    .post("/sessions/:id/queue/send", async (c) => {
      const session = agent.get(c.req.param("id"));
      if (session.queue.length === 0) throw new XalError("No message is waiting.", 409);
      await agent.resume(session, await workspaceFor(session));
      return ok(c, {});
    })
    .patch("/sessions/:id/queue/:clientId", validate("json", editQueuedRequest), async (c) => {
      const session = agent.get(c.req.param("id"));
      await agent.editQueued(session, await workspaceFor(session), c.req.param("clientId"), c.req.valid("json").text);
      return ok(c, {});
    })
    .delete("/sessions/:id/queue/:clientId", async (c) => {
      const session = agent.get(c.req.param("id"));
      await agent.editQueued(session, await workspaceFor(session), c.req.param("clientId"));
      return ok(c, {});
    })
    .post("/sessions/:id/asks/:askId", validate("json", answerRequest), (c) => {
      agent.answer(c.req.param("id"), c.req.param("askId"), c.req.valid("json"));
      return ok(c, {});
    });
}
