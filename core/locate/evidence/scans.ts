import { LRUCache } from 'lru-cache';
import { scanTerms } from '../index/terms';

/** The large files match most issues, and scanning them is most of a question's time. */
const kept = new LRUCache<string, Int32Array>({
  maxSize: 12 * 2 ** 20,
  sizeCalculation: (scan) => scan.byteLength + 1,
});
let scratch = new Int32Array(2 ** 16);

/** All of a file's terms in order, each followed by its offset. `id` is git's for the content. */
export function scanOf(id: string, bytes: Buffer): Int32Array {
  const key = `${id} ${bytes.length}`;
  const known = kept.get(key);
  if (known) return known;
  let length = 0;
  scanTerms(bytes, 'full', (term, offset) => {
    if (length === scratch.length) {
      const larger = new Int32Array(length * 2);
      larger.set(scratch);
      scratch = larger;
    }
    scratch[length++] = term;
    scratch[length++] = offset;
  });
  const scan = scratch.slice(0, length);
  kept.set(key, scan);
  return scan;
}

/** For when a file was not what its id said. */
export function forgetScans(): void {
  kept.clear();
}
