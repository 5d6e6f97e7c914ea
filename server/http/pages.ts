import { existsSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { Worker } from "node:worker_threads";
import { XalError } from "../../lib/errors";
import { type Answer, prerenderedPages, STATIC_PREFIX, staticFiles } from "./page-files";
import { inlineScriptHashes, securityHeaders } from "./page-policy";
import type { PageRequest, PageResponse } from "./pages.worker";

/** What Next.js needs to know of a request for a page. */
const FORWARDED_HEADERS = /^(host|rsc|next-.+)$/;
const RENDERER_IDLE_MS = 5000;

type Render = (request: Omit<PageRequest, "id">) => Promise<PageResponse>;

export interface Pages {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** Hot reload's WebSocket. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

/** Sessions are told apart in the browser, so one page serves them all. */
function pathOf({ url = "/" }: IncomingMessage): string {
  return url.replace(/^\/s\/[^/?]+\/?/, "/");
}

/** Starts Next.js on a thread that ends when it has had nothing to do for a while, which gives its memory back. */
function startRenderer(dir: string, onEnd: () => void): Render {
  const waiting = new Map<number, { resolve(response: PageResponse): void; reject(error: unknown): void }>();
  let requests = 0;
  let idle: NodeJS.Timeout | undefined;
  const worker = new Worker(`${__dirname}/pages.worker.js`, {
    workerData: dir,
    env: { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
    resourceLimits: { maxYoungGenerationSizeMb: 2 },
  });
  function end(failure?: unknown): void {
    clearTimeout(idle);
    onEnd();
    for (const { reject } of waiting.values()) reject(failure);
    void worker.removeAllListeners("exit").terminate();
  }
  worker
    .on("message", (response: PageResponse) => {
      waiting.get(response.id)?.resolve(response);
      waiting.delete(response.id);
      if (waiting.size === 0) idle = setTimeout(end, RENDERER_IDLE_MS).unref();
    })
    .on("error", end)
    .on("exit", () => end(new Error("The thread that renders pages ended.")))
    .unref();
  return (request) =>
    new Promise((resolve, reject) => {
      const id = requests++;
      clearTimeout(idle);
      waiting.set(id, { resolve, reject });
      worker.postMessage({ id, ...request });
    });
}

function builtPages(dir: string): Pages {
  let build: ReturnType<typeof openBuild> | undefined;
  let render: Render | undefined;

  function openBuild() {
    if (!existsSync(join(dir, ".next/BUILD_ID")))
      throw new XalError(`The pages are not built. Run "npm run build" in ${dir}.`, 503);
    return { security: securityHeaders(inlineScriptHashes(dir)), file: staticFiles(dir), pages: prerenderedPages(dir) };
  }

  async function page(path: string, request: IncomingMessage): Promise<Answer> {
    const [pathname = ""] = path.split("?");
    // Next.js takes most of a second to start, and would only send the same file.
    const prerendered = !request.headers.rsc && build?.pages.get(pathname);
    if (prerendered) return prerendered;
    render ??= startRenderer(dir, () => {
      render = undefined;
    });
    const forwarded = Object.entries(request.headers).filter(([name]) => FORWARDED_HEADERS.test(name));
    const { status, headers, body } = await render({ path, headers: Object.fromEntries(forwarded) });
    const { connection: _ownConnection, "x-powered-by": _advertisement, ...kept } = headers;
    return { status, headers: { ...kept, "cache-control": "no-cache" }, body };
  }

  return {
    async handle(request, response) {
      // Nothing needs a token here, so nothing but reading the built files is on offer.
      const path = pathOf(request);
      if (request.method !== "GET" && request.method !== "HEAD")
        return void response.writeHead(405, { allow: "GET, HEAD" }).end();
      if (!/^\/(?!_next\/(?!static\/))[!-~]*$/.test(path)) return void response.writeHead(404).end();
      build ??= openBuild();
      const acceptsGzip = /\bgzip\b/.test(String(request.headers["accept-encoding"]));
      const answer = await (path.startsWith(STATIC_PREFIX)
        ? build.file(path.replace(/\?.*/, ""), acceptsGzip)
        : page(path, request));
      response.writeHead(answer.status, { ...answer.headers, ...build.security }).end(answer.body);
    },
    upgrade: (_request, socket) => socket.destroy(),
  };
}

function hotPages(dir: string): Pages {
  const security = new Map(Object.entries(securityHeaders(["'unsafe-inline'", "'unsafe-eval'"])));
  const loading = import("next").then(async ({ default: next }) => {
    // Given no server of its own, Next.js would take every WebSocket of ours for hot reload's.
    const httpServer = (await import("node:http")).createServer();
    const app = next({ dir, dev: true, httpServer });
    await app.prepare();
    return { respond: app.getRequestHandler(), httpServer };
  });
  return {
    async handle(request, response) {
      request.url = pathOf(request);
      await (await loading).respond(request, response.setHeaders(security));
    },
    upgrade: (request, socket, head) =>
      void loading.then(({ httpServer }) => httpServer.emit("upgrade", request, socket, head)),
  };
}

export function createPages({ dir, dev }: { dir: string; dev: boolean }): Pages {
  return dev ? hotPages(dir) : builtPages(dir);
}
