import { formatSeconds } from "./format";
import { useNow } from "./use-now";

export function Elapsed({ since }: { since: number }) {
  const seconds = Math.floor((useNow(500) - since) / 1000);
  return <span>{seconds > 0 && formatSeconds(seconds)}</span>;
}
