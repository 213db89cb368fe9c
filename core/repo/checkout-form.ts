import { SYMLINK } from '../patch/model';
import { isFile, type Tree, type TreeEntry } from '../patch/tree';
import { attributesIn, attributesOnDisk } from './attributes';
import { Converter, type Contents } from './converter';
import { git, splitOnNul } from './git';
import type { Repository } from './repository';
import { decodeExactly } from '../support/text';

/** The regular files of a commit, or those of `among`, that a checkout writes otherwise than they are stored. */
export async function convertedPaths(
  repository: Repository,
  commit: string,
  among?: readonly string[],
): Promise<string[]> {
  const listed = async (): Promise<string[]> =>
    splitOnNul(decodeExactly(await git(repository.root, ['ls-tree', '-r', '-z', '--full-tree', commit])))
      .filter((row) => row.startsWith('100'))
      .map((row) => row.slice(row.indexOf('\t') + 1));
  const [paths, converter] = await Promise.all([among ?? listed(), Converter.of(repository)]);
  const attributes = await attributesIn(repository, repository.treeAt(commit), paths);
  return paths.filter((path) => converter.changesOnCheckout(attributes.get(path)));
}

/**
 * What the user's checkout would hold for these stored bytes, by the attributes of `commit`. It runs the filters that
 * `repository` configures, so `isUsers` must be false for another clone. A file that needs a filter is then refused.
 */
export async function asCheckedOut(
  repository: Repository,
  commit: string,
  stored: Contents,
  isUsers: boolean,
): Promise<Contents> {
  if (stored.size === 0) return stored;
  const [converter, attributes] = await Promise.all([
    Converter.of(repository, isUsers),
    attributesIn(repository, repository.treeAt(commit), [...stored.keys()]),
  ]);
  return converter.smudge(stored, attributes);
}

/** Those paths whose text on disk a filter keeps out of commits, as git-crypt does. LFS hides nothing. */
export async function concealedPaths(root: string, paths: readonly string[]): Promise<Set<string>> {
  const attributes = await attributesOnDisk(root, paths);
  const named = [...attributes].filter(([, { filter = 'unset' }]) => !/^(lfs|set|unset)$/.test(filter));
  return new Set(named.map(([path]) => path));
}

export function contentsOf(entries: Iterable<readonly [string, TreeEntry | undefined]>): Map<string, Buffer> {
  const contents = new Map<string, Buffer>();
  for (const [path, entry] of entries) if (isFile(entry) && entry.mode !== SYMLINK) contents.set(path, entry.content);
  return contents;
}

/** Files of the user's disk without their filters, encodings and expanded `$Id$`. Line endings alone are left. */
export async function asStored(repository: Repository, files: Contents): Promise<Contents> {
  const attributes = await attributesOnDisk(repository.root, [...files.keys()]);
  if (attributes.size === 0) return files;
  const converter = await Converter.of(repository);
  const rewritten = new Map([...files].filter(([path]) => converter.rewrites(attributes.get(path))));
  return new Map([...files, ...(await converter.clean(rewritten, attributes))]);
}

/** The working tree in the form that `git diff` shows and `git apply` reads. */
export class StoredWorkingTree implements Tree {
  constructor(private readonly repository: Repository) {}

  async read(paths: readonly string[]): Promise<ReadonlyMap<string, TreeEntry>> {
    const entries = new Map(await this.repository.workingTree().read(paths));
    for (const [path, content] of await asStored(this.repository, contentsOf(entries))) {
      const entry = entries.get(path);
      if (isFile(entry)) entries.set(path, { ...entry, content });
    }
    return entries;
  }
}
