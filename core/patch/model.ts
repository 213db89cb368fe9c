import { InputError } from '../support/errors';

export type FileMode = '100644' | '100755' | '120000';
export const SYMLINK = '120000';
export const SUBMODULE = '160000';

export interface HunkLine {
  kind: ' ' | '+' | '-';
  /** Without its line feed. A carriage return before it stays. */
  text: string;
  noNewline?: true;
}

/** How many more lines a hunk's header counts on each side than the hunk has. Negative where it counts too few. */
export interface Shortfall {
  old: number;
  new: number;
  /** Nothing follows the hunk. */
  isAtEnd: boolean;
}

export interface Hunk {
  /** Where the hunk claims to start in the old file. Absent after a bare `@@` and in formats without numbers. */
  oldStart?: number;
  /** The same for the new file. */
  newStart?: number;
  /** A line above the hunk, usually the enclosing definition. May be empty. */
  anchor: string;
  /** A line above the anchor, such as the class of a method. */
  outerAnchor?: string;
  /** The lines that open the blocks around the hunk. Known only where the whole file was at hand. */
  enclosing?: string[];
  /** The triple quotes of the string that the hunk starts inside, or empty. Known where `enclosing` is. */
  openQuotes?: string;
  atEndOfFile?: true;
  lines: HunkLine[];
  shortfall?: Shortfall;
  /** Its last line ends the text, with no line feed. */
  endsMidLine?: true;
  /** How many lines of hints stand between a SEARCH marker and the searched text. */
  hintLines?: number;
  /** Line in the patch text, for messages. */
  patchLine: number;
}

export interface BinaryPayload {
  /** `missing` is git's "Binary files differ", which carries no content. */
  method: 'literal' | 'delta' | 'missing';
  encodedLines: string[];
}

export interface FilePatch {
  kind: 'add' | 'delete' | 'modify' | 'rename' | 'copy';
  /** Equals `path` unless the file is renamed or copied. */
  oldPath: string;
  path: string;
  oldMode?: FileMode | typeof SUBMODULE;
  newMode?: FileMode | typeof SUBMODULE;
  /** The blob ids of git's `index` line, possibly abbreviated. */
  oldBlob?: string;
  newBlob?: string;
  hunks: Hunk[];
  binary?: BinaryPayload;
  patchLine: number;
}

/** Something that was wrong with a patch and has been worked around. */
export interface Recovery {
  message: string;
  line: number;
}

export interface Patch {
  /** In order of application. A path recurs when a series changes it several times. */
  files: FilePatch[];
  recoveries: Recovery[];
}

export class PatchError extends InputError {
  override name = 'PatchError';

  constructor(
    readonly reason: string,
    readonly line?: number,
  ) {
    super(line === undefined ? reason : `line ${line}: ${reason}`);
  }
}

export class CutOffError extends PatchError {
  constructor(sign: string, line: number) {
    super(`the patch is cut off: ${sign}`, line);
  }
}

export class AlreadyAppliedError extends PatchError {
  constructor(path: string, line: number) {
    super(`${path} already has this change`, line);
  }
}

/** The number of context lines before the first edit and after the last. */
export function contextAround(lines: readonly HunkLine[]): { leading: number; trailing: number } {
  const isEdit = ({ kind }: HunkLine): boolean => kind !== ' ';
  return { leading: lines.findIndex(isEdit), trailing: lines.length - 1 - lines.findLastIndex(isEdit) };
}

export function linesOf(hunk: Hunk, side: 'old' | 'new'): HunkLine[] {
  const otherSide = side === 'old' ? '+' : '-';
  return hunk.lines.filter((line) => line.kind !== otherSide);
}

export function countLines(files: readonly FilePatch[], kind: '+' | '-'): number {
  let count = 0;
  for (const file of files) {
    for (const hunk of file.hunks) for (const line of hunk.lines) if (line.kind === kind) count++;
  }
  return count;
}
