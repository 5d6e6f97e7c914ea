import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 10;
/** Hashing or compressing more than this at once would hold up other sessions. */
export const LARGE_BYTES = 500_000;

export type Awaitable<Value> = Value | Promise<Value>;

/** Goes on at once unless there is something to wait for, so that small files share a transaction. */
export function andThen<Value, Result>(
  value: Awaitable<Value>,
  next: (value: Value) => Awaitable<Result>,
): Awaitable<Result> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/**
 * Visits every item in short transactions, letting other sessions run in between. Items may be added on the way.
 * A visit that returns a promise ends its transaction, and is waited for.
 */
export async function inSlices<Item>(
  store: { atomically(work: () => void): void },
  items: Iterable<Item>,
  visit: (item: Item) => unknown,
  signal?: AbortSignal,
): Promise<void> {
  const iterator = items[Symbol.iterator]();
  let next = iterator.next();
  while (!next.done) {
    signal?.throwIfAborted();
    const deadline = performance.now() + SLICE_MS;
    let result: unknown;
    try {
      store.atomically(() => {
        for (; !next.done && !(result instanceof Promise) && performance.now() < deadline; next = iterator.next())
          result = visit(next.value);
      });
    } finally {
      await result;
    }
    if (!next.done) await nextTurn();
  }
}
