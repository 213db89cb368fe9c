import type { FileChange } from '../../patch/tree';
import type { Observation } from '../review/finding';
import type { TrialBase, TrialOptions } from '../../checkout/options';

export interface TrialCandidate {
  id: string;
  /** Equal for identical candidates, which run once. */
  hash: string;
  base: TrialBase;
  changes: readonly FileChange[];
}

/** What the tests showed of one candidate. The lists hold names of tests, compared with the base. */
export interface CandidateTrial {
  /** "failed" needs something against it. Tests that fail as they did on the base are not that. */
  outcome: 'passed' | 'failed' | 'not-run';
  /** One line, such as "fixes 2 tests and breaks none". */
  summary: string;
  /** Orders candidates before their probability does. Higher is better, and equal where the tests cannot tell. */
  standing: number;
  fixed: string[];
  broken: string[];
  /** They fail on the base too. Only those that are also `missed` are held against it. */
  stillFailing: string[];
  /** Of `stillFailing`, the ones that a rival fixes. */
  missed?: string[];
  skipped: string[];
  flaky: string[];
  /** Old tests that it breaks, as every rival breaks or updates them. They are not held against it. */
  behaviourChanges?: string[];
  /** Tests that it adds or rewrites, and fails itself. */
  failsOwn?: string[];
  /** Tests by rivals that it fails and that count as evidence. */
  failsRivals?: string[];
  /** Of `failsRivals`, the ones that pass on the base. */
  regressions?: string[];
  checks?: CheckOutcome[];
  /** There was no test command, so `outcome` is that of the checks. */
  checksOnly?: boolean;
  /** The end of the output, if the tests failed or could not run. */
  log?: string;
}

export interface CheckOutcome {
  command: string;
  /** "passed" means no errors beyond those of the base. */
  outcome: 'passed' | 'failed' | 'not-run';
  newErrors: number;
}

/** How the untouched files did. */
export interface BaseTrial {
  commit?: string;
  /** One line, such as "12 tests pass and 1 fails". */
  summary: string;
  failing: string[];
  log?: string;
}

/** "unfit": the test relies on names or wording that its author made up, so its failure says nothing. */
export type CrossResult = 'passed' | 'failed' | 'unfit' | 'flaky' | 'not-run';

/** A row of the cross-examination: one test that a candidate adds or rewrites. */
export interface CrossExaminedTest {
  test: string;
  author: string;
  base: CrossResult;
  results: { id: string; result: CrossResult }[];
  /**
   * Two are evidence. "splits": it fails on the base and on some candidates, and one that did not write it passes.
   * "regression": it passes on the base and its author, and a rival fails. With "author-only", it fails on the base
   * and on rivals, and none but its author passes, so it may pin down a choice that was the author's to make.
   */
  verdict:
    'splits' | 'regression' | 'author-only' | 'all-pass' | 'none-pass' | 'private' | 'passes-on-base' | 'inconclusive';
  privateNames: string[];
  /** The full names of the parametrized cases that this row stands for. Absent for a single test. */
  cases?: string[];
}

export interface TrialReport {
  options: TrialOptions;
  /** What the commands ran in. Absent if the user chose a wrapper, or none. */
  sandbox?: string;
  notes: string[];
  bases?: BaseTrial[];
  /** The paths of the user's uncommitted tests, which ran on the base and on every candidate. */
  uncommittedTests?: string[];
  behaviourChanges?: string[];
  crossExamination?: CrossExaminedTest[];
}

export interface TrialResult {
  report: TrialReport;
  /** By id, for every candidate that was given. */
  candidates: Map<string, { trial: CandidateTrial; observations: Observation[] }>;
}
