import { applyPatch, diffLines } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { patchBetween } from "./patch";

const text = fc.string({
  unit: fc.constantFrom("a", "b", "é", "😀", "\n", "\n", "x\n", "same\n".repeat(4)),
  maxLength: 30,
});

test("the patch turns the old text into the new, in the fewest lines", async () => {
  const property = fc.asyncProperty(text, text, text, text, async (start, old, changed, end) => {
    const [before, after] = [start + old + end, start + changed + end];
    const { patch, added, removed } = await patchBetween(before, after);
    expect(applyPatch(before, patch)).toBe(after);
    const fewest = diffLines(before, after).filter((change) => change.added || change.removed);
    expect(added + removed).toBe(fewest.reduce((sum, { count }) => sum + count, 0));
  });
  await fc.assert(property, { seed: 7, numRuns: 1000 });
});

test("thousands of moved lines are still shown beside those that stay", async () => {
  const lines = Array.from({ length: 3000 }, (_, index) => (index % 3 === 2 ? "}\n" : `line ${index}\n`));
  const swapped = lines.map((line, index) => [lines[index + 1], lines[index - 1], line][index % 3]);
  const { patch, added, removed } = await patchBetween(lines.join(""), swapped.join(""));
  expect([added, removed]).toEqual([1000, 1000]);
  expect(applyPatch(lines.join(""), patch)).toBe(swapped.join(""));
});
