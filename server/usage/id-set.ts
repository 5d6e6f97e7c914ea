/** 64-bit hashes of record ids in an open-addressed table: 18 MB for a million, a fifth of what a `Set` takes. */
export interface IdSet {
  /** Pairs of high and low halves. A pair of zeros is a free slot. */
  slots: Int32Array;
  /** For each pair, the segment in which its record was counted. */
  owners: Uint8Array;
  size: number;
}

export const emptyIdSet = (room = 128): IdSet => ({
  slots: new Int32Array(room * 2),
  owners: new Uint8Array(room),
  size: 0,
});

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

function hash(text: string): { high: number; low: number } {
  let high = 0x243f6a88;
  let low = 0x13198a2e;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    high = Math.imul(high ^ code, 0x9e3779b1);
    high ^= high >>> 15;
    low = Math.imul(low ^ code, 0x5bd1e995);
    low ^= low >>> 13;
  }
  return { high: mix(high), low: mix(low) || 1 };
}

/** The same hash cut to 53 bits, so that it fits a table's key. */
export function numberOf(text: string): number {
  const { high, low } = hash(text);
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

function insert(set: IdSet, high: number, low: number, owner: number): number | undefined {
  const { slots, owners } = set;
  const mask = slots.length - 1;
  for (let at = (high << 1) & mask; ; at = (at + 2) & mask) {
    if (slots[at + 1] === 0) {
      slots[at] = high;
      slots[at + 1] = low;
      owners[at >> 1] = owner;
      set.size++;
      return undefined;
    }
    if (slots[at] === high && slots[at + 1] === low) return owners[at >> 1];
  }
}

function rebuild(set: IdSet, room: number, dropped?: ReadonlySet<number>): void {
  const { slots, owners } = set;
  Object.assign(set, emptyIdSet(room));
  for (let at = 0; at < slots.length; at += 2) {
    const owner = owners[at >> 1] as number;
    if (slots[at + 1] !== 0 && !dropped?.has(owner)) insert(set, slots[at] as number, slots[at + 1] as number, owner);
  }
}

/** If the id was there already, adds nothing and returns its owner. */
export function addId(set: IdSet, id: string, owner: number): number | undefined {
  if (set.size > set.owners.length * 0.7) rebuild(set, set.owners.length * 2);
  const { high, low } = hash(id);
  return insert(set, high, low, owner);
}

export function dropIds(set: IdSet, owners: ReadonlySet<number>): void {
  rebuild(set, set.owners.length, owners);
}
