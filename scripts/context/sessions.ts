import { existsSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { drizzle } from "drizzle-orm/better-sqlite3";
import * as z from "zod";
import type { HistoryItem, SessionEvent } from "../../lib/protocol/events";
import { createHistory } from "../../server/agent/history";
import { createEstimator, estimateItem, estimateItems, ITEM_KINDS, shapeOf } from "../../server/context/estimate";
import { createLogs } from "../../server/sessions/log";
import { sessions } from "../../server/sessions/schema";
import type { WorkloadEvent } from "./fixture";
import { jsonLinesFilesIn, readJsonLines } from "./json-lines";
import { compactionKey, replyKey } from "./profiles";

export interface LoggedStep {
  key: string;
  /** What joined the history since the step before. */
  added: WorkloadEvent[];
  compaction?: { manual: boolean; historyTokens: number; summaryTokens: number; fixedTokens: number };
}

export interface LoggedSession {
  where: string;
  steps: LoggedStep[];
}

function eventsOf(item: HistoryItem): WorkloadEvent[] {
  if (item.role === "user") return [[item.authored ? "user" : "notice", estimateItem(item)]];
  const { tokens } = shapeOf([item]);
  return ITEM_KINDS.flatMap((kind): WorkloadEvent[] => (tokens[kind] > 0 ? [[kind, tokens[kind]]] : []));
}

/** Folds a log as the agent does, and keeps only its numbers. */
function stepsOf(events: SessionEvent[]): LoggedStep[] {
  const history = createHistory();
  const estimator = createEstimator();
  const steps: LoggedStep[] = [];
  let added: WorkloadEvent[] = [];
  let taken = 0;

  function step(key: string, compaction?: LoggedStep["compaction"]): void {
    steps.push({ key, compaction, added: [...added, ...history.items().slice(taken).flatMap(eventsOf)] });
    [added, taken] = [[], history.items().length];
  }

  for (const event of events) {
    if (event.type === "assistant_message" && !event.interrupted)
      step(replyKey(estimator.shape({ system: "", tools: [], history: history.items() }).counts, event.usage));
    if (event.type === "compacted" && (event.trigger === "imported" || event.trigger === "fresh_context"))
      [added, taken] = [[["clear", 0]], 0];
    else if (event.type === "compacted") {
      step(compactionKey(event.trigger, event.tokensAfter), {
        manual: event.trigger === "manual",
        historyTokens: estimateItems(history.items()),
        summaryTokens: estimateItems(event.history.slice(-1)),
        fixedTokens: (event.tokensAfter ?? 0) - estimateItems(event.history),
      });
      taken = event.history.length;
    }
    history.apply(event);
  }
  return steps;
}

function readDatabase(path: string): LoggedSession[] {
  const db = drizzle(new Database(path, { readonly: true }));
  try {
    const logOf = createLogs(db.$client);
    const rows = db.select({ id: sessions.id }).from(sessions).all();
    return rows.map(({ id }) => ({ where: `session ${id}`, steps: stepsOf(logOf(id).read()) }));
  } finally {
    db.$client.close();
  }
}

/** `folder` is a home, or holds files from `xal sessions export --format jsonl`. */
export function readSessions(folder: string): LoggedSession[] {
  if (existsSync(join(folder, "xal.db"))) return readDatabase(join(folder, "xal.db"));
  return jsonLinesFilesIn(folder).map((path) => {
    const [header, ...events] = readJsonLines(path, z.looseObject({ type: z.string() }), "a session's event");
    if (header?.type !== "session") throw new Error(`${path} is not from \`xal sessions export --format jsonl\`.`);
    return { where: path, steps: stepsOf(events as SessionEvent[]) };
  });
}
