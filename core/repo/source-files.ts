import { languageOf, roleOf } from '../patch/file-roles';
import { decodeSource, detached } from '../support/text';
import { readBlobs } from './blobs';
import { CodeFile } from './code-file';
import { git, splitOnNul } from './git';

/** The code of a commit by path, and the files that say how its imports resolve. */
export type SourceFiles = ReadonlyMap<string, CodeFile>;

const MANIFEST = /(^|\/)(package|[tj]sconfig[\w.-]*)\.json$/;
const VENDORED = /(^|\/)(vendor|third[_-]party|dist)\//;
const LARGEST_FILE = 2 ** 20;
const LARGEST_TOTAL_MB = 300;

export function isSearched(path: string): boolean {
  return (
    (languageOf(path) !== undefined || MANIFEST.test(path)) &&
    !VENDORED.test(path) &&
    roleOf({ path, kind: 'modify' }) !== 'generated'
  );
}

/** Holds the code of the latest commit that was asked for. The next one costs only the files that differ. */
export class SourceCache {
  private latest?: { commit: string; files: Promise<SourceFiles | string> };
  /** By git's row for each file, which names its path and its content. Null for a file that is not searched. */
  private byRow = new Map<string, CodeFile | null>();

  /** The files, or why they cannot be had. */
  read(root: string, commit: string): Promise<SourceFiles | string> {
    if (this.latest?.commit !== commit) {
      const files = this.load(root, commit).catch((error: unknown) => {
        this.latest = undefined;
        return String(error);
      });
      this.latest = { commit, files };
    }
    return this.latest.files;
  }

  private async load(root: string, commit: string): Promise<SourceFiles | string> {
    const listing = await git(root, ['ls-tree', '-r', '-z', '-l', '--full-tree', commit]);
    const byRow = new Map<string, CodeFile | null>();
    const unread: { row: string; id: string; path: string }[] = [];
    let total = 0;
    for (const row of splitOnNul(listing)) {
      const known = this.byRow.get(row);
      byRow.set(row, known ?? null);
      total += known?.text.length ?? 0;
      if (known !== undefined) continue;
      const [, id = '', size = '', path = ''] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(row) ?? [];
      if (Number(size) > LARGEST_FILE || !isSearched(path)) continue;
      unread.push({ row, id, path: detached(path) });
      total += Number(size);
    }
    if (total > LARGEST_TOTAL_MB * 2 ** 20) return `it holds over ${LARGEST_TOTAL_MB} MB of code`;

    const blobs = await readBlobs(
      root,
      unread.map(({ id }) => id),
    );
    unread.forEach(({ row, path }, at) =>
      byRow.set(row, new CodeFile(path, decodeSource(blobs[at] ?? Buffer.alloc(0)))),
    );
    this.byRow = byRow;
    const files = new Map<string, CodeFile>();
    for (const file of byRow.values()) if (file) files.set(file.path, file);
    return files;
  }
}
