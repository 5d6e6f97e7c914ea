import type { ChildProcess } from "node:child_process";
import { readFileSync } from "node:fs";
import { XalError } from "../../lib/errors";
import { HOME_TAKEN } from "../exit-status";
import type { ServerStatus } from "../http/routes/server";
import { announcementOf, isAlive, readLog, releaseClaim, spawnServer, startServer } from "./server-process";
import { type Connection, connectTo, type ServerAddress } from "./transport";

const START_MS = 30_000;
const STOP_MS = 20_000;
const POLL_MS = 2;

type RunningServer = Connection & { status: ServerStatus };

const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, POLL_MS));

function addressOf(home: string): ServerAddress | undefined {
  try {
    return JSON.parse(readFileSync(announcementOf(home), "utf8"));
  } catch {
    return undefined;
  }
}

/** This home's server, if one answers. What a crashed one left behind is ignored. */
export async function findServer(home: string): Promise<RunningServer | undefined> {
  const address = addressOf(home);
  if (!address || !isAlive(address.pid)) return undefined;
  try {
    const connection = connectTo(address);
    const status = await connection.api.call("GET /status", { signal: AbortSignal.timeout(START_MS) });
    return status.pid === address.pid ? { ...connection, status } : undefined;
  } catch {
    return undefined;
  }
}

export async function stopServer({ api, pid }: RunningServer, when: "now" | "idle"): Promise<void> {
  let failure: unknown;
  await api.call("POST /stop", { query: { when } }).catch((error: unknown) => {
    if (error instanceof XalError && error.status === 409) throw error;
    // 503: another command is stopping it too.
    if (!(error instanceof XalError && error.status === 503)) failure = error;
  });
  for (const deadline = Date.now() + STOP_MS; isAlive(pid); await pause()) {
    if (Date.now() > deadline)
      throw new XalError(`The server (process ${pid}) has not stopped. End it with \`kill -9 ${pid}\`.`);
  }
  if (failure) throw failure;
}

/** The running server, unless it is from another build: that one is stopped, provided that it is idle. */
export async function findCurrentServer(home: string): Promise<RunningServer | undefined> {
  const server = await findServer(home);
  if (!server || server.status.build === XAL_BUILD || server.status.build === "dev") return server;
  await stopServer(server, "idle").catch((error: unknown) => {
    if (!(error instanceof XalError && error.status === 409)) throw error;
    throw new XalError(
      "Another version of Xal is still working in this home. Let it finish, or run `xal stop`, then try again.",
      409,
    );
  });
  return undefined;
}

export async function ensureServer(home: string, startedAhead?: ChildProcess): Promise<Connection> {
  const failure = (): XalError =>
    new XalError(
      `The server did not start. ${readLog(home).trim().slice(-2000) || "Run `xal serve` to see why."}`,
      500,
    );
  let child = startedAhead;
  try {
    for (const deadline = Date.now() + START_MS; Date.now() < deadline; await pause()) {
      const exited = child && (child.exitCode !== null || child.signalCode !== null);
      const address = child && !exited ? addressOf(home) : undefined;
      // Its own needs no asking who it is. It listens before it is ready, though, and may yet fail.
      if (address && address.pid === child?.pid) return connectTo(address, failure);
      const server = await findCurrentServer(home);
      if (server) return server;
      // The last server is still closing down, or this one was stopped while the prompt was awaited.
      if (child?.exitCode === HOME_TAKEN || child?.exitCode === 0) child = spawnServer(home);
      else if (exited) break;
      child ??= startServer(home);
    }
  } finally {
    if (child) releaseClaim(home);
  }
  throw failure();
}
