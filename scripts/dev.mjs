// `npm run dev`: pages reload through Next.js, and the server restarts when its sources change.
// It has a home of its own unless XAL_HOME names one, so that a half-written migration cannot reach real sessions.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { bundles, copyMigrations } from "./bundle.mjs";
import { checkout, install } from "./setup.mjs";

install();
process.chdir(checkout);
const { watch } = await import("rolldown");
const outdir = ".dev";
const env = {
  ...process.env,
  NEXT_TELEMETRY_DISABLED: "1",
  XAL_HOME: process.env.XAL_HOME ?? join(checkout, outdir, "home"),
};
let running;

async function stop() {
  if (running?.exitCode === null && running.kill()) await once(running, "exit");
}

async function restart() {
  const flags = running ? [...process.argv.slice(2), "--no-open"] : process.argv.slice(2);
  await stop();
  copyMigrations(outdir);
  running = spawn(process.execPath, [join(outdir, "xal.cjs"), "serve", ...flags], { env, stdio: "inherit" });
}

let failed = false;
const watcher = watch(bundles({ outdir, buildId: "dev" }));
watcher.on("event", async ({ code, error }) => {
  if (code === "START") failed = false;
  if (code === "ERROR") {
    failed = true;
    console.error(error.message);
  }
  if (code === "END" && !failed) await restart();
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => watcher.close().then(stop));
