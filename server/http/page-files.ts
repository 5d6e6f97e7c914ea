import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { OutgoingHttpHeaders } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { getMimeType } from "hono/utils/mime";

export interface Answer {
  status: number;
  headers: OutgoingHttpHeaders;
  body?: Uint8Array;
}

export const STATIC_PREFIX = "/_next/static/";

/** The pages and the icon as the build rendered them, by address. */
export function prerenderedPages(dir: string): Map<string, Answer> {
  const folder = join(dir, ".next/server/app");
  const pages = new Map<string, Answer>();
  for (const file of readdirSync(folder)) {
    const [, name, ending] = /^([^_].*)\.(html|body)$/.exec(file) ?? [];
    if (!name) continue;
    const headers = { "content-type": getMimeType(ending === "html" ? file : name), "cache-control": "no-cache" };
    pages.set(name === "index" ? "/" : `/${name}`, { status: 200, headers, body: readFileSync(join(folder, file)) });
  }
  return pages;
}

/** The build's scripts, styles and fonts. Only the names that it lists are served, so no path can lead elsewhere. */
export function staticFiles(dir: string): (path: string, acceptsGzip: boolean) => Promise<Answer> {
  const folder = join(dir, ".next/static");
  const names = new Set(readdirSync(folder, { recursive: true, encoding: "utf8" }));
  return async (path, acceptsGzip) => {
    const name = path.slice(STATIC_PREFIX.length);
    const type = getMimeType(name);
    if (!names.has(name) || !type) return { status: 404, headers: {} };
    const bytes = await readFile(join(folder, name));
    // They are named by their content, so they never change.
    const headers = {
      "content-type": type,
      "cache-control": "public, max-age=31536000, immutable",
      vary: "accept-encoding",
    };
    if (!acceptsGzip || !type.startsWith("text/")) return { status: 200, headers, body: bytes };
    return { status: 200, headers: { ...headers, "content-encoding": "gzip" }, body: await promisify(gzip)(bytes) };
  };
}
