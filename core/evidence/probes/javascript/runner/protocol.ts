import type { Outcome, RunLimits } from '../../script';

/** The names by which rewritten code reaches the runner. */
export const PROBE = '$patchjury';
export const REACH = '$patchjuryReach';
export const MARKED_FILES = 'marked.json';
/** The child's descriptors for jobs and for reports. What a script prints cannot mix with them. */
export const JOBS = 3;
export const REPORTS = 4;

export interface Step {
  /** Of an async function. */
  body: string;
  declares: string[];
  uses: string[];
  hasValue?: boolean;
  isHoisted?: boolean;
  /** It only imports, so it has the time of a set-up. */
  loads?: boolean;
  /** Set where it must be transpiled. */
  dialect?: 'ts' | 'tsx';
}

export interface Job {
  steps: Step[];
  /** How many of the steps are set-up. */
  setup: number;
  /** By index, how the steps that did not come back ended. They are passed over when the script starts again. */
  ended?: Record<number, string>;
}

export interface Request extends RunLimits {
  jobs: Job[];
}

/** The child says `ready` once, then reports each step of a job, and then whether it is fit for another. */
export type Report = { ready: true } | { outcome: Outcome; reached: string[] } | { isClean: boolean };

/** A name that a file of the project offers. `imported` is a name, `default`, or `*` for the module as a whole. */
export interface Imported {
  file: string;
  imported: string;
  local: string;
  isCommonJs: boolean;
}

/** A call that a test made. Its code may not be valid, as not every argument can be written. */
export interface RecordedCall {
  code: string;
  imports: Imported[];
  reached: string[];
  /** The start of its value's text. */
  result: string;
  /** What the test compares it with. */
  stated?: string;
}
