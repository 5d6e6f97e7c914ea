// Builds the server and CLI into dist/ and the pages into .next/, each only if its sources changed.
// `--server` leaves the pages out.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { bundles, copyMigrations } from "./bundle.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const PRICES = "node_modules/@pydantic/genai-prices/package.json";
const TOOLING = ["package-lock.json", "scripts/build.mjs"];

function digest(folders, files) {
  const hash = createHash("sha256");
  const found = folders.flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }));
  const sources = found.filter((entry) => entry.isFile() && !/\.test\.tsx?$/.test(entry.name));
  const paths = [...sources.map((entry) => join(entry.parentPath, entry.name)), ...files];
  for (const path of paths.filter(existsSync).sort()) hash.update(path).update(readFileSync(path));
  return hash.digest("hex").slice(0, 16);
}

async function unlessBuilt(marker, id, work) {
  if (existsSync(marker) && readFileSync(marker, "utf8") === id) return;
  await work();
  writeFileSync(marker, id);
}

const pagesId = digest(["app", "components", "lib"].filter(existsSync), [
  "next.config.ts",
  "postcss.config.mjs",
  ...TOOLING,
]);
const buildId = digest(["server", "lib"], ["package.json", "scripts/bundle.mjs", ...TOOLING]) + pagesId;
// All that decides what the usage cache holds.
const usageId = digest(["server/usage"], ["lib/tokens.ts", "lib/usage/calendar.ts", "lib/usage/providers.ts", PRICES]);

await unlessBuilt("dist/sources", buildId, async () => {
  rmSync("dist", { recursive: true, force: true });
  await build(bundles({ outdir: "dist", buildId, usageId }));
  chmodSync("dist/xal.cjs", 0o755);
  copyMigrations("dist");
});

if (!process.argv.includes("--server")) {
  // As CommonJS, the declarations' imports resolve without file endings under every setting of a user's compiler.
  await unlessBuilt("dist/types/package.json", '{ "type": "commonjs" }', () => {
    execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "scripts/tsconfig.types.json"], {
      stdio: ["ignore", 2, 2],
    });
  });
  await unlessBuilt(".next/sources", pagesId, () => {
    const next = createRequire(import.meta.url).resolve("next/dist/bin/next");
    // Progress goes to stderr, so that `npm pack --json` and friends keep their own output.
    execFileSync(process.execPath, [next, "build"], {
      stdio: ["ignore", 2, 2],
      env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1" },
    });
  });
}
