import { surplusOfItems } from "../../context/dense";
import { BYTES_PER_TOKEN, estimateItem, estimateItems, FRAME_TOKENS } from "../../context/estimate";
import { budgetsOf, REPLACEMENT_TOKENS, RETAINED_SHARE, retainRequests } from "../../context/policy";
import { type Attempt, isRequest, noticeOf, type Replacement, Unusable, type UserItem } from "./attempt";
import { standingFacts } from "./standing";
import { summarise } from "./summarise";
import { clipMiddle, count } from "./text";

const LEAST_SUMMARY_TOKENS = 250;
const MOST_SUMMARY_TOKENS = 3000;
/** Models overshoot a length, so they are asked for less than there is room for. */
const ASKED_SHARE = 0.6;
const LEAST_OVERFLOW_ROOM = 1000;

const OPENING =
  "The conversation was compacted. Any requests above are the user's own words, and some may be finished. " +
  "This summary is the authority on what is done and what is next. `recall` finds any detail that it lacks.";

function summaryItem(summary: string, notes: string[]): UserItem {
  return noticeOf([OPENING, summary, ...notes]);
}

function noRoom({ fixedTokens, reading: { limit } }: Attempt, budget: number): Unusable {
  const sizes = `Instructions and tools take about ${count(fixedTokens)} tokens, which leaves no room for a summary`;
  const shorten = "Shorten them (the Context pane shows their sizes)";
  if (!limit || budget === REPLACEMENT_TOKENS)
    return new Unusable(`${sizes} in the ${count(budget)} that a compacted request may use. ${shorten}.`, "too_large");
  const instead = limit.source === "saved" ? "raise /compaction-limit" : "choose a model with a larger window";
  return new Unusable(`${sizes} below the limit of ${count(limit.tokens)}. ${shorten}, or ${instead}.`, "too_large");
}

/** The `user_messages_v1` checkpoint: the newest requests as the user wrote them, then a summary of everything. */
export async function writeCheckpoint(attempt: Attempt): Promise<Replacement> {
  const { turn, history, reading, fixedTokens, trigger } = attempt;
  const limit = reading.limit?.tokens ?? Infinity;
  const budgets = budgetsOf(limit, fixedTokens);
  const notes = standingFacts(attempt);
  const [latest] = turn.session.events({ types: ["user_message"], last: 1 });
  if (latest?.images?.length)
    notes.push(`The newest request came with images. \`recall\` id ${latest.seq} shows them.`);

  const room = budgets.replacement - fixedTokens - estimateItem(summaryItem("", notes));
  if (room < LEAST_SUMMARY_TOKENS) throw noRoom(attempt, budgets.replacement);

  const requests = history
    .filter(isRequest)
    .flatMap(({ text }): UserItem[] => (text.trim() ? [{ role: "user", text, authored: true }] : []));
  const candidates = retainRequests(requests, budgets.retained, estimateItem);
  const weighed = candidates.length > 0 ? candidates : requests.slice(-1);
  const density = Math.max(reading.density, 1 + surplusOfItems(weighed) / (estimateItems(weighed) || 1));
  const ceiling = Math.min(
    budgets.retained,
    // Text that takes far more tokens than its estimate must not fill the window again by itself.
    (limit - fixedTokens) / 2 / density,
    // An overflow shows that the window is smaller than was thought, but not by how much.
    trigger === "overflow" ? Math.max(LEAST_OVERFLOW_ROOM, reading.tokens / 2) : Infinity,
  );
  const most = Math.min(ceiling, room - LEAST_SUMMARY_TOKENS);
  const share = Math.min(most, room * RETAINED_SHARE);
  const newest = requests.at(-1);
  let warning: string | undefined;
  if (newest && estimateItem(newest) > most) {
    const id = latest && (latest.modelText ?? latest.text) === newest.text ? ` id ${latest.seq}` : "";
    const mark = `\n[Cut for length. \`recall\`${id} has the whole.]\n`;
    newest.text = clipMiddle(newest.text, (Math.floor(share) - FRAME_TOKENS) * BYTES_PER_TOKEN, mark);
    warning =
      "Your latest message is too long to stay in the context whole. " +
      "The model has its start, its end and the summary, and can look up the rest.";
  }

  const newestTokens = newest ? estimateItem(newest) : 0;
  const wanted = Math.max(newestTokens, estimateItems(retainRequests(requests, share, estimateItem)));
  const summary = await summarise(attempt, {
    askedTokens: Math.min(MOST_SUMMARY_TOKENS, (room - wanted) * ASKED_SHARE),
    mostTokens: room - newestTokens,
  });
  const last = summaryItem(summary, notes);
  const left = Math.min(ceiling, budgets.replacement - fixedTokens - estimateItem(last));
  return { history: [...retainRequests(requests, left, estimateItem), last], summary, warning };
}
