// These types are the JSON of `patchjury hunks` and `patchjury apply`. Add to them freely; never rename or remove a field.

export interface HunkPiece {
  /** Made from the path, the place and the content, so identical hunks of two candidates share it. */
  id: string;
  /** A `file` is new, deleted or binary, and is taken whole. */
  kind: 'lines' | 'file' | 'rename' | 'mode';
  title: string;
  /** In the file that the candidate starts from, and in its own. */
  oldStart: number;
  newStart: number;
  removed: string[];
  added: string[];
}

export interface FilePieces {
  path: string;
  oldPath?: string;
  change: 'add' | 'delete' | 'modify' | 'rename';
  hunks: HunkPiece[];
}

export interface CandidatePieces {
  candidate: string;
  files: FilePieces[];
}

/** With neither files nor hunks, the whole candidate. */
export interface Choice {
  candidate: string;
  files?: string[];
  hunks?: string[];
}

export interface Destination {
  /** A new branch to commit to, in place of the working tree. */
  branch?: string;
  message?: string;
  /** Also writes the answers, and what the issue states, as a new file of regression tests. */
  withTests?: boolean;
}

export interface TestFile {
  path: string;
  /** Of the tests in it. */
  count: number;
}

/** What the user's answers give as regression tests. */
export interface AnswerTests {
  /** With `withTests`. */
  tests?: TestFile[];
  /** Without it, what it would add. Absent if that is nothing. */
  testsOnOffer?: TestFile[];
}

export interface Selection extends Destination {
  picks: Choice[];
}

export interface Overlap {
  kind: 'identical' | 'touching' | 'conflict';
  path: string;
  pieces: { candidate: string; hunk: string }[];
  message: string;
}

/** What an apply took of one candidate. */
export interface Taken {
  candidate: string;
  whole: boolean;
  files: { path: string; whole: boolean; hunks: string[] }[];
  /** The part that was taken, unless it is the whole. */
  patch?: string;
}

export interface WrittenFile {
  path: string;
  change: 'add' | 'delete' | 'modify';
}

export interface Preview extends AnswerTests {
  canApply: boolean;
  overlaps: Overlap[];
  /** Everything that would refuse the apply, in words. */
  conflicts: string[];
  files: WrittenFile[];
  taken: Taken[];
  notes: string[];
}
