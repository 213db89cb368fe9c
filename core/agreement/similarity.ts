import { sharedCount } from './bags';
import type { Facet, Fingerprint } from './fingerprint';

/** Jaccard similarity on one facet. Two empty sets share nothing. */
export function similarity(first: Fingerprint, second: Fingerprint, facet: Facet = 'edit'): number {
  const [mine, theirs] = [first.facets[facet], second.facets[facet]];
  const shared = sharedCount(mine, theirs);
  return shared / (mine.length + theirs.length - shared || 1);
}

export function sameEdit(first: Fingerprint, second: Fingerprint): boolean {
  return first.signature !== '' && first.signature === second.signature;
}
