import { diffArrays } from 'diff';
import type { HunkLine } from './model';

// Past this, finding the shortest edit takes quadratic time and tells little.
export const LONGEST_EDIT = 2000;

/** The lines of a hunk that turns `before` into `after`. */
export function diffLines(before: string[], after: string[], longestEdit = LONGEST_EDIT): HunkLine[] {
  // Most of a file is alike on both sides. The common end is left in, as cutting it would move ambiguous edits.
  let head = 0;
  while (head < before.length && before[head] === after[head]) head++;
  const [oldRest, newRest] = [before.slice(head), after.slice(head)];
  const parts = diffArrays(oldRest, newRest, { maxEditLength: longestEdit }) ?? [
    { value: oldRest, added: false, removed: true },
    { value: newRest, added: true, removed: false },
  ];
  const lines = before.slice(0, head).map((text): HunkLine => ({ kind: ' ', text }));
  for (const { value, added, removed } of parts) {
    for (const text of value) lines.push({ kind: added ? '+' : removed ? '-' : ' ', text });
  }
  return lines;
}
