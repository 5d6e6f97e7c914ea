/** What is added up, in the order of a row's columns. */
export const COLUMN = {
  requests: 0,
  input: 1,
  cacheRead: 2,
  cacheWrite: 3,
  output: 4,
  uncached: 5,
  cost: 6,
  savings: 7,
} as const;

const WIDTH = Object.keys(COLUMN).length;
export const STRIDE = 1 + WIDTH;

export type Sums = Float64Array;
export const noSums = (): Sums => new Float64Array(WIDTH);

/** Rows of a key and its sums in one typed array, which loads from disk in one step. A key may have several rows. */
export interface SumTable {
  cells: Float64Array;
  used: number;
  /** Where each key's row starts. Dropping this map only means that new rows are begun. */
  rows?: Map<number, number>;
}

export const emptyTable = (): SumTable => ({ cells: new Float64Array(STRIDE), used: 0 });

/** Adds the sums that start at `from` in `source` to those that start at `at` in `target`. */
export function addSums(target: Float64Array, source: Float64Array, from = 0, at = 0): void {
  for (let column = 0; column < WIDTH; column++) (target[at + column] as number) += source[from + column] as number;
}

export function addToTable(table: SumTable, key: number, source: Float64Array, from = 0): void {
  table.rows ??= new Map();
  const last = table.used - STRIDE;
  let at = last >= 0 && table.cells[last] === key ? last : table.rows.get(key);
  if (at === undefined) {
    at = table.used;
    table.used += STRIDE;
    if (table.used > table.cells.length) {
      const cells = new Float64Array(table.used * 2);
      cells.set(table.cells);
      table.cells = cells;
    }
    table.cells[at] = key;
    table.rows.set(key, at);
  }
  addSums(table.cells, source, from, at + 1);
}

/** Adds to `sums` the rows whose key is from `least` to `most`, both included. */
export function addBetween(sums: Sums, { cells, used }: SumTable, least: number, most: number): void {
  for (let at = 0; at < used; at += STRIDE) {
    const key = cells[at] as number;
    if (key >= least && key <= most) addSums(sums, cells, at + 1);
  }
}

/** A table with one row for each new key. */
export function regroup({ cells, used }: SumTable, keyOf: (key: number) => number): SumTable {
  const grouped: SumTable = { cells: new Float64Array(used), used: 0 };
  for (let at = 0; at < used; at += STRIDE) addToTable(grouped, keyOf(cells[at] as number), cells, at + 1);
  return { cells: grouped.cells, used: grouped.used };
}
