import { languageOf, roleOf } from '../patch/file-roles';
import { decodeProse } from '../support/text';
import { readBlobs } from './blobs';
import { git, splitOnNul } from './git';

/** The code of a commit by path, and the files that say how its imports resolve. */
export type SourceTexts = ReadonlyMap<string, string>;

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
  private latest?: { commit: string; texts: Promise<SourceTexts | string> };
  private byBlob = new Map<string, string>();

  /** The texts, or why they cannot be had. */
  read(root: string, commit: string): Promise<SourceTexts | string> {
    if (this.latest?.commit !== commit) {
      const texts = this.load(root, commit).catch((error: unknown) => {
        this.latest = undefined;
        return String(error);
      });
      this.latest = { commit, texts };
    }
    return this.latest.texts;
  }

  private async load(root: string, commit: string): Promise<SourceTexts | string> {
    const listing = await git(root, ['ls-tree', '-r', '-z', '-l', '--full-tree', commit]);
    const files: { id: string; path: string }[] = [];
    let total = 0;
    for (const row of splitOnNul(listing)) {
      const [, id = '', size = '', path = ''] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(row) ?? [];
      if (Number(size) > LARGEST_FILE || !isSearched(path)) continue;
      files.push({ id, path });
      total += Number(size);
    }
    if (total > LARGEST_TOTAL_MB * 2 ** 20) return `it holds over ${LARGEST_TOTAL_MB} MB of code`;

    const known = this.byBlob;
    const unread = [...new Set(files.map(({ id }) => id))].filter((id) => !known.has(id));
    const blobs = await readBlobs(root, unread);
    const fresh = new Map(unread.map((id, index) => [id, decodeProse(blobs[index] ?? Buffer.alloc(0))]));
    const textOf = (id: string): string => fresh.get(id) ?? known.get(id) ?? '';
    this.byBlob = new Map(files.map(({ id }) => [id, textOf(id)]));
    return new Map(files.map(({ id, path }) => [path, textOf(id)]));
  }
}
