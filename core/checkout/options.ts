import type { Confinement } from './sandbox/confinement';

/** Commands come from the user alone, and run in a shell. */
export interface TrialOptions extends Confinement {
  test?: string;
  /** Type checkers and linters. */
  checks?: string[];
  /** Runs first in each checkout, for builds and changed lock files. */
  setup?: string;
  /** One run at a time, for tests that share something outside their checkout. */
  serial?: boolean;
  /** For each run. */
  timeoutSeconds?: number;
}

/** The files that a candidate starts from: a commit, or without one the working tree as it is on disk. */
export interface TrialBase {
  root: string;
  commit?: string;
  /** Another checkout of the project, whose installed packages are used. */
  dependencies?: string;
  /** It is not the user's own repository, so none of its git filters may run. */
  isOtherClone?: boolean;
  /** For another clone, the user's own checkout, whose uncommitted tests run. */
  usersRoot?: string;
  /** Nothing will run in it, so it gets no installed packages. */
  isOnlyRead?: boolean;
}
