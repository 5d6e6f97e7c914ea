import { resolve } from "node:path";
import type { Session } from "../agent/types";
import { displayPath } from "../files";
import type { Comparison } from "../review/types";
import { byPath } from "./plan";
import { inSlices } from "./slices";
import type { UndoStore } from "./store";
import { ABSENT, changeBetween, UNSEEN } from "./version";

/** What a session's tools did to each file, from its first version to its last. With `only`, just that path. */
export async function recordedChanges(
  store: UndoStore,
  session: Session,
  scope: "turn" | "session",
  only?: string,
): Promise<Comparison[]> {
  const [latest] = session.events({ types: ["files_changed"], last: 1 });
  if (!latest) return [];
  const [opening] = scope === "turn" ? session.events({ types: ["turn_started"], before: latest.seq, last: 1 }) : [];
  const changes = await store.changesOf(session.id, {
    from: opening?.seq ?? 0,
    file: only && resolve(session.cwd, only),
    onBranch: true,
  });
  const comparisons: Comparison[] = [];
  await inSlices(store, byPath(changes.filter(({ after }) => after !== UNSEEN)), ([path, history]) => {
    const [before = ABSENT, after = ABSENT] = [history[0]?.before, history.at(-1)?.after];
    if (before === after) return;
    comparisons.push({
      path: displayPath(session.cwd, path),
      change: changeBetween(before, after),
      revision: `${before}>${after}`,
      contents: () => Promise.all([store.bytesOf(before), store.bytesOf(after)]),
    });
  });
  return comparisons;
}
