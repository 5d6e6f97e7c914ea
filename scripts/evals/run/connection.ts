import { join } from "node:path";
import { XalError } from "../../../lib/errors";
import { writeAtomically } from "../../../server/files";
import type { Redactor } from "../../../server/permissions/types";
import { type Connection, connectionNamed, resolveConnections } from "../../../server/providers/connections";
import { createConnectionStore, type SavedConnection } from "../../../server/providers/store";
import type { Env } from "../../../server/workspace/types";
import type { Plan } from "../plan";

/** Well before the user's own server would renew, so that the two never do it at once. */
const RENEW_BEFORE_MS = 600_000;
const LOCK_WAIT_MS = 60_000;

interface Lender {
  connection(): Connection;
  /** Gives a run's home the connection. Call it again every so often, since a sign-in expires. */
  lend(home: string, contextWindow?: number): Promise<void>;
}

export function createLender({ userHome, connection: name, setup }: Plan, env: Env, redactor: Redactor): Lender {
  const store = createConnectionStore(userHome, redactor, () => {});
  const connection = (): Connection => connectionNamed(resolveConnections(store.list(), env), name);
  const expiresSoon = (): boolean => (connection().saved?.tokens?.expiresAt ?? Infinity) - Date.now() < RENEW_BEFORE_MS;

  /** A refresh token works once, so it is used only in the user's home, and by one worker at a time. */
  async function renew(): Promise<void> {
    const { openPrivately } = await import("../../../server/sessions/database");
    const { createProviders } = await import("../../../server/providers");
    const ledger = { writerFor: () => ({ record() {} }), flush() {} };
    const providers = createProviders({ home: userHome, redactor, ledger, changed() {} });
    const lock = openPrivately(join(userHome, "evaluations.lock"), { timeout: LOCK_WAIT_MS });
    try {
      lock.exec("begin exclusive");
      if (expiresSoon())
        await providers.endpointOf(connection(), env).accessToken?.(connection().saved?.tokens?.access);
    } finally {
      lock.close();
      providers.close();
    }
  }

  return {
    connection,
    async lend(home, contextWindow) {
      if (expiresSoon()) await renew();
      const { preset, saved } = connection();
      if (preset.auth === "sign-in" && !saved?.tokens) throw new XalError(`${name} is signed out.`);
      const lent: SavedConnection = {
        ...saved,
        name,
        provider: preset.id,
        tokens: saved?.tokens && { ...saved.tokens, refresh: "" },
        ...(contextWindow && { model: setup.model, contextWindow }),
      };
      writeAtomically(join(home, "connections.json"), JSON.stringify({ connections: [lent] }));
    },
  };
}
