import type { Stats } from "node:fs";
import { CLOCK_TICK_MS } from "../files";

export const stampFrom = ({ ino, size, ctimeMs }: Stats): string => `${ino}:${size}:${ctimeMs}`;

/** While this stays the same, so does the file. Empty when there is none, or it is too soon to tell. */
export function lastingStampOf(stats: Stats | undefined): string {
  return !stats || Math.abs(Date.now() - stats.ctimeMs) < CLOCK_TICK_MS ? "" : stampFrom(stats);
}
