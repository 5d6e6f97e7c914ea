import "./zod-settings";
import { rm } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { messageOf, XalError } from "../lib/errors";
import { type Agent, createAgent } from "./agent";
import { outputFolderOf } from "./agent/tool-runner";
import { answerWith } from "./http/adapter";
import { createBaseApp } from "./http/api";
import { createChanges } from "./http/changes";
import { createGuard } from "./http/guard";
import { answerOn } from "./http/listener";
import type { Pages } from "./http/pages";
import { type ServerStatus, serverRoutes } from "./http/routes/server";
import { sessionRoutes } from "./http/routes/sessions";
import { workspaceRoutes } from "./http/routes/workspaces";
import { createStreams } from "./http/streams";
import { claimHome } from "./instance";
import { createJobs } from "./jobs";
import { createLifecycle } from "./lifecycle";
import { createRedactor } from "./permissions/redactor";
import { builtinPlugins } from "./plugins/builtin";
import { compactionPlugin } from "./plugins/compaction";
import { goalsPlugin } from "./plugins/goals";
import { loadPlugins } from "./plugins/load";
import { tasksPlugin } from "./plugins/tasks";
import { promptBudgetPlugin } from "./profiler/budget-plugin";
import { createProviders } from "./providers";
import { connectionRoutes } from "./providers/routes";
import { reviewPlugin } from "./review";
import { openDatabase } from "./sessions/database";
import { createStore } from "./sessions/store";
import { version2Routes } from "./sessions/version-2";
import { coreTools } from "./tools";
import { createUndo } from "./undo";
import { createUsage } from "./usage";
import { createLedger } from "./usage/ledger";
import { createChildren } from "./workspace/children";
import { createLaunches } from "./workspace/launches";
import { createPool } from "./workspace/pool";
import { createTrust } from "./workspace/trust";
import { trustRoutes } from "./workspace/trust-routes";
import type { Env } from "./workspace/types";

const dev = XAL_BUILD === "dev";

export type ApiRoutes = Awaited<ReturnType<typeof serve>>;

export interface ServeOptions {
  home: string;
  host?: string;
  port?: number;
  background?: boolean;
  beforeExit?(): void;
}

/** Puts the parts together, and serves until told to stop. */
export async function serve({ home, host = "127.0.0.1", port, background = false, beforeExit }: ServeOptions) {
  const instance = claimHome(home);
  // Listening first lets a waiting command connect while the rest is put together, so nothing below may await.
  const server = createServer({ keepAliveTimeout: 65_000 }).unref();
  await instance.listen(server, { host, port });
  // Copied before Next.js adds to it.
  const env = { ...process.env } as Env;
  const redactor = createRedactor();
  redactor.add([instance.token]);

  function report(error: unknown): void {
    process.stderr.write(
      `${redactor.text((!(error instanceof XalError) && error instanceof Error && error.stack) || messageOf(error))}\n`,
    );
  }
  function explain(error: unknown): { status: number; error: string } {
    const expected = error instanceof XalError;
    if (!expected) report(error);
    return { status: expected ? error.status : 500, error: redactor.text(messageOf(error)) };
  }

  const changes = createChanges();
  const { changed, watched } = changes;
  const db = openDatabase(join(home, "xal.db"), join(__dirname, "migrations"));
  const store = createStore(db);
  const children = createChildren({ home });
  const pool = createPool(report);
  const trust = createTrust({ home, changed });
  const ledger = createLedger({ home, changed });
  const providers = createProviders({ home, redactor, ledger, changed });
  const jobs = createJobs({ db, changed });
  const usage = createUsage({ home });
  const undo = createUndo({ db, home, report });
  // Compaction must see what every other hook adds to a request, and undo only what the tool itself changed.
  const plugins = {
    first: {
      tools: coreTools(jobs),
      tasks: tasksPlugin(jobs),
      usage: usage.plugin,
      "prompt-budget": promptBudgetPlugin,
      review: reviewPlugin(undo.recorded),
      ...builtinPlugins,
      goals: goalsPlugin(jobs),
    },
    last: { compaction: compactionPlugin, undo: undo.plugin },
  };

  const launches = createLaunches({
    ...{ home, store, children, pool, redactor, trust, changed, watched, report },
    surroundings: { env },
    modelsFor: providers.modelsFor,
    createProfiler: async () => (await import("./profiler")).createProfiler({ home, report }),
    controlFor: (workspace) => agent.controlFor(workspace),
    loadPlugins: (pluginHost, loaded) => loadPlugins(plugins, pluginHost, loaded),
  });
  async function forget(...sessionIds: string[]): Promise<void> {
    if (sessionIds.length > 0) await undo.collect();
    for (const id of sessionIds) await rm(outputFolderOf(home, id), { recursive: true, force: true });
  }
  const agent: Agent = createAgent({
    ...{ store, redactor, changed, forget, report },
    workspaceOf: launches.get,
    stopJobs: jobs.stopAll,
  });

  const guard = createGuard({ token: instance.token, host });
  const streams = createStreams(agent, changes);
  const startedAt = Date.now();
  let pages: Promise<Pages> | undefined;

  const status = (): ServerStatus => ({
    ...{ pid: process.pid, version: XAL_VERSION, build: XAL_BUILD, startedAt, background },
    runningTurns: agent.runningTurns(),
    streams: streams.count(),
    busy: launches.inUse(),
  });

  const { stop, touch } = createLifecycle({
    parts: () => [server, agent, jobs, launches, pool, children, usage, providers],
    lastSteps: [ledger.flush, () => db.close(), () => beforeExit?.(), instance.release],
    leaveWhenIdle: background
      ? { seconds: Number(env.XAL_IDLE_SECONDS), isActive: () => launches.inUse() || streams.count() > 0 }
      : undefined,
    report,
  });

  const version2 = version2Routes({
    ...{ home, env, db, store, redactor, trust },
    modelsFor: providers.modelsFor,
    sessionOf: agent.get,
    openWorkspace: launches.get,
  });
  const hostOf = async (id: string) => (await launches.get(id)).host;
  const flushLedger = ledger.flush;
  const app = createBaseApp()
    .route("/", serverRoutes({ status, issueTicket: guard.issueTicket, flushLedger, stop }))
    .route("/", version2)
    .route("/", sessionRoutes({ agent, store, launches, redactor, jobs }))
    .route("/", workspaceRoutes({ launches, store, trust, flushLedger }))
    .route("/", connectionRoutes(providers, hostOf))
    .route("/", trustRoutes(trust, redactor))
    .route("/", jobs.routes)
    .route("/", usage.routes);

  answerOn(server.ref(), {
    ...{ guard, streams, explain },
    api: (request, response) => answerWith(app, request, response),
    pages() {
      pages ??= import("./http/pages").then(({ createPages }) => createPages({ dir: join(__dirname, ".."), dev }));
      return pages;
    },
    onRequest: touch,
  });

  setTimeout(() => forget(...store.removeUnused()).catch(report), 5000).unref();

  return app;
}
