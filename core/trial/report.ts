import type { FileChange } from '../patch/tree';
import type { Observation } from '../review/finding';

/** Commands come from the user alone, and run in a shell. */
export interface TrialOptions {
  test?: string;
  /** Type checkers and linters. */
  checks?: string[];
  /** Runs first in each checkout, for builds and changed lock files. */
  setup?: string;
  /** Put in front of every command, for a sandbox. */
  wrapper?: string;
  /** One run at a time, for tests that need a fixed port. */
  serial?: boolean;
  /** For each run. */
  timeoutSeconds?: number;
}

/** The files that a candidate starts from: a commit, or without one the working tree as it is on disk. */
export interface TrialBase {
  root: string;
  commit?: string;
}

export interface TrialCandidate {
  id: string;
  /** Equal for identical candidates, which run once. */
  hash: string;
  base: TrialBase;
  changes: readonly FileChange[];
}

/** What the tests showed of one candidate. The lists hold names of tests, compared with the base. */
export interface CandidateTrial {
  outcome: 'passed' | 'failed' | 'not-run';
  /** One line, such as "fixes 2 tests and breaks none". */
  summary: string;
  /** Orders candidates before their probability does. Higher is better, and equal where the tests cannot tell. */
  standing: number;
  fixed: string[];
  broken: string[];
  stillFailing: string[];
  skipped: string[];
  flaky: string[];
}

export interface TrialReport {
  options: TrialOptions;
  notes: string[];
}

export interface TrialResult {
  report: TrialReport;
  /** By id, for every candidate that was given. */
  candidates: Map<string, { trial: CandidateTrial; observations: Observation[] }>;
}
