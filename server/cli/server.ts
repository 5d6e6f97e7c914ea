import type { ChildProcess } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, XalError } from "../../lib/errors";
import { HOME_TAKEN } from "../exit-status";
import type { ServerStatus } from "../http/routes/server";
import { type Connection, connectTo, type ServerAddress } from "./transport";

const START_MS = 30_000;
const STOP_MS = 20_000;
const POLL_MS = 2;

type RunningServer = Connection & { status: ServerStatus };

const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, POLL_MS));

function readOr(path: string, otherwise: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return otherwise;
  }
}

/** A process that has exited but that nobody has reaped, as in a container without init, is not alive. */
function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0) && !/\) Z /.test(readOr(`/proc/${pid}/stat`, ""));
  } catch {
    return false;
  }
}

function addressOf(home: string): ServerAddress | undefined {
  try {
    return JSON.parse(readFileSync(join(home, "server.json"), "utf8"));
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

/** Lets one of many commands start the server while the rest wait. The server's own lock is what makes it safe. */
function claimStart(path: string): boolean {
  try {
    writeFileSync(path, String(process.pid), { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    const starter = readOr(path, "");
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if ((starter && !isAlive(Number(starter))) || age > START_MS / 3) rmSync(path, { force: true });
    return false;
  }
}

function spawnServer(home: string, logPath: string): ChildProcess {
  const { spawn } = require("node:child_process") as typeof import("node:child_process");
  const log = openSync(logPath, "w", 0o600);
  const child = spawn(process.execPath, [join(__dirname, "start.cjs"), home], {
    cwd: home,
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  child.unref();
  return child;
}

export async function ensureServer(home: string): Promise<Connection> {
  const claim = join(home, "server.starting");
  const logPath = join(home, "server.log");
  const failure = (): XalError =>
    new XalError(
      `The server did not start. ${readOr(logPath, "").trim().slice(-2000) || "Run `xal serve` to see why."}`,
      500,
    );
  let child: ChildProcess | undefined;
  try {
    for (const deadline = Date.now() + START_MS; Date.now() < deadline; await pause()) {
      const exited = child && (child.exitCode !== null || child.signalCode !== null);
      const address = child && !exited ? addressOf(home) : undefined;
      // Its own needs no asking who it is. It listens before it is ready, though, and may yet fail.
      if (address && address.pid === child?.pid) return connectTo(address, failure);
      const server = await findCurrentServer(home);
      if (server) return server;
      // The last server has stopped answering but is still closing down.
      if (child?.exitCode === HOME_TAKEN) child = spawnServer(home, logPath);
      else if (exited) break;
      if (child) continue;
      mkdirSync(home, { recursive: true, mode: 0o700 });
      if (claimStart(claim)) child = spawnServer(home, logPath);
    }
  } finally {
    if (child) rmSync(claim, { force: true });
  }
  throw failure();
}
