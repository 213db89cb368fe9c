import { diffArrays } from 'diff';
import type { HunkLine } from './model';

// Past this, finding the shortest edit takes quadratic time and tells little.
export const LONGEST_EDIT = 2000;

/** The lines of a hunk that turns `before` into `after`. */
export function diffLines(before: string[], after: string[]): HunkLine[] {
  const parts = diffArrays(before, after, { maxEditLength: LONGEST_EDIT }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return parts.flatMap((part) =>
    part.value.map((text): HunkLine => ({ kind: part.added ? '+' : part.removed ? '-' : ' ', text })),
  );
}
