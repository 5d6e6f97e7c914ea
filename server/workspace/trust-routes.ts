import { Hono } from "hono";
import * as z from "zod";
import { ok, validate } from "../http/validate";
import { savedRulesOf } from "../permissions/saved-rules";
import type { Redactor } from "../permissions/types";
import { projectRootOf, resolveFolder } from "./root";
import type { Trust } from "./trust";

const directory = z.object({ cwd: z.string() });
const decision = directory.extend({ trusted: z.boolean(), fingerprint: z.string().optional() });

function rootAt(cwd: string): string {
  return projectRootOf(resolveFolder(cwd));
}

/** Addressed by directory, so that they work while a workspace cannot open. */
export function trustRoutes(trust: Trust, redactor: Redactor) {
  const reportOn = async (root: string) => redactor.json(await trust.report(root));
  const rulesAt = (cwd: string) => savedRulesOf(trust.home, rootAt(cwd));
  return new Hono()
    .get("/trust", validate("query", directory), async (c) => ok(c, await reportOn(rootAt(c.req.valid("query").cwd))))
    .put("/trust", validate("json", decision), async (c) => {
      const { cwd, trusted, fingerprint } = c.req.valid("json");
      const root = rootAt(cwd);
      if (trusted) trust.grant(root, fingerprint);
      else trust.revoke(root);
      return ok(c, await reportOn(root));
    })
    .get("/saved-rules", validate("query", directory), (c) =>
      ok(c, [...(rulesAt(c.req.valid("query").cwd).list() ?? [])]),
    )
    .delete("/saved-rules", validate("query", directory.extend({ rule: z.string() })), (c) => {
      const { cwd, rule } = c.req.valid("query");
      const rules = rulesAt(cwd);
      rules.remove(rule);
      return ok(c, [...(rules.list() ?? [])]);
    });
}
