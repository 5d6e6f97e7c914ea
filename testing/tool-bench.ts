import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { createJobs } from "../server/jobs";
import { createPermissions } from "../server/permissions";
import { createRedactor } from "../server/permissions/redactor";
import { openDatabase } from "../server/sessions/database";
import { coreTools } from "../server/tools";
import { createChildren } from "../server/workspace/children";

/** The core tools on a temporary workspace, called directly. What needs a real session is tested through the CLI. */
export async function toolBench(files = {}, { env: extraEnv = {}, secrets = [], maxOutputBytes = 30_000 } = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "xal-tools-")));
  const [home, cwd] = [join(base, "home"), join(base, "work")];
  const at = (path) => join(cwd, path);
  const put = (path, content) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  };
  mkdirSync(cwd);
  for (const [path, content] of Object.entries(files)) put(path, content);

  const env = { PATH: process.env.PATH, HOME: base, ...extraEnv };
  const config = { layers: [], section: (_, schema) => schema.parse(undefined), sourceOf: () => undefined };
  const children = createChildren({ home });
  const db = openDatabase(join(base, "xal.db"), join(import.meta.dirname, "../server/sessions/migrations"));
  const jobs = createJobs({ db, changed() {} });
  const redactor = createRedactor();
  redactor.add(secrets);
  const pooled = new Map();
  const parts = await coreTools(jobs)({
    home,
    children,
    redactor,
    fetch,
    launch: { cwd, env, interactive: true },
    permissions: createPermissions({ home, root: cwd, env, config }),
    pool: { lease: (key, create) => ({ value: pooled.get(key) ?? pooled.set(key, create()).get(key), release() {} }) },
    hold: () => () => {},
  });
  const values = new Map();
  const notices = [];
  const session = {
    id: "session",
    kind: "primary",
    cwd,
    state: () => ({ mode: "normal" }),
    get: (key) => values.get(key),
    set: (key, value) => values.set(key, value),
    deliver: (notice) => notices.push(notice),
  };
  const tools = parts.tools(session);
  let calls = 0;

  async function call(name, input, context = {}) {
    const tool = tools.find((each) => each.name === name);
    const overflowPath = join(home, "output", `${++calls}.txt`);
    const defaults = { session, signal: new AbortController().signal, maxOutputBytes, emit() {}, async authorize() {} };
    try {
      return { ...(await tool.run(tool.input.parse(input), { ...defaults, overflowPath, ...context })), overflowPath };
    } catch (error) {
      return { output: error.message, isError: true };
    }
  }

  onTestFinished(async () => {
    await jobs.close();
    await children.close();
    db.close();
    rmSync(base, { recursive: true, force: true });
  });
  const text = (path, encoding = "utf8") => readFileSync(at(path), encoding);
  return { call, tools, session, jobs, notices, base, home, cwd, at, put, text };
}
