import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { decodeProse } from '../../support/text';
import { headingsOf } from './headings';
import { LOW_BITS, scanTerms, termOfName, type Depth } from './terms';

/** The number of terms, then each distinct term with its count in the low bits. A negative first entry is a `SKIPPED`. */
export type Document = Int32Array;

export const SKIPPED = { binary: -1, generated: -2, large: -3 } as const;

const GENERATED =
  /^\W{1,8}(?:.*\b(?:auto-?)?generated\b.*\bdo not (?:edit|modify)|.*\bdo not edit\b.*\bgenerated|@generated\b)/im;
const MINIFIED = { fewestBytes: 10_000, bytesPerLine: 1000 };
const EXACT_COUNTS = 16;

/** Counts up to 16 are exact. Above that BM25 hardly tells them apart. */
export const COUNTS = Float32Array.from({ length: LOW_BITS + 1 }, (_, code) =>
  code <= EXACT_COUNTS ? code : EXACT_COUNTS * 1.3 ** (code - EXACT_COUNTS),
);

let scratch = new Int32Array(2 ** 16);

export function asUtf8(bytes: Buffer): Buffer {
  return getBOMEncoding(bytes) ? Buffer.from(decodeProse(bytes)) : bytes;
}

export function documentOfFile(content: Buffer, isCode: boolean): Document {
  const bytes = asUtf8(content);
  if (bytes.subarray(0, 8000).includes(0)) return Int32Array.of(SKIPPED.binary);
  if (GENERATED.test(bytes.toString('latin1', 0, 600)) || isMinified(bytes)) return Int32Array.of(SKIPPED.generated);
  const names = isCode ? headingsOf(bytes).map(({ name }) => termOfName(name)) : [];
  return documentOf(bytes, isCode ? 'code' : 'text', names);
}

export function documentOf(bytes: Buffer, depth: Depth, extraTerms: readonly number[] = []): Document {
  let length = 0;
  const add = (term: number): void => {
    if (length === scratch.length) {
      const larger = new Int32Array(length * 2);
      larger.set(scratch);
      scratch = larger;
    }
    scratch[length++] = term & ~LOW_BITS;
  };
  scanTerms(bytes, depth, add);
  extraTerms.forEach(add);

  const terms = scratch.subarray(0, length).sort();
  let distinct = 0;
  for (let start = 0, end = 0; start < length; start = end) {
    while (end < length && terms[end] === terms[start]) end++;
    terms[distinct++] = (terms[start] ?? 0) | codeOfCount(end - start);
  }
  const document = new Int32Array(distinct + 1);
  document[0] = length;
  document.set(terms.subarray(0, distinct), 1);
  return document;
}

function codeOfCount(count: number): number {
  if (count <= EXACT_COUNTS) return count;
  return Math.min(LOW_BITS, EXACT_COUNTS + Math.round(Math.log(count / EXACT_COUNTS) / Math.log(1.3)));
}

function isMinified(bytes: Buffer): boolean {
  if (bytes.length < MINIFIED.fewestBytes) return false;
  let lines = 0;
  for (let at = bytes.indexOf(10); at !== -1; at = bytes.indexOf(10, at + 1)) {
    if (++lines * MINIFIED.bytesPerLine > bytes.length) return false;
  }
  return true;
}
