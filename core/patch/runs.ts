import { diffLines } from './line-diff';

/** A run of edited lines. Indices count from 0, and the ends are not included. */
export interface Run {
  oldStart: number;
  oldEnd: number;
  start: number;
  end: number;
}

export function runsOf(before: string[], after: string[], longestEdit?: number): Run[] {
  const runs: Run[] = [];
  let [oldIndex, index] = [0, 0];
  let run: Run | undefined;
  for (const { kind } of diffLines(before, after, longestEdit)) {
    if (kind === ' ') run = undefined;
    else if (!run) runs.push((run = { oldStart: oldIndex, oldEnd: oldIndex, start: index, end: index }));
    if (kind !== '+') oldIndex++;
    if (kind !== '-') index++;
    if (run) [run.oldEnd, run.end] = [oldIndex, index];
  }
  return runs;
}

/** The old lines between two runs of the same file. Negative where they share lines. */
export function gapBetween(first: Run, second: Run): number {
  return Math.max(first.oldStart - second.oldEnd, second.oldStart - first.oldEnd);
}

/** "line 3" or "lines 3-5", from indices. */
export function describeLines(start: number, end: number): string {
  return end - start > 1 ? `lines ${start + 1}-${end}` : `line ${start + 1}`;
}
