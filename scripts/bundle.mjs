// How the server and the CLI are bundled, for both the build and `npm run dev`.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

/** Every start of the server would load zod's messages in all its languages. */
const englishOnly = {
  name: "english-only",
  load: {
    filter: { id: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ },
    handler: () => 'export { default as en } from "./en.js";',
  },
};

const SQLITE_ADDON = "better-sqlite3/build/Release/better_sqlite3.node";

/** Names SQLite's addon, which its JavaScript would search for. package.json pins the version, so that the two match. */
const sqliteAddon = {
  name: "sqlite-addon",
  load: {
    filter: { id: /node_modules[\\/]bindings[\\/]bindings\.js$/ },
    handler: () => `module.exports = () => require("${SQLITE_ADDON}");`,
  },
};

/** For stack traces, and for errors that go by the name of their class. */
const keepNames = { function: true, class: true };

/** Options for rolldown, one for each bundle. */
export function bundles({ outdir, buildId, usageId = buildId }) {
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  const bundle = (input, output) => ({
    input,
    platform: "node",
    external: [...Object.keys(manifest.dependencies).filter((name) => name !== "better-sqlite3"), SQLITE_ADDON],
    resolve: { mainFields: ["module", "main"] },
    transform: {
      target: "node20",
      define: {
        XAL_BUILD: JSON.stringify(buildId),
        XAL_USAGE_BUILD: JSON.stringify(usageId),
        XAL_VERSION: JSON.stringify(manifest.version),
      },
    },
    plugins: [englishOnly, sqliteAddon],
    output: {
      dir: outdir,
      // CommonJS starts sooner than Node's ES module loader does.
      format: "cjs",
      strict: true,
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
      minify: buildId !== "dev" && {
        compress: { keepNames },
        mangle: { keepNames },
        // One other character would double the source's size in memory.
        codegen: { asciiOnly: true },
      },
      comments: { legal: true, annotation: false, jsdoc: false },
      ...output,
    },
  });
  // Each file of these is one function, which server/bytecode.ts compiles and calls.
  const compiled = (name, path) =>
    bundle(
      { index: path },
      {
        dir: join(outdir, name),
        cleanDir: true,
        dynamicImportInCjs: false,
        postBanner: "(function (exports, module, require, __dirname, importOutside) {",
        postFooter: "})",
        // What a start needs is one file. What the source imports lazily is read at first use.
        codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] },
      },
    );
  const workers = readdirSync("server", { recursive: true }).filter((path) => path.endsWith(".worker.ts"));
  return [
    bundle({ xal: "server/cli/bin.ts" }),
    bundle({ start: "server/start.ts" }),
    compiled("server", "server/main.ts"),
    compiled("cli", "server/cli/index.ts"),
    ...workers.map((path) =>
      bundle(
        { [basename(path, ".ts")]: join("server", path) },
        { format: "esm", entryFileNames: "[name].js", codeSplitting: false },
      ),
    ),
  ];
}

export function copyMigrations(outdir) {
  cpSync("server/sessions/migrations", join(outdir, "migrations"), {
    recursive: true,
    filter: (path) => !path.endsWith("_snapshot.json"),
  });
}
