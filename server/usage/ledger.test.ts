import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { NO_USAGE } from "../../lib/tokens";
import { readLedger } from "../../testing/providers";
import { createLedger } from "./ledger";

const entry = {
  sessionId: "real-session",
  provider: "p",
  model: "m",
  phase: "turn",
  outcome: "completed",
  usage: NO_USAGE,
} as const;

function temporaryHome() {
  const home = mkdtempSync(join(tmpdir(), "xal-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  return { home, folder: join(home, "usage"), changed() {} };
}

test("each launch has a user-only file of its own, without the session's id", () => {
  const place = temporaryHome();
  const ledger = createLedger(place);
  const [first, second, silent] = [{}, {}, {}];
  ledger.writerFor(silent);
  for (const launch of [first, second, first]) ledger.writerFor(launch).record(entry);
  const files = readdirSync(place.folder).map((name) => join(place.folder, name));
  expect([place.folder, ...files].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600, 0o600]);
  for (const file of files) expect(readFileSync(file, "utf8")).not.toContain("real-session");
});

test("a record that cannot be written fails the flush, and is kept until it can", () => {
  const place = temporaryHome();
  const ledger = createLedger(place);
  writeFileSync(place.folder, "in the way");
  ledger.writerFor({}).record(entry);
  expect(ledger.flush).toThrow("The usage ledger could not be written");
  rmSync(place.folder);
  ledger.writerFor({}).record(entry);
  ledger.flush();
  expect(readLedger(place.home)).toHaveLength(2);
});
