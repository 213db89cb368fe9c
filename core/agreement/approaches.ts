import type { Fingerprint } from './fingerprint';
import { sameEdit, similarity } from './similarity';
import type { SourceEdit } from './source-edit';

/** Average likeness at which two sets of candidates count as one approach. */
export const SAME_APPROACH = 0.4;

export function likeness(first: Fingerprint, second: Fingerprint): number {
  if (sameEdit(first, second)) return 1;
  if (similarity(first, second, 'files') === 0) return 0;
  return Math.max(similarity(first, second, 'edit'), similarity(first, second, 'shape'));
}

/** Groups candidates by average-linkage clustering, and returns the indexes in each group. */
export function clusterApproaches(fingerprints: readonly Fingerprint[]): number[][] {
  const clusters = fingerprints.map((mine, index) => ({
    members: [index],
    /** Summed likeness of the members to each candidate. */
    totals: fingerprints.map((theirs) => likeness(mine, theirs)),
  }));
  for (;;) {
    let best: { score: number; keep: (typeof clusters)[number]; absorb: number } | undefined;
    for (const [index, keep] of clusters.entries()) {
      for (let absorb = index + 1; absorb < clusters.length; absorb++) {
        const others = clusters[absorb]?.members ?? [];
        const total = others.reduce((sum, other) => sum + (keep.totals[other] ?? 0), 0);
        const score = total / (keep.members.length * others.length);
        if (score >= SAME_APPROACH && score > (best?.score ?? 0)) best = { score, keep, absorb };
      }
    }
    if (!best) return clusters.map((cluster) => cluster.members.sort((a, b) => a - b));
    for (const absorbed of clusters.splice(best.absorb, 1)) {
      best.keep.members.push(...absorbed.members);
      best.keep.totals = best.keep.totals.map((total, index) => total + (absorbed.totals[index] ?? 0));
    }
  }
}

/** The definitions that an edit changes. A file stands in where the patch shows none. */
export function placesOf(edit: SourceEdit): string[] {
  const filesWithScope = new Set(edit.runs.filter((run) => run.scope).map((run) => run.path));
  return [...new Set(edit.runs.flatMap((run) => run.scope || (filesWithScope.has(run.path) ? [] : run.path)))];
}

/** The places that most of the edits change, commonest first. */
export function commonPlaces(edits: readonly SourceEdit[]): string[] {
  const counts = new Map<string, number>();
  for (const place of edits.flatMap(placesOf)) counts.set(place, (counts.get(place) ?? 0) + 1);
  const commonestFirst = [...counts].sort(([, a], [, b]) => b - a);
  const common = commonestFirst.filter(([, count]) => count * 2 > edits.length);
  return (common.length ? common : commonestFirst.slice(0, 1)).map(([place]) => place);
}
