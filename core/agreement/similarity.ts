import type { Facet, Fingerprint } from './fingerprint';

export function sharedCount(first: Int32Array, second: Int32Array): number {
  let shared = 0;
  for (let i = 0, j = 0; i < first.length && j < second.length; ) {
    const difference = (first[i] ?? 0) - (second[j] ?? 0);
    if (difference === 0) shared++;
    if (difference <= 0) i++;
    if (difference >= 0) j++;
  }
  return shared;
}

/** Jaccard similarity on one facet. Two empty sets share nothing. */
export function similarity(first: Fingerprint, second: Fingerprint, facet: Facet = 'edit'): number {
  const [mine, theirs] = [first.facets[facet], second.facets[facet]];
  const shared = sharedCount(mine, theirs);
  return shared / (mine.length + theirs.length - shared || 1);
}

export function sameEdit(first: Fingerprint, second: Fingerprint): boolean {
  return first.signature !== '' && first.signature === second.signature;
}
