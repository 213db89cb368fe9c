import { lstat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { SYMLINK } from '../patch/model';
import { whyUnsafe } from '../patch/safe-path';
import { isFile } from '../patch/tree';
import { copyIndex, withoutConfiguredPrograms } from '../repo/diffs';
import { askGit, git, splitOnNul } from '../repo/git';
import type { Repository } from '../repo/repository';
import { diskPath } from '../repo/working-tree';
import { LIMITS } from '../support/limits';
import { withScratchFolder } from '../support/scratch';
import { decodeExactly, encodeExactly, listOf, plural } from '../support/text';
import { holdsSecrets, isIgnored } from './access';
import { withText } from './file-text';

export interface FreezeRequest {
  /** Text in place of the disk's, by path from the top of the repository. */
  unsaved?: ReadonlyMap<string, string>;
  /** Real paths of untracked files that are no part of the project, such as the issue. */
  leaveOut?: readonly string[];
  signal?: AbortSignal;
}

const MOST_UNTRACKED = 5000;
// With a fixed author and time, the same files always give the same commit.
export const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Patchjury'],
    [`GIT_${role}_EMAIL`, 'patchjury@localhost'],
    [`GIT_${role}_DATE`, '2000-01-01T00:00:00Z'],
  ]),
);

type Git = (args: string[], input?: Buffer) => Promise<string>;

/**
 * The working tree with its unsaved text, as a commit that no ref names, like that of `git stash create`. It is HEAD
 * if nothing differs. Candidates start from it, so they show only the model's edits and are tested with the user's.
 */
export function freezeWorkingTree(
  repository: Repository,
  { unsaved = new Map<string, string>(), leaveOut = [], signal }: FreezeRequest,
): Promise<{ commit: string; notes: string[] }> {
  const { root } = repository;
  return withScratchFolder(async (scratch) => {
    const [head, config, index] = await Promise.all([
      repository.commitOf('HEAD'),
      withoutConfiguredPrograms(repository),
      askGit(root, ['rev-parse', '--git-path', 'index']),
    ]);
    const env = { ...IDENTITY, GIT_INDEX_FILE: join(scratch, 'index') };
    const run: Git = async (args, input) =>
      decodeExactly(await git(root, args, { env, config, input, signal })).replace(/\n$/, '');
    await copyIndex(resolve(root, index ?? 'index'), env.GIT_INDEX_FILE);

    const notes = await stageDisk(root, run, leaveOut);
    for (const [path, text] of unsaved) {
      if (!leaveOut.includes(join(root, path))) await stageUnsaved(repository, run, path, text);
    }
    const staged = ['diff-index', '--cached', '--name-only', '--ignore-submodules'];
    if (head && (await run([...staged, head])) === '') return { commit: head, notes };
    const parent = head ? ['-p', head] : [];
    const tree = await run(['write-tree']);
    return { commit: await run(['commit-tree', '--no-gpg-sign', ...parent, '-m', 'Uncommitted work', tree]), notes };
  });
}

export async function isFrozenWork({ root }: Repository, commit: string): Promise<boolean> {
  const author = await askGit(root, ['rev-list', '-1', '--no-commit-header', '--format=%ae', commit]);
  return author === IDENTITY.GIT_AUTHOR_EMAIL;
}

async function stageDisk(root: string, run: Git, leaveOut: readonly string[]): Promise<string[]> {
  const changed = async (filter: string): Promise<string[]> =>
    splitOnNul(await run(['diff-files', '-z', '--name-only', '--ignore-submodules', `--diff-filter=${filter}`]));
  const update = async (flags: string[], paths: readonly string[]): Promise<void> => {
    if (paths.length > 0)
      await run(['update-index', ...flags, '-z', '--stdin'], encodeExactly(`${paths.join('\0')}\0`));
  };
  // Patch files are candidates, and a name that ends in a slash is another repository.
  const untracked = splitOnNul(await run(['ls-files', '-z', '--others', '--exclude-standard'])).filter(
    (path) => !/(\/|\.patch|\.diff)$/.test(path) && !holdsSecrets(path) && !leaveOut.includes(join(root, path)),
  );
  const [taken, passed]: [string[], string[]] = [[], []];
  for (const path of untracked) {
    const stats = taken.length < MOST_UNTRACKED ? await lstat(diskPath(root, path)).catch(() => undefined) : undefined;
    (stats && stats.size <= LIMITS.patchBytes ? taken : passed).push(path);
  }
  await update(['--force-remove'], await changed('D'));
  await update(['--add', '--remove', '--replace'], [...(await changed('d')), ...taken]);
  const note = `Left out ${plural(passed.length, 'untracked file')}, too large or too many: ${listOf(passed)}.`;
  return passed.length > 0 ? [note] : [];
}

async function stageUnsaved(repository: Repository, run: Git, path: string, text: string): Promise<void> {
  if (path === '' || whyUnsafe(path) || holdsSecrets(path) || (await isIgnored(repository, path))) return;
  const entry = (await repository.workingTree().read([path])).get(path);
  if (entry && (!isFile(entry) || entry.mode === SYMLINK)) return;
  const saved = isFile(entry) ? entry : undefined;
  const content = withText(saved?.content, text);
  if (saved?.content.equals(content)) return;
  const mode = /^\d{6}/.exec(await run(['ls-files', '--stage', '--', path]))?.[0] ?? '100644';
  const blob = await run(['hash-object', '-w', '--stdin', `--path=${path}`], content);
  await run(['update-index', '--add', '--replace', '--cacheinfo', mode, blob, path]);
}
