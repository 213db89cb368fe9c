import type { FileMode } from './model';

export interface FileState {
  mode: FileMode;
  /** For a symbolic link, its target. */
  content: Buffer;
  /** Permission bits on disk, of which git keeps only "executable". */
  permissions?: number;
}

export type TreeEntry = FileState | { mode: 'directory' } | { mode: 'submodule' };

/** Files to read a patch against: a commit, or the working tree. */
export interface Tree {
  /** The entries at those of the paths that exist. Symbolic links are never followed. */
  read(paths: readonly string[]): Promise<ReadonlyMap<string, TreeEntry>>;
}

/** What a patch does to one path. A rename is a deletion, and an addition with `movedFrom`. */
export interface FileChange {
  path: string;
  before?: FileState;
  after?: FileState;
  movedFrom?: string;
}

export function isFile(entry: TreeEntry | undefined): entry is FileState {
  return entry !== undefined && 'content' in entry;
}

export function sameState(first: FileState | undefined, second: FileState | undefined): boolean {
  return first && second ? first.mode === second.mode && first.content.equals(second.content) : first === second;
}
