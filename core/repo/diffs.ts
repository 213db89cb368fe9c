import { copyFile, mkdir, stat, utimes, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { unlessMissing } from '../support/errors';
import { LIMITS } from '../support/limits';
import { withScratchFolder } from '../support/scratch';
import { decodeExactly, encodeExactly } from '../support/text';
import { askGit, git, splitOnNul, type GitOptions } from './git';
import type { Repository } from './repository';

// With the plumbing commands, these make the output independent of the user's settings.
const PATCH = ['-p', '-M', '--binary', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];

/** The diffs here throw `GitOutputTooLarge` past the limit for a patch. */
async function diff(repository: Repository, args: string[], options: GitOptions): Promise<string> {
  return decodeExactly(await git(repository.root, args, { ...options, maxBytes: LIMITS.patchBytes }));
}

export function diffCommits(repository: Repository, from: string, to: string, signal?: AbortSignal): Promise<string> {
  return diff(repository, ['diff-tree', '-r', ...PATCH, from, to], { signal });
}

/** A stash keeps its untracked files in a third parent. */
export async function diffStash(repository: Repository, stash: string, signal?: AbortSignal): Promise<string> {
  const tracked = await diffCommits(repository, `${stash}^1`, stash, signal);
  const untracked = await repository.commitOf(`${stash}^3`);
  if (!untracked) return tracked;
  return (
    tracked + (await diff(repository, ['diff-tree', '-r', '--root', '--no-commit-id', ...PATCH, untracked], { signal }))
  );
}

/**
 * Everything on disk that differs from `base`, untracked files included, apart from the absolute paths in `leaveOut`.
 * It works on a copy of the index, so nothing in the repository is written.
 */
export function diffWorktree(
  worktree: Repository,
  base: string,
  leaveOut: ReadonlySet<string>,
  signal?: AbortSignal,
): Promise<string> {
  const { root } = worktree;
  return withScratchFolder(async (scratch) => {
    const [config, indexPath, others] = await Promise.all([
      withoutConfiguredPrograms(worktree),
      askGit(root, ['rev-parse', '--git-path', 'index']),
      git(root, ['ls-files', '-z', '--others', '--exclude-standard'], { signal }),
    ]);
    const env = { GIT_INDEX_FILE: join(scratch, 'index'), GIT_OBJECT_DIRECTORY: join(scratch, 'objects') };
    await mkdir(join(env.GIT_OBJECT_DIRECTORY, 'info'), { recursive: true });
    await writeFile(join(env.GIT_OBJECT_DIRECTORY, 'info', 'alternates'), join(worktree.commonDirectory, 'objects'));
    await copyIndex(resolve(root, indexPath ?? 'index'), env.GIT_INDEX_FILE);

    // A name that ends in a slash is a nested repository or worktree.
    const untracked = splitOnNul(decodeExactly(others)).filter(
      (path) => !path.endsWith('/') && !leaveOut.has(join(root, path)),
    );
    if (untracked.length > 0) {
      const args = ['add', '--intent-to-add', '--sparse', '--pathspec-from-file=-', '--pathspec-file-nul'];
      await git(root, args, { env, config, signal, input: encodeExactly(untracked.join('\0')) });
    }
    return diff(worktree, ['diff-index', '--ignore-submodules', ...PATCH, base], { env, config, signal });
  });
}

/** Git rereads a file changed in the same instant as the index. The copy must keep that instant, or edits go unseen. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const stats = await unlessMissing(stat(from));
  if (!stats) return;
  await copyFile(from, to);
  await utimes(to, stats.atime, Math.floor(stats.mtimeMs / 1000));
}

/** Settings that turn off each filter and configured hook by name, as git has no switch for all of them. */
export async function withoutConfiguredPrograms({ root }: Repository): Promise<Record<string, string>> {
  const config: Record<string, string> = { 'core.splitIndex': 'false', 'core.safecrlf': 'false' };
  const keys = await askGit(root, ['config', '-z', '--name-only', '--get-regexp', String.raw`^(filter|hook)\..*\.`]);
  for (const key of splitOnNul(keys)) {
    const section = key.slice(0, key.lastIndexOf('.'));
    const off: Record<string, string> = key.startsWith('hook.')
      ? { enabled: 'false' }
      : { clean: '', smudge: '', process: '', required: 'false' };
    for (const [name, value] of Object.entries(off)) config[`${section}.${name}`] = value;
  }
  return config;
}
