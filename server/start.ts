import type { XalError } from "../lib/errors";
import { loadBundle } from "./bytecode";
import { HOME_TAKEN } from "./exit-status";
import type { ServeOptions, serve } from "./main";

export function start(options: ServeOptions): ReturnType<typeof serve> {
  const { exports, saveBytecode } = loadBundle<{ serve: typeof serve }>("server", options.home);
  return exports.serve({ ...options, beforeExit: saveBytecode });
}

if (require.main === module) {
  start({ home: process.argv[2] ?? "", background: true }).catch((error: XalError) => {
    process.stderr.write(`${error.message}\n`);
    process.exit(error.status === 409 ? HOME_TAKEN : 1);
  });
}
