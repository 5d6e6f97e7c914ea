import { Hono } from "hono";
import { TrieRouter } from "hono/router/trie-router";
import { XalError } from "../../lib/errors";

/** Lets an app's failures and unknown paths reach the listener, which answers each as `{ error }`. */
export function passFailuresOn<App extends Hono>(app: App, describe: (method: string, path: string) => string): App {
  app
    .notFound(({ req }) => {
      throw new XalError(`There is no route ${describe(req.method, req.path)}.`, 404);
    })
    .onError((error) => {
      throw error;
    });
  return app;
}

/** The app that the routes are added to. */
export function createBaseApp(): Hono {
  // Hono's default router would first try to compile all routes into one pattern, and fail.
  const app = new Hono({ router: new TrieRouter(), getPath: ({ url }) => new URL(url).pathname.slice("/api".length) });
  return passFailuresOn(app, (method, path) => `${method} /api${path}`);
}
