import { Hono } from "hono";
import * as z from "zod";
import { XalError } from "../../lib/errors";
import { type FileDiff, REVIEW_SCOPES, type Review, type ReviewScope } from "../../lib/protocol/review";
import type { Session } from "../agent/types";
import { ok, validate } from "../http/validate";
import type { PluginHost } from "../plugins/types";
import { patchBetween } from "../tools/patch";
import { isBinary } from "../tools/paths";
import { viewOf } from "../tools/splice";
import type { Comparison } from "./types";
import { workingTreeChanges } from "./working-tree";

const MAX_FILES = 1000;
const scopeQuery = z.object({ scope: z.enum(REVIEW_SCOPES).default("turn") });

export type Recorded = (session: Session, scope: "turn" | "session", only?: string) => Promise<Comparison[]>;
export type ReviewRoutes = ReturnType<typeof reviewRoutes>;

export function reviewRoutes(host: PluginHost, recorded: Recorded) {
  function changesOf(id: string, scope: ReviewScope, only?: string): Promise<Comparison[]> {
    const session = host.sessions.get(id);
    return scope === "tree" ? workingTreeChanges(host, session.cwd, only) : recorded(session, scope, only);
  }

  async function diffOf({ contents }: Comparison): Promise<FileDiff> {
    const [before, after] = await contents();
    if (!before || !after) return { problem: "Its content is too large to show, or was not saved." };
    if (isBinary(before) || isBinary(after)) return { problem: "It is not a text file." };
    // Redacted before the comparison, which would break up a secret of several lines.
    const diff = await patchBetween(host.redactor.text(viewOf(before)), host.redactor.text(viewOf(after)));
    return diff.patch ? diff : { problem: "No line differs." };
  }

  return new Hono()
    .get("/sessions/:id/files", validate("query", scopeQuery), async (c) => {
      const all = (await changesOf(c.req.param("id"), c.req.valid("query").scope)).sort((a, b) =>
        a.path < b.path ? -1 : 1,
      );
      const files = all.slice(0, MAX_FILES).map(({ path, change, revision }) => ({ path, change, revision }));
      return ok<Review>(c, { files: host.redactor.json(files), total: all.length });
    })
    .get("/sessions/:id/diff", validate("query", scopeQuery.extend({ path: z.string().min(1) })), async (c) => {
      const { scope, path } = c.req.valid("query");
      const file = (await changesOf(c.req.param("id"), scope, path)).find((each) => each.path === path);
      if (!file) throw new XalError(`${path} has no changes.`, 404);
      return ok(c, await diffOf(file));
    });
}
