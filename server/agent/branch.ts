import type { ChecklistStep, HistoryItem, Json, SessionEvent, StoredEvent } from "../../lib/protocol/events";
import type { GoalState } from "../../lib/protocol/session";
import type { SessionLog } from "../sessions/log";
import { inStretches } from "../sessions/stretches";
import { createHistory, HISTORY_EVENTS } from "./history";

export interface Branch {
  history(): readonly HistoryItem[];
  /** The mode that the history last told the model of. */
  announcedMode(): string | undefined;
  values(): ReadonlyMap<string, Json>;
  progress(): { goal?: GoalState; checklist: ChecklistStep[] };
  /** Reads the history and the values a stretch at a time. Otherwise their first use reads them all at once. */
  load(): Promise<void>;
  apply(event: StoredEvent): void;
}

/** Gives `fold` each event of the `types` once and in order, from the log until it has caught up and live after that. */
function follow(
  log: SessionLog,
  types: SessionEvent["type"][],
  start: () => number,
  fold: (event: StoredEvent) => void,
) {
  let upTo: number | undefined;
  let caughtUp = false;

  function readOn(count: number): void {
    if (caughtUp) return;
    upTo ??= start();
    const end = Math.min(upTo + count, log.head());
    for (const event of log.read({ types, after: upTo, before: end + 1 })) fold(event);
    upTo = end;
    caughtUp = end === log.head();
  }

  return {
    catchUp: (): void => readOn(Infinity),
    load: (): Promise<void> =>
      inStretches(Infinity, ({ after, before }) => {
        readOn(before - after - 1);
        return caughtUp && "stop";
      }),
    apply(event: StoredEvent): void {
      if (caughtUp && event.seq > (upTo ?? 0)) fold(event);
    },
  };
}

/** The folds of the current branch. Each is read from the log when first wanted, and kept up to date after that. */
export function foldBranch(log: SessionLog): Branch {
  const history = createHistory();
  const values = new Map<string, Json>();
  let progress: ReturnType<Branch["progress"]> | undefined;
  let loading: Promise<void> | undefined;

  const beforeCheckpoint = (): number => Math.max(0, log.newestOf("compacted") - 1);
  const ofHistory = follow(log, [...HISTORY_EVENTS, "compacted"], beforeCheckpoint, history.apply);
  const ofValues = follow(
    log,
    ["state_changed"],
    () => 0,
    (event) => event.type === "state_changed" && values.set(event.key, event.value),
  );

  return {
    history() {
      ofHistory.catchUp();
      return history.items();
    },
    announcedMode() {
      ofHistory.catchUp();
      return history.mode();
    },
    values() {
      ofValues.catchUp();
      return values;
    },
    progress() {
      progress ??= {
        goal: log.read({ types: ["goal_updated"], last: 1 })[0]?.goal ?? undefined,
        checklist: log.read({ types: ["checklist_updated"], last: 1 })[0]?.steps ?? [],
      };
      return progress;
    },
    load() {
      loading ??= ofHistory.load().then(ofValues.load);
      return loading;
    },
    apply(event) {
      ofHistory.apply(event);
      ofValues.apply(event);
      if (event.type === "goal_updated" || event.type === "checklist_updated") progress = undefined;
    },
  };
}
