import type { ChildProcess } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../lib/errors";

const CLAIM_MS = 10_000;

const claimOf = (home: string): string => join(home, "server.starting");
const logOf = (home: string): string => join(home, "server.log");
export const announcementOf = (home: string): string => join(home, "server.json");

function readOr(path: string, otherwise: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return otherwise;
  }
}

/** A process that has exited but that nobody has reaped, as in a container without init, is not alive. */
export function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0) && !/\) Z /.test(readOr(`/proc/${pid}/stat`, ""));
  } catch {
    return false;
  }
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
    if ((starter && !isAlive(Number(starter))) || age > CLAIM_MS) rmSync(path, { force: true });
    return false;
  }
}

export const releaseClaim = (home: string): void => rmSync(claimOf(home), { force: true });

export const readLog = (home: string): string => readOr(logOf(home), "");

export function spawnServer(home: string): ChildProcess {
  const { spawn } = require("node:child_process") as typeof import("node:child_process");
  const log = openSync(logOf(home), "w", 0o600);
  const child = spawn(process.execPath, [join(__dirname, "start.cjs"), home], {
    cwd: home,
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  child.unref();
  return child;
}

/** Undefined if another command is starting one. */
export function startServer(home: string): ChildProcess | undefined {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  return claimStart(claimOf(home)) ? spawnServer(home) : undefined;
}

/** Starts a stopped server before the command line has been read, so that the two load side by side. */
export function startServerAhead(home: string): ChildProcess | undefined {
  try {
    return existsSync(announcementOf(home)) || !existsSync(home) ? undefined : startServer(home);
  } catch {
    // The ordinary start meets the same fault, and reports it.
    return undefined;
  }
}

/** For a command that turned out to need none. Once the server has announced itself, others may be using it. */
export function abandonServer(home: string, child: ChildProcess): void {
  if (!existsSync(announcementOf(home))) child.kill();
  releaseClaim(home);
}
