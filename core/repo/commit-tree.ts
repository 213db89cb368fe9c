import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ancestorsOf } from '../patch/safe-path';
import { SUBMODULE, SYMLINK } from '../patch/model';
import type { Tree, TreeEntry } from '../patch/tree';
import { InputError } from '../support/errors';
import { decodeExactly } from '../support/text';
import { readBlobs, readFetchedBlobs } from './blobs';
import { askGit, git, splitOnNul } from './git';

// Well under the shortest limit on a command line, which is that of Windows.
const LONGEST_PATH_LIST = 16_000;

/** The files of a commit, read with no checkout. What it has read it keeps. */
export class CommitTree implements Tree {
  private readonly batches = new Map<string, Promise<Map<string, TreeEntry>>>();

  constructor(
    private readonly root: string,
    private readonly commit: string,
    /** Whether a partial clone may fetch what it lacks, which only the user's own may. */
    private readonly fetches = false,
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
    const hasSubmodules = existsSync(join(this.root, '.gitmodules'));
    const listed = hasSubmodules ? new Set([...paths].flatMap((path) => [...ancestorsOf(path), path])) : paths;
    const joined = [...listed].join(' ');
    const fitsArguments = joined.length < LONGEST_PATH_LIST && joined.isWellFormed();
    const scope = fitsArguments ? [this.commit, '--', ...listed] : ['-r', this.commit];
    const listing = await git(this.root, ['ls-tree', '-z', '-t', '--full-tree', ...scope]);

    const entries = new Map<string, TreeEntry>();
    const blobs: { path: string; mode: string; id: string }[] = [];
    for (const row of splitOnNul(decodeExactly(listing))) {
      const [, mode = '', type, id = '', path = ''] = /^(\d+) (\w+) (\w+)\t(.*)$/s.exec(row) ?? [];
      if (
        mode === SUBMODULE &&
        hasSubmodules &&
        listed.has(path) &&
        (await this.loadSubmodule(path, id, paths, entries))
      )
        continue;
      if (!paths.has(path)) continue;
      if (type === 'blob') blobs.push({ path, mode, id });
      else entries.set(path, { mode: mode === SUBMODULE ? 'submodule' : 'directory' });
    }
    const contents = await (this.fetches ? readFetchedBlobs : readBlobs)(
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

  /** A submodule that is checked out, and has the commit, reads as a folder. */
  private async loadSubmodule(
    folder: string,
    commit: string,
    paths: ReadonlySet<string>,
    entries: Map<string, TreeEntry>,
  ): Promise<boolean> {
    const root = join(this.root, folder);
    if (!existsSync(join(root, '.git')) || (await askGit(root, ['cat-file', '-e', commit])) === undefined) return false;
    const inner = [...paths]
      .filter((path) => path.startsWith(`${folder}/`))
      .map((path) => path.slice(folder.length + 1));
    for (const [path, entry] of await new CommitTree(root, commit).read(inner)) entries.set(`${folder}/${path}`, entry);
    entries.set(folder, { mode: 'directory' });
    return true;
  }
}
