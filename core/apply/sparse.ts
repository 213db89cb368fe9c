import { ancestorsOf } from '../patch/safe-path';
import { SYMLINK } from '../patch/model';
import { isFile, sameState, type FileChange, type FileState, type Tree } from '../patch/tree';
import { attributesOnDisk } from '../repo/attributes';
import { readFetchedBlobs } from '../repo/blobs';
import { contentsOf } from '../repo/checkout-form';
import { Converter } from '../repo/converter';
import { git, nulTerminated, splitOnNul } from '../repo/git';
import type { Repository } from '../repo/repository';
import { gitForUser } from '../repo/user-git';
import { decodeExactly, listOf, readable } from '../support/text';
import { removeEmptyFolders, removeFile, writeFileState } from './disk';

const LONGEST_PATH_LIST = 16_000;

/** The files among these changes that a sparse checkout keeps off the disk, as it would write them. */
async function hiddenFiles(repository: Repository, changes: readonly FileChange[]): Promise<Map<string, FileState>> {
  const paths = changes.map(({ path }) => path);
  const present = await repository.workingTree().read(paths);
  const absent = paths.filter((path) => !present.has(path));
  return indexedFiles(repository, absent, 'S');
}

/** Checks out the hidden files before `write`, so that git sees what is then done to them, even a deletion. */
export async function withHiddenFiles<T>(
  repository: Repository,
  changes: readonly FileChange[],
  notes: string[],
  write: (revealed: string[] | undefined) => Promise<T>,
): Promise<T> {
  const files = await hiddenFiles(repository, changes);
  if (files.size === 0) return write(undefined);
  const paths = [...files.keys()];
  try {
    for (const [path, state] of files) await writeFileState(repository.root, path, state, 'sparse');
    await mark(repository, '--no-skip-worktree', paths);
    notes.push(
      `The change reaches outside your sparse checkout: ${listOf(paths.map(readable))}. Stage it with "git add --sparse".`,
    );
    return await write(paths);
  } catch (error) {
    await hideAgain(repository, paths);
    throw error;
  }
}

/** The working tree as `withHiddenFiles` would leave it, with nothing written. */
export async function treeWithHiddenFiles(repository: Repository, changes: readonly FileChange[]): Promise<Tree> {
  const hidden = await hiddenFiles(repository, changes);
  return {
    read: async (paths) =>
      new Map([
        ...(await repository.workingTree().read(paths)),
        ...[...hidden].filter(([path]) => paths.includes(path)),
      ]),
  };
}

/** Takes revealed files off the disk again, unless they differ from the index. */
export async function hideAgain(repository: Repository, paths: readonly string[]): Promise<void> {
  const [indexed, disk] = await Promise.all([
    indexedFiles(repository, paths, ''),
    repository.workingTree().read(paths),
  ]);
  const unchanged = paths.filter((path) => {
    const entry = disk.get(path);
    return isFile(entry) && sameState(entry, indexed.get(path));
  });
  await mark(repository, '--skip-worktree', unchanged);
  for (const path of unchanged) await removeFile(repository.root, path);
  await removeEmptyFolders(repository.root, unchanged.flatMap(ancestorsOf));
}

async function mark(repository: Repository, flag: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const config = (await Converter.of(repository)).withoutPrograms();
  await gitForUser(repository.root, ['update-index', flag, '-z', '--stdin'], { config, input: nulTerminated(paths) });
}

/** Only those whose tag in `git ls-files -t` starts with `tag`. */
async function indexedFiles(
  repository: Repository,
  paths: readonly string[],
  tag: string,
): Promise<Map<string, FileState>> {
  const { root } = repository;
  const files = new Map<string, FileState>();
  if (paths.length === 0) return files;
  const [joined, wanted] = [paths.join(' '), new Set(paths)];
  const scope = joined.length < LONGEST_PATH_LIST && joined.isWellFormed() ? paths : [];
  const listing = decodeExactly(await git(root, ['ls-files', '-z', '-t', '--stage', '--', ...scope]));
  const rows = splitOnNul(listing).flatMap((row) => {
    const [, mode, id = '', path = ''] = /^. (100644|100755|120000) (\w+) 0\t(.*)$/s.exec(row) ?? [];
    return row.startsWith(tag) && wanted.has(path) ? { mode, id, path } : [];
  });
  if (rows.length === 0) return files;

  const ids = rows.map(({ id }) => id);
  const blobs = await readFetchedBlobs(root, ids);
  for (const [index, { mode, path }] of rows.entries()) {
    const content = blobs[index];
    if (content) files.set(path, { mode: mode === SYMLINK || mode === '100755' ? mode : '100644', content });
  }
  const [converter, attributes] = await Promise.all([Converter.of(repository), attributesOnDisk(root, paths)]);
  const smudged = await converter.smudge(contentsOf(files), attributes);
  return new Map([...files].map(([path, state]) => [path, { ...state, content: smudged.get(path) ?? state.content }]));
}
