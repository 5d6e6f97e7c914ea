import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { SessionEvent } from "../../lib/protocol/events";
import { createHistory } from "../agent/history";
import { clipMiddle } from "../plugins/compaction/text";
import { HIGHEST_DENSITY, surplusOfText } from "./dense";
import { createEstimator, estimateItems, estimateText, shapeOf, sumOf } from "./estimate";
import { budgetsOf, limitOf, retainRequests } from "./policy";

const seeded = { seed: 7, numRuns: 150 };
const text = fc.string({ unit: "binary", maxLength: 60 });
const callId = fc.constantFrom("a", "b");
const event = fc.oneof(
  text.map((text) => ({ type: "user_message", clientId: "", text })),
  fc.tuple(text, callId).map(([text, callId]) => ({
    type: "assistant_message",
    parts: [
      { type: "text", text },
      { type: "tool_call", callId, name: "read", input: { text } },
    ],
  })),
  fc.tuple(text, callId).map(([output, callId]) => ({ type: "tool_finished", callId, name: "read", output })),
  fc.constant({ type: "compacted", history: [{ role: "user", text: "Summary", authored: false }] }),
) as fc.Arbitrary<SessionEvent>;

test("the running estimate always equals one made from scratch", () => {
  const property = fc.property(fc.array(fc.tuple(event, fc.boolean()), { maxLength: 40, size: "max" }), (steps) => {
    const [history, estimator] = [createHistory(), createEstimator()];
    for (const [step, measure] of steps) {
      history.apply(step);
      if (!measure) continue;
      const shape = estimator.shape({ system: "", tools: [], history: history.items() });
      expect(shape).toMatchObject(shapeOf(history.items()));
      expect(sumOf(shape.tokens)).toBe(estimateItems(history.items()));
    }
  });
  fc.assert(property, seeded);
});

test("a round looks only at the items that it added", () => {
  let looks = 0;
  const reply = {
    role: "assistant" as const,
    get parts() {
      looks++;
      return [{ type: "text" as const, text: "Hello" }];
    },
  };
  const request = { system: "", tools: [], history: Array.from({ length: 1000 }, () => reply) };
  const estimator = createEstimator();
  estimator.shape(request);
  looks = 0;
  request.history.push(reply);
  expect(estimator.shape(request).counts.assistant).toBe(1001);
  expect(looks).toBe(1);
});

test("hashes and base64 weigh more than their estimate, prose and code do not, and nothing weighs past the bound", () => {
  const density = (sample: string) => 1 + surplusOfText(sample) / estimateText(sample);
  const digests = (encoding: "hex" | "base64") =>
    Array.from({ length: 50 }, (_, seed) => createHash("sha256").update(`${seed}`).digest(encoding)).join("\n");
  expect(density(digests("hex"))).toBeGreaterThan(3);
  expect(density(digests("base64"))).toBeGreaterThan(2.5);
  expect(density("The transcript keeps everything, and shows each checkpoint.\n".repeat(50))).toBe(1);
  expect(density("  const total = lines.reduce((sum, line) => sum + line.price, 0);\n".repeat(50))).toBe(1);
  const bounded = fc.property(fc.oneof(text, fc.string()), (sample) => {
    expect(surplusOfText(sample)).toBeLessThanOrEqual(estimateText(sample) * (HIGHEST_DENSITY - 1));
  });
  fc.assert(bounded, seeded);
});

test("the limit is the earliest that is known, and budgets shrink with it", () => {
  expect(limitOf({})).toBeUndefined();
  expect(limitOf({ contextWindow: 200_000 }, 190_000)).toEqual({ tokens: 160_000, source: "window" });
  expect(limitOf({ contextWindow: 400_000, compactAt: 244_800 })).toEqual({ tokens: 244_800, source: "provider" });
  expect(limitOf({ contextWindow: 400_000, compactAt: 244_800 }, 50_000)).toEqual({ tokens: 50_000, source: "saved" });
  expect(budgetsOf(Infinity, 1000)).toEqual({ replacement: 32_000, retained: 20_000 });
  expect(budgetsOf(160_000, 40_000)).toEqual({ replacement: 32_000, retained: 20_000 });
  expect(budgetsOf(25_600, 1000)).toEqual({ replacement: 12_800, retained: 8000 });
  expect(budgetsOf(6400, 2200)).toEqual({ replacement: 3200, retained: 2000 });
  expect([3000, 4400, 5400].map((fixed) => budgetsOf(6400, fixed).replacement)).toEqual([4000, 5400, 5900]);
});

test("the retained requests are the longest run of the newest that fits", () => {
  const sum = (sizes: number[]) => sizes.reduce((a, b) => a + b, 0);
  const property = fc.property(fc.array(fc.nat(50)), fc.nat(200), (sizes, room) => {
    const kept = retainRequests(sizes, room, (size) => size);
    const from = sizes.length - kept.length;
    expect(kept).toEqual(sizes.slice(from));
    expect(sum(kept)).toBeLessThanOrEqual(room);
    if (from > 0) expect(sum(sizes.slice(from - 1))).toBeGreaterThan(room);
  });
  fc.assert(property, seeded);
});

test("a clipped text fits its bytes and splits no character", () => {
  const property = fc.property(text, fc.integer({ min: 12, max: 120 }), (whole, bytes) => {
    const clipped = clipMiddle(whole, bytes, "<cut>");
    const [head = "", tail = ""] = clipped.split("<cut>");
    expect(Buffer.byteLength(clipped)).toBeLessThanOrEqual(bytes);
    expect(whole.startsWith(head) && whole.endsWith(tail) && clipped.isWellFormed()).toBe(true);
  });
  fc.assert(property, seeded);
});
