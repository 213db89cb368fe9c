/** Tokens and token sequences are compared as 32-bit hashes. A bag is a sorted list of them, with repeats. */
export type Bag = Int32Array;

export function hashText(text: string): number {
  let hash = 0x811c9dc5 | 0; // FNV-1a
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}

export function combine(first: number, second: number): number {
  const mixed = Math.imul(first ^ (first >>> 15), 0x2c1b3c6d) + second;
  return Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39);
}

export function bagOf(hashes: ArrayLike<number>): Bag {
  const bag = new Int32Array(hashes.length);
  // Copied by hand: the constructor takes a slow path for arrays of integers this large.
  for (let index = 0; index < bag.length; index++) bag[index] = hashes[index] ?? 0;
  return bag.length > 1 ? bag.sort() : bag;
}

/** The hash of every run of `size` neighbours in each sequence. */
export function grams(sequences: readonly (readonly number[])[], size: number): Bag {
  const hashes: number[] = [];
  for (const sequence of sequences) {
    for (let start = 0; start + size <= sequence.length; start++) {
      let hash = size;
      for (let offset = 0; offset < size; offset++) hash = combine(hash, sequence[start + offset] ?? 0);
      hashes.push(hash);
    }
  }
  return bagOf(hashes);
}

/** What is left of `bag` after each item of `other` cancels one equal item. */
export function without(bag: Bag, other: Bag): number[] {
  const left: number[] = [];
  let next = 0;
  for (const hash of bag) {
    while (next < other.length && (other[next] ?? 0) < hash) next++;
    if (next < other.length && other[next] === hash) next++;
    else left.push(hash);
  }
  return left;
}

export function setOf(hashes: ArrayLike<number>): Bag {
  const bag = bagOf(hashes);
  let size = 0;
  for (const hash of bag) if (size === 0 || bag[size - 1] !== hash) bag[size++] = hash;
  return bag.subarray(0, size);
}

export function sharedCount(first: Bag, second: Bag): number {
  let shared = 0;
  for (let i = 0, j = 0; i < first.length && j < second.length;) {
    const mine = first[i] ?? 0;
    const theirs = second[j] ?? 0;
    if (mine === theirs) shared++;
    if (mine <= theirs) i++;
    if (mine >= theirs) j++;
  }
  return shared;
}

/** `without`, for items that have to stay readable. */
export function surplus(items: readonly string[], others: readonly string[]): string[] {
  const credit = new Map<string, number>();
  for (const other of others) credit.set(other, (credit.get(other) ?? 0) + 1);
  return items.filter((item) => {
    const left = credit.get(item) ?? 0;
    if (left > 0) credit.set(item, left - 1);
    return left === 0;
  });
}

/** `flatMap` for hot paths, where the built-in one costs several times as much. */
export function collect<T, U>(items: readonly T[], partsOf: (item: T) => readonly U[]): U[] {
  const all: U[] = [];
  for (const item of items) for (const part of partsOf(item)) all.push(part);
  return all;
}
