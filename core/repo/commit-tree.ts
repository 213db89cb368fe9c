import { SUBMODULE, SYMLINK } from '../patch/model';
import type { Tree, TreeEntry } from '../patch/tree';
import { InputError } from '../support/errors';
import { decodeExactly } from '../support/text';
import { readBlobs } from './blobs';
import { git, splitOnNul } from './git';

// Well under the shortest limit on a command line, which is that of Windows.
const LONGEST_PATH_LIST = 16_000;

/** The files of a commit, read with no checkout. What it has read it keeps. */
export class CommitTree implements Tree {
  private readonly batches = new Map<string, Promise<Map<string, TreeEntry>>>();

  constructor(
    private readonly root: string,
    private readonly commit: string,
  ) {}

  async read(paths: readonly string[]): Promise<ReadonlyMap<string, TreeEntry>> {
    const unread = new Set(paths.filter((path) => !this.batches.has(path)));
    if (unread.size > 0) {
      const batch = this.load(unread);
      for (const path of unread) this.batches.set(path, batch);
    }
    const entries = new Map<string, TreeEntry>();
    for (const path of paths) {
      const entry = (await this.batches.get(path))?.get(path);
      if (entry) entries.set(path, entry);
    }
    return entries;
  }

  private async load(paths: ReadonlySet<string>): Promise<Map<string, TreeEntry>> {
    const joined = [...paths].join(' ');
    const fitsArguments = joined.length < LONGEST_PATH_LIST && joined.isWellFormed();
    const scope = fitsArguments ? [this.commit, '--', ...paths] : ['-r', this.commit];
    const listing = await git(this.root, ['ls-tree', '-z', '-t', '--full-tree', ...scope]);

    const entries = new Map<string, TreeEntry>();
    const blobs: { path: string; mode: string; id: string }[] = [];
    for (const row of splitOnNul(decodeExactly(listing))) {
      const [, mode = '', type, id = '', path = ''] = /^(\d+) (\w+) (\w+)\t(.*)$/s.exec(row) ?? [];
      if (!paths.has(path)) continue;
      if (type === 'blob') blobs.push({ path, mode, id });
      else entries.set(path, { mode: mode === SUBMODULE ? 'submodule' : 'directory' });
    }
    const contents = await readBlobs(
      this.root,
      blobs.map(({ id }) => id),
    );
    for (const [index, { path, mode }] of blobs.entries()) {
      const content = contents[index];
      if (!content) throw new InputError(`this clone lacks the content of ${path} at ${this.commit}`);
      entries.set(path, { mode: mode === SYMLINK || mode === '100755' ? mode : '100644', content });
    }
    return entries;
  }
}
