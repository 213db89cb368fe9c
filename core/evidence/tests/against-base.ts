import { compareRepeats, resultCount, type Comparison } from './compare';
import type { Defendant, Runs } from './runs';
import { succeeded, type TestRun } from './test-run';

/** The runs that say most about a version of the code: with the user's uncommitted tests, unless those spoil them. */
export function fullestRuns(runs: Runs): TestRun[] {
  return runs.uncommitted.length === 0 || isSpoiled(runs) ? runs.old : runs.uncommitted;
}

/**
 * A candidate against its base, by the tests as the user has them. One that is half written, or is for code that the
 * base lacks, can stop a whole runner. What the committed tests show is then kept as well.
 */
export function againstBase({ runs, baseRuns }: Defendant, flaky: ReadonlySet<string>, mustName: boolean): Comparison {
  const committed = compareRepeats(baseRuns.old, runs.old, flaky, mustName);
  if (runs.uncommitted.length === 0) return committed;
  const current = compareRepeats(baseRuns.uncommitted, runs.uncommitted, flaky, mustName);
  if (!isSpoiled(baseRuns)) return current;

  const passesNow = (test: string): boolean => runs.uncommitted[0]?.tests.get(test)?.status === 'passed';
  const broken = new Set([...current.broken, ...committed.broken.filter((test) => !passesNow(test))]);
  const either = (list: keyof Comparison): string[] =>
    [...new Set([...committed[list], ...current[list]])].filter((test) => !broken.has(test)).sort();
  return {
    fixed: either('fixed'),
    broken: [...broken].sort(),
    stillFailing: either('stillFailing'),
    skipped: either('skipped'),
    flaky: either('flaky'),
    unseen: committed.unseen,
  };
}

function isSpoiled({ old: [old], uncommitted: [run] }: Runs): boolean {
  if (!old || !run || run.wholeFailures.every((name) => old.wholeFailures.includes(name))) return false;
  return succeeded(old) || resultCount(old) > 0;
}
