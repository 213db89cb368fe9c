import { sha256 } from './hash';

/** An order that depends on the seed and the items' keys, and not on the order that they came in. */
export function shuffled<T>(items: readonly T[], keyOf: (item: T) => string, seed: string | number): T[] {
  const lots = items.map((item) => ({ item, lot: sha256(`${seed}\0${keyOf(item)}`) }));
  return lots.sort((a, b) => (a.lot < b.lot ? -1 : Number(a.lot > b.lot))).map(({ item }) => item);
}
