import { plural } from "../plural";
import type { Detail, UsageReport } from "../protocol/usage";
import { dayOf, mondayOf, YEAR_WEEKS } from "./calendar";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const CENTS = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

export const monthName = (date: string): string => MONTHS[Number(date.slice(5, 7)) - 1] ?? "";

/** Aug 22, 2026. */
export const formatDate = (date: string): string => `${monthName(date)} ${Number(date.slice(8))}, ${date.slice(0, 4)}`;

/** Sat, Aug 22, 2026. */
export const formatDay = (date: string): string =>
  `${WEEKDAYS[dayOf(date) - mondayOf(dayOf(date))]}, ${formatDate(date)}`;

export const formatCount = (count: number): string => WHOLE.format(count);

export const formatShare = (share: number | null): string => (share === null ? "–" : `${(share * 100).toFixed(1)}%`);

export function formatDollars(amount: number): string {
  const size = Math.abs(amount);
  const sign = amount < 0 ? "-" : "";
  if (size > 0 && size < 0.005) return `${sign}<$0.01`;
  return `${sign}$${(size >= 10_000 ? WHOLE : CENTS).format(size)}`;
}

/** A sum that leaves requests out ends in a plus, and one that has nothing to add up says why. */
export function formatCost({ estimatedCost, unpricedRequests, subscriptionRequests, requests }: Detail): string {
  if (estimatedCost !== null)
    return formatDollars(estimatedCost) + (unpricedRequests + subscriptionRequests ? "+" : "");
  if (requests === 0) return "–";
  return unpricedRequests ? "Unpriced" : "Subscription";
}

/** What an estimate leaves out, if anything. */
export function costNote({ unpricedRequests, subscriptionRequests }: Detail): string | undefined {
  const parts = [
    subscriptionRequests && `${plural(subscriptionRequests, "request")} on a subscription`,
    unpricedRequests && `${plural(unpricedRequests, "request")} without a list price`,
  ].filter(Boolean);
  return parts.length ? `Estimates leave out ${parts.join(" and ")}.` : undefined;
}

export function skippedNote({ lines, unreadableFiles, files }: UsageReport["skipped"]): string | undefined {
  const parts = [
    lines && plural(lines, "damaged line"),
    unreadableFiles && plural(unreadableFiles, "unreadable file"),
  ].filter(Boolean);
  return parts.length ? `Skipped ${parts.join(" and ")}. See ${files.join(", ")}.` : undefined;
}

/** `goal_evaluation` is "Goal evaluation". */
export const titleOf = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const spanName = (weeks: number): string =>
  `the ${weeks < YEAR_WEEKS ? "latest" : "last"} ${plural(weeks, "week")}`;
