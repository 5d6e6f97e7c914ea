import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "./database";
import { excerptOf } from "./excerpt";
import { createStore } from "./store";

function emptyStore() {
  const folder = mkdtempSync(join(tmpdir(), "xal-"));
  const db = openDatabase(join(folder, "xal.db"), join(import.meta.dirname, "migrations"));
  onTestFinished(() => {
    db.close();
    rmSync(folder, { recursive: true });
  });
  const store = createStore(db);
  const fixed = { workspaceId: "w", cwd: "/", kind: "primary", mode: "normal", failed: false, redo: [], createdAt: 0 };
  function add(id, title, updatedAt) {
    store.insert({ ...fixed, id, title, updatedAt });
    return store.logOf(id);
  }
  return { db, store, add };
}

test("a search that stops early finds what reading everything would", async () => {
  const { db, store, add } = emptyStore();
  const word = fc.constantFrom("Alpha", "beta", "ЯД", "a*[", "x", "y", "z", "filler", 'say"so');
  const draw = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 3, numRuns, unbiased: true });
  const sessions = draw(word, 150).map((title, index) => {
    // Mostly in the order of their events, as in life, but not all.
    const updatedAt = index % 7 ? index : 300.5 - 2 * index;
    return { id: `s${index}`, title, updatedAt, log: add(`s${index}`, title, updatedAt), texts: [] };
  });
  db.transaction(() => {
    for (const [index, words] of draw(fc.array(word, { maxLength: 3 }), 6000).entries()) {
      const session = sessions[Math.floor(index / 40)];
      session.texts.push(words.join(" "));
      session.log.append({ type: "user_message", clientId: `${index}`, text: words.join(" ") });
    }
  })();
  for (const { log, texts } of sessions.slice(-20)) {
    log.cutAt(6);
    texts.length = 5;
  }

  for (const query of ["alpha", "LPH bet", "яд", "*[", "x beta", "x y z", 'y"s', "nowhere", "?"]) {
    const matches = (text) => query.split(" ").every((each) => text.toLowerCase().includes(each.toLowerCase()));
    const expected = sessions
      .filter(({ title, texts }) => [title, ...texts].some(matches))
      .sort((a, b) => b.updatedAt - a.updatedAt)
      .slice(0, 50)
      .map(({ id, texts }) => [id, texts.findLastIndex(matches) + 1]);
    expect(
      (await store.search(query)).map(({ row, seq }) => [row.id, seq]),
      query,
    ).toEqual(expected);
  }
});

test.each([
  [
    "## Result\n\n- It is **fixed** in `src/cart.ts`\n- The _tests_ pass",
    "fixed",
    "Result · It is fixed in src/cart.ts · The tests pass",
  ],
  ["See [the `guide`](https://example.com/x).\n\n---\n> Careful\\!", "guide", "See the guide. Careful!"],
  ["See [the guide](https://example.com/x)", "example", "See [the guide](https://example.com/x)"],
  ["Run:\n```py\n# a __init__ * b *c*\n```", "init", "Run: # a __init__ * b *c*"],
  [
    "| Name | Size |\n| --- | --: |\n| snake_case_name | 2 * 3 * 4 |",
    "size",
    "Name · Size · snake_case_name · 2 * 3 * 4",
  ],
  [`${"before ".repeat(400)}**it** ${"later ".repeat(400)}`, "it", `…${"before ".repeat(5)}it${" later".repeat(16)}…`],
])("an excerpt reads as the page does: %#", (text, word, expected) => {
  expect(excerptOf(text, [word], { markdown: true })).toBe(expected);
});

test("an excerpt is one short line that holds the word", () => {
  const noise = fc.string({ unit: fc.constantFrom(..."*_`[]()|#\\\n- a😀"), maxLength: 300, size: "max" });
  fc.assert(
    fc.property(noise, noise, fc.boolean(), (before, after, markdown) => {
      const excerpt = excerptOf(`${before}Word${after}`, ["word"], { markdown });
      expect(excerpt).toMatch(/^.{0,41}Word.{0,101}$/);
      expect(excerpt.isWellFormed()).toBe(true);
    }),
    { seed: 1 },
  );
});

test("paging through the list skips none of the sessions that were updated together", async () => {
  const { db, store, add } = emptyStore();
  db.transaction(() => {
    for (let index = 0; index < 500; index++) add(`s${index}`, "Title", Math.floor(index / 7));
  })();
  const listed = [];
  for (const limit of [1, 300, 10, 300])
    listed.push(...(await store.list({ limit, before: listed.at(-1)?.updatedAt })));
  expect(new Set(listed.map(({ id }) => id)).size).toBe(500);
  expect(listed.map(({ updatedAt }) => updatedAt)).toEqual(
    Array.from({ length: 500 }, (_, index) => Math.floor((499 - index) / 7)),
  );
});
