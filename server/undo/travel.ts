import { join } from "node:path";
import { XalError } from "../../lib/errors";
import { plural } from "../../lib/plural";
import type { SendResult } from "../../lib/protocol/session";
import type { Session } from "../agent/types";
import { gitFoldersOf } from "../permissions/git-folder";
import { isByProduct } from "./expected";
import { rescue } from "./rescue";
import { applySteps } from "./restore";
import { planTrip, type Setting, type Trip } from "./trip";
import { ABSENT, hashIn, isSaved, statsAt } from "./version";

const MOST_NAMED = 10;

export interface Choices {
  /** `keep` leaves those files as they are. `overwrite` first copies them to the rescue folder. */
  conflicts?: "refuse" | "keep" | "overwrite";
  /** Files to leave alone, as the plan names them, or every one. */
  keep?: string[] | "all";
}

/** Git notes every commit, switch, reset and stash in this log. */
function gitMovedSince(root: string, time: number): boolean {
  return (statsAt(join(gitFoldersOf(root).own, "logs", "HEAD"))?.mtimeMs ?? 0) >= time;
}

function firstFew(items: string[]): string[] {
  return items.length > MOST_NAMED ? [...items.slice(0, MOST_NAMED), `and ${items.length - MOST_NAMED} more`] : items;
}

function refusal(direction: Trip["direction"], reasons: string[], canOverwrite: boolean): XalError {
  const list = firstFew(reasons)
    .map((reason) => `  ${reason}`)
    .join("\n");
  const overwrite = canOverwrite ? ` \`/${direction} overwrite\` replaces them, and keeps a rescue copy.` : "";
  return new XalError(
    `Nothing was changed:\n${list}\n\`/${direction} keep\` leaves those files as they are and does the rest.${overwrite}`,
    409,
  );
}

/** Moves the conversation and the files together, or neither. `move` gets the point to cut at. */
export async function travel(
  setting: Setting,
  trip: Trip,
  { conflicts = "refuse", keep = [] }: Choices,
  move: (seq: number) => Session | Promise<Session>,
): Promise<Extract<SendResult, { type: "message" }>> {
  const { store, tree, root, session } = setting;
  const plan = await planTrip(setting, trip);
  const kept = new Set(keep === "all" ? plan.steps.map(({ path }) => path) : keep);
  const steps = plan.steps.filter(({ path, conflict }) => !kept.has(path) && !(conflict && conflicts === "keep"));
  const blocked = steps.filter(({ conflict, lost }) => lost || (conflict && conflicts === "refuse"));
  const gaps = conflicts === "refuse" && keep !== "all" ? plan.gaps : [];
  if (blocked.length + gaps.length > 0) {
    const reasons = [...blocked.map(({ path, conflict }) => `${path} ${conflict}.`), ...gaps];
    throw refusal(trip.direction, reasons, blocked.length > 0 && !blocked.some(({ lost }) => lost));
  }

  // A moved file has no other copy if the name that it came from is left alone.
  const taken = new Set(steps);
  const stranded = new Set(plan.steps.filter((step) => !taken.has(step)).map(({ target }) => hashIn(target)));
  // Anything that may be the user's own work, or that redo could not bring back.
  const precious = steps.filter(
    ({ current, conflict, during }) =>
      current !== ABSENT &&
      (conflict || (during && trip.direction === "undo") || !isSaved(current) || stranded.has(hashIn(current))),
  );
  const folder = await rescue(
    setting,
    precious.map(({ absolute }) => absolute),
  );

  let arrived = session;
  await tree.claim(steps.length > 100 ? [root] : steps.map(({ absolute }) => absolute), () =>
    applySteps(store, steps, async () => {
      arrived = await move(plan.cutAt);
    }),
  );

  const left = plan.steps.length - steps.length;
  const presumed = steps
    .filter(({ during, conflict }) => during && !conflict && trip.direction === "undo")
    .map(({ path }) => path);
  const likeliestFirst = presumed.filter((path) => !isByProduct(path)).concat(presumed.filter(isByProduct));
  const verb = arrived !== session ? "Forked, going back" : trip.direction === "undo" ? "Undid" : "Redid";
  const sentences = [
    `${verb} ${plural(plan.messages, "message")}${steps.length > 0 ? ` and ${plural(steps.length, "file")}` : ""}.`,
    ...(left > 0 ? [`Left ${plural(left, "file")} unchanged.`] : []),
    ...(trip.direction === "undo" && steps.length > 0 && gitMovedSince(root, plan.startedAt)
      ? ["Git's branch, commits and stash were not taken back, so look at `git status`."]
      : []),
    ...(presumed.length > 0
      ? [`Taken for the work of a command that was running: ${firstFew(likeliestFirst).join(", ")}.`]
      : []),
    ...(precious.length > 0 ? [`Rescue copies are in ${folder}`] : []),
  ];
  return {
    type: "message",
    text: sentences.join(" "),
    sessionId: arrived === session ? undefined : arrived.id,
    draft: trip.direction === "undo" ? plan.prompt : undefined,
  };
}
