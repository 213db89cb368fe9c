import { InputError } from '../support/errors';

/** The file, worktree or branch is not there. */
export class SourceGone extends InputError {}

/** A worktree in which nothing has been done. */
export class SourceUnchanged extends InputError {}

/** Where a candidate comes from. */
export type Source =
  /** A patch file, a folder of them, a worktree, or a git revision or range. A path is relative to the working folder. */
  | { id: string; location: string }
  /** A patch given as text, from a pipe, the clipboard or the generator, whose stored trace the grader then reads. */
  | { id: string; text: string; traceId?: string };

/** A candidate as its source gave it, before any reading of the patch. */
export interface Loaded {
  /** Loads this one candidate again, where the source that was given held several. */
  source: Source;
  /** Equal where the same source was named twice. */
  key: string;
  patch: string | InputError;
  /** The commit that git made the diff against. A patch file does not say. */
  baseCommit?: string;
  /** The repository that holds `baseCommit`, if it is another clone. */
  baseRepository?: string;
  /** The base at the time of the ranking that this comes from. HEAD may have moved since. */
  rankedOn?: string;
  /** What the source says it is for, such as a pull request's title and text. */
  description?: string;
  notes: string[];
}
