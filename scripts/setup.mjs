// What every entry point needs first. It runs before anything is installed, so it imports only Node's own modules.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const checkout = fileURLToPath(new URL("..", import.meta.url));

/** Runs a command in the checkout, and ends this process if it fails. */
export function must(command, args, stdio = "inherit") {
  const { status, error } = spawnSync(command, args, { cwd: checkout, stdio });
  if (error) console.error(error.message);
  if (status !== 0) process.exit(status ?? 1);
}

const marker = join(checkout, "node_modules", ".installed-for");

/** Changes with the lock file, and with Node: the SQLite addon fits only one version. */
function installation() {
  const lock = readFileSync(join(checkout, "package-lock.json"));
  return createHash("sha256").update(lock).update(process.versions.modules).digest("hex");
}

/** `npm pack` and a repeated `npm install` get here too, perhaps under a Node that the addon was not built for. */
export function markInstalled() {
  const addonFits = spawnSync(process.execPath, ["-e", 'require("better-sqlite3")()'], { cwd: checkout }).status === 0;
  if (addonFits && existsSync(join(checkout, "package-lock.json"))) writeFileSync(marker, installation());
}

export function install() {
  if (existsSync(marker) && readFileSync(marker, "utf8") === installation()) return;
  console.error("Installing dependencies. If SQLite's addon must be compiled, this takes a few minutes.");
  must("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], ["ignore", 2, 2]);
}

export function prepare() {
  install();
  must(process.execPath, ["scripts/build.mjs"]);
}

/** Resolves to the exit status. Ctrl-C reaches the child by itself, and this process waits for it. */
export async function runNode(args, options) {
  const child = spawn(process.execPath, args, { stdio: "inherit", ...options });
  process.on("SIGINT", () => {}).on("SIGTERM", () => child.kill("SIGTERM"));
  const [code] = await once(child, "exit");
  return code ?? 1;
}
