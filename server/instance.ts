import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { codeOf, XalError } from "../lib/errors";
import { readText, writeAtomically } from "./files";
import { openPrivately } from "./sessions/database";

/** Long enough for a server that is on its way out to finish. */
const LOCK_WAIT_MS = 1500;

export interface Instance {
  token: string;
  /** Listens, and writes server.json. Without a port it tries the last one, so that open pages find it again. */
  listen(server: Server, address: { host: string; port?: number }): Promise<string>;
  release(): void;
}

/** Makes this process the one server of a home. The lock is the system's, so it goes when the process does. */
export function claimHome(home: string): Instance {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  if (statSync(home).mode & 0o077) chmodSync(home, 0o700);
  const lock = openPrivately(join(home, "server.lock"), { timeout: LOCK_WAIT_MS });
  try {
    lock.pragma("journal_mode = MEMORY");
    lock.exec("begin exclusive");
  } catch (cause) {
    if (codeOf(cause) !== "SQLITE_BUSY") throw cause;
    throw new XalError(`A server is already running for ${home}. \`xal stop\` ends it.`, 409, { cause });
  }

  const announcement = join(home, "server.json");
  const identityPath = join(home, "server-identity");
  const saved = readText(identityPath) ?? "";
  const [, token = randomBytes(32).toString("base64url"), lastPort = "0"] =
    /^([\w-]{43}) (\d{1,5})$/.exec(saved.trim()) ?? [];

  return {
    token,
    async listen(server, { host, port }) {
      const bind = (candidate: number): Promise<unknown> => once(server.listen(candidate, host), "listening");
      await bind(port ?? Number(lastPort)).catch((cause: unknown) => {
        if (port === undefined && lastPort !== "0") return bind(0);
        throw new XalError(
          `Cannot listen on ${host}:${port ?? 0} (${codeOf(cause)}). Choose another --port or --host.`,
          409,
          { cause },
        );
      });
      const bound = server.address() as AddressInfo;
      const reachable = { "0.0.0.0": "127.0.0.1", "::": "::1" }[bound.address] ?? bound.address;
      const url = `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${bound.port}`;
      const identity = `${token} ${bound.port}\n`;
      if (identity !== saved) writeAtomically(identityPath, identity);
      // Not flushed to the disk, since it means nothing after a power cut.
      writeFileSync(`${announcement}.new`, `${JSON.stringify({ url, pid: process.pid, token })}\n`, { mode: 0o600 });
      renameSync(`${announcement}.new`, announcement);
      return url;
    },
    release() {
      rmSync(announcement, { force: true });
      lock.close();
    },
  };
}
