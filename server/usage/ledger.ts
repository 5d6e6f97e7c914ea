import { createHash, randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf, XalError } from "../../lib/errors";
import type { Usage } from "../../lib/protocol/events";
import type { Phase } from "../providers/types";

export interface LedgerEntry {
  sessionId: string;
  provider: string;
  model: string;
  phase: Phase;
  outcome: "completed" | "failed" | "interrupted";
  usage: Usage;
}

export interface LedgerWriter {
  /** Never throws: a record that cannot be written waits for the next write. */
  record(entry: LedgerEntry): void;
}

export interface Ledger {
  /** Appends to a file of this launch's own, which is made at its first record. */
  writerFor(launch: object): LedgerWriter;
  /** Throws if any record could not be written. */
  flush(): void;
}

/** Groups a session's records without revealing its id. */
export function fingerprintOf(sessionId: string): string {
  return createHash("sha256").update(sessionId).digest("hex");
}

function lineOf({ sessionId, provider, model, phase, outcome, usage }: LedgerEntry): string {
  const { totalInputTokens, cacheReadInputTokens, cacheWriteInputTokens, outputTokens } = usage;
  return `${JSON.stringify({
    type: "provider_usage",
    version: 2,
    id: randomUUID(),
    timestamp: new Date().toISOString(),
    session: fingerprintOf(sessionId),
    provider,
    model,
    phase,
    outcome,
    usage: { totalInputTokens, cacheReadInputTokens, cacheWriteInputTokens, outputTokens },
  })}\n`;
}

export function createLedger({ home, changed }: { home: string; changed(topic: string): void }): Ledger {
  const folder = join(home, "usage");
  const paths = new WeakMap<object, string>();
  /** By path. It outlives the launches whose records it holds. */
  const pending = new Map<string, string>();

  function flush(): void {
    let failure: unknown;
    for (const [path, text] of pending) {
      try {
        append(path, text);
      } catch (error) {
        // A full disk may have left half a line, which must not swallow the next record.
        if (codeOf(error) === "ENOSPC" && !text.startsWith("\n")) pending.set(path, `\n${text}`);
        failure = error;
        continue;
      }
      pending.delete(path);
      changed("usage");
    }
    if (failure)
      throw new XalError(`The usage ledger could not be written: ${messageOf(failure)}`, 500, { cause: failure });
  }

  function append(path: string, text: string): void {
    try {
      appendFileSync(path, text, { mode: 0o600 });
    } catch (error) {
      if (codeOf(error) !== "ENOENT") throw error;
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      appendFileSync(path, text, { mode: 0o600 });
    }
  }

  return {
    writerFor: (launch) => ({
      record(entry) {
        const path = paths.get(launch) ?? join(folder, `${randomUUID()}.jsonl`);
        paths.set(launch, path);
        pending.set(path, (pending.get(path) ?? "") + lineOf(entry));
        try {
          flush();
        } catch {
          // The turn goes on. The flush at the launch's end reports what is still pending.
        }
      },
    }),
    flush,
  };
}
