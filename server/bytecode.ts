import { mkdirSync, openSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** A run that compiled less than this much more is not worth saving. */
const WORTHWHILE_GROWTH = 1.03;

interface Chunk {
  script: Script;
  knownBytes: number;
  module: { exports: unknown };
}

function readIfThere(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** Runs a bundle's files with the bytecode that V8 compiled for them in earlier runs, which Node 20 does not keep by itself. */
export function loadBundle<Exports>(name: "server" | "cli", home: string): { exports: Exports; saveBytecode(): void } {
  const caches = join(home, "cache", `bytecode-${name}`);
  // V8 checks only the length of the source, so the name must tell builds apart.
  const build = `${XAL_BUILD}-${process.version}-${process.arch}`;
  const chunks = new Map<string, Chunk>();
  // Held open, so that a turn can still load what it needs after an upgrade has replaced these files.
  const folder = join(__dirname, name);
  const sources = new Map(readdirSync(folder).map((file) => [`./${file}`, openSync(`${folder}/${file}`, "r")]));

  function load(file: string): unknown {
    const source = sources.get(file);
    if (source === undefined) return require(file);
    const loaded = chunks.get(file);
    if (loaded) return loaded.module.exports;
    const cachedData = readIfThere(join(caches, build, file));
    const script = new Script(readFileSync(source, "utf8"), { filename: join(folder, file), cachedData });
    const module = { exports: {} };
    chunks.set(file, { script, module, knownBytes: script.cachedDataRejected ? 0 : (cachedData?.length ?? 0) });
    // A script has no `import()` of its own.
    script.runInThisContext()(module.exports, module, load, __dirname, (url: string) => import(url));
    return module.exports;
  }

  function saveBytecode(): void {
    if (XAL_BUILD === "dev") return;
    try {
      mkdirSync(join(caches, build), { recursive: true, mode: 0o700 });
      for (const old of readdirSync(caches)) if (old !== build) rmSync(join(caches, old), { recursive: true });
      for (const [file, { script, knownBytes }] of chunks) {
        const bytecode = script.createCachedData();
        if (bytecode.length < knownBytes * WORTHWHILE_GROWTH) continue;
        const path = join(caches, build, file);
        writeFileSync(`${path}.${process.pid}`, bytecode, { mode: 0o600, flush: true });
        renameSync(`${path}.${process.pid}`, path);
      }
    } catch {
      // It only makes the next start quicker.
    }
  }

  return { exports: load("./index.cjs") as Exports, saveBytecode };
}
