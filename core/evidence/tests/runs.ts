import type { FileChange } from '../../patch/tree';
import type { CheckRun } from './checks';
import type { TrialCandidate } from './report';
import type { TestRun } from './test-run';

/** Everything that ran on one version of the code. Where there are several runs, the later ones are repeats. */
export interface Runs {
  /** With the base's tests. */
  old: TestRun[];
  /** With the user's uncommitted tests too. Empty if there are none. */
  uncommitted: TestRun[];
  /** With the tests of each candidate that has its own. */
  byAuthor: Map<Defendant, TestRun[]>;
  checks: CheckRun[];
}

/** Identical candidates on the same base, which are tried as one. */
export interface Defendant {
  candidate: TrialCandidate;
  ids: string[];
  testChanges: FileChange[];
  runs: Runs;
  /** Shared by all that have this base. */
  baseRuns: Runs;
}

export function noRuns(): Runs {
  return { old: [], uncommitted: [], byAuthor: new Map(), checks: [] };
}
