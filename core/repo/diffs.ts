import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SUBMODULE, SYMLINK } from '../patch/model';
import { LIMITS } from '../support/limits';
import type { Control } from '../support/progress';
import { withScratchFolder } from '../support/scratch';
import { decodeExactly, listOf, readable } from '../support/text';
import { readBlobs } from './blobs';
import { askGit, git, GitError, GitOutputTooLarge, splitOnNul, type GitOptions } from './git';
import { setupAmong, withoutPackagesLinks } from './left-out';
import { Repository } from './repository';
import { Staging } from './staging';
import { submoduleAt } from './submodules';
import { fetchWhatIsRead } from './user-git';

/** The diffs here throw `GitOutputTooLarge` past the limit for a patch. */
export interface Diff {
  patch: string;
  /** What was left out of it. */
  notes: string[];
}

export interface WorktreeRequest extends Control {
  /** The user's own checkout. Without one, no filter runs and nothing is fetched. */
  owner: Repository | undefined;
  head: string;
  base: string;
  /** Absolute paths. */
  leaveOut: ReadonlySet<string>;
}

// With the plumbing commands, these make the output independent of the user's settings.
const patchFlags = (prefix = ''): string[] => [
  ...['-p', '--binary', '--no-ext-diff', '--no-textconv', `--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`],
  // The lines that name a rename take no prefix.
  prefix ? '--no-renames' : '-M',
];

/** `fetchMissing` is tried once if git fails, as it does for a blob that a partial clone lacks. */
async function diff(
  root: string,
  args: string[],
  options: GitOptions,
  fetchMissing: () => Promise<boolean>,
): Promise<string> {
  const read = (): Promise<Buffer> => git(root, args, { ...options, maxBytes: LIMITS.patchBytes });
  return decodeExactly(
    await read().catch(async (error: unknown) => {
      if (error instanceof GitError && (await fetchMissing())) return read();
      throw error;
    }),
  );
}

function diffTrees({ root }: Repository, trees: string[], control: Control, without: string[] = []): Promise<string> {
  const scope = [...trees, '--', ...without.map((name) => `:(exclude,literal)${name}`)];
  const options = { ...control, env: { GIT_LITERAL_PATHSPECS: '0' } };
  return diff(root, ['diff-tree', '-r', ...patchFlags(), ...scope], options, () =>
    fetchWhatIsRead(root, ['diff-tree', '-r', '--shortstat', '--no-textconv', ...scope], options),
  );
}

/** For the user's own repository, as a partial clone fetches what it lacks. */
export async function diffCommits(repository: Repository, from: string, to: string, control: Control): Promise<Diff> {
  return withoutPackagesLinks(await diffTrees(repository, [from, to], control));
}

/** A stash keeps its untracked files in a third parent. */
export async function diffStash(repository: Repository, stash: string, control: Control): Promise<Diff> {
  const { root } = repository;
  const untracked = await repository.commitOf(`${stash}^3`);
  const parts = [[`${stash}^1`, stash], ...(untracked ? [['--root', '--no-commit-id', untracked]] : [])];

  const added = new Map<string, { id: string; isLink: boolean }>();
  for (const trees of parts) {
    const args = ['diff-tree', '-r', '-z', '--no-renames', '--diff-filter=A', '--ignore-submodules', ...trees];
    const fields = splitOnNul(decodeExactly(await git(root, args, control)));
    for (let at = 0; at < fields.length; at += 2) {
      const [, mode, , id = ''] = fields[at]?.split(' ') ?? [];
      added.set(fields[at + 1] ?? '', { id, isLink: mode === SYMLINK });
    }
  }
  const input = [...added.values()].map(({ id }) => `${id}\n`).join('');
  const sizes = (await git(root, ['cat-file', '--batch-check=%(objectsize)'], { input })).toString().split('\n');
  const files = new Map([...added].map(([path, one], index) => [path, { ...one, size: Number(sizes[index]) }]));
  const leftOut = await setupAmong(
    {
      root,
      head: `${stash}^1`,
      paths: [...files.keys()],
      describe: (path) => Promise.resolve(files.get(path)),
      read: async (path) => (await readBlobs(root, [files.get(path)?.id ?? '']))[0]?.toString() ?? '',
    },
    () => true,
  );
  const patches = await Promise.all(parts.map((trees) => diffTrees(repository, trees, control, leftOut.names)));
  return { patch: patches.join(''), notes: leftOut.notes() };
}

/**
 * What `git add -A` would stage, against the base, with the edits inside submodules and without the setup files. It works
 * on a copy of the index, so nothing in the repository is written.
 */
export function diffWorktree(worktree: Repository, request: WorktreeRequest, prefix = ''): Promise<Diff> {
  const { root, commonDirectory } = worktree;
  const { owner, head, base, leaveOut, signal } = request;
  return withScratchFolder(async (scratch) => {
    const [objects, empty] = [join(scratch, 'objects'), join(scratch, 'empty')];
    await Promise.all([mkdir(join(objects, 'info'), { recursive: true }), mkdir(empty)]);
    await writeFile(join(objects, 'info', 'alternates'), join(commonDirectory, 'objects'));
    const staging = await Staging.open(worktree, scratch, {
      owner,
      head,
      skips: (path) => leaveOut.has(join(root, path)),
      env: { GIT_OBJECT_DIRECTORY: objects },
      signal,
    });
    const notes = (await staging.addDisk()).notes(prefix);
    const inner = await diffSubmodules(worktree, staging, request, prefix);

    // Given the real files, git would read them in place of their blobs, and show a filtered file's plain text.
    const options = { ...staging.options, env: { ...staging.options.env, GIT_WORK_TREE: empty } };
    const args = ['diff-index', '--cached', '--ignore-submodules=dirty', ...patchFlags(prefix), base];
    const outer = withoutPackagesLinks(
      await diff(root, args, options, async () => {
        if (owner?.commonDirectory !== commonDirectory) return false;
        const fetch = ['diff-tree', '-r', '--shortstat', '--no-textconv', base, head];
        return fetchWhatIsRead(owner.root, fetch, request);
      }),
    );
    const patch = outer.patch + inner.patch;
    if (patch.length > LIMITS.patchBytes) throw new GitOutputTooLarge();
    // The worktrees that agents keep inside a checkout have a file there, and are not worth a note.
    const clones = staging.nestedRepositories.filter((path) => existsSync(join(root, path, '.git', 'HEAD')));
    if (clones.length > 0)
      notes.push(`Left out other repositories: ${listOf(clones.map((path) => readable(prefix + path)))}.`);
    return { patch, notes: [...notes, ...outer.notes, ...inner.notes] };
  });
}

async function diffSubmodules(
  { root }: Repository,
  staging: Staging,
  request: WorktreeRequest,
  prefix: string,
): Promise<Diff> {
  const all: Diff = { patch: '', notes: [] };
  if (!existsSync(join(root, '.gitmodules'))) return all;
  for (const row of splitOnNul(await staging.run(['ls-files', '-z', '--stage']))) {
    if (!row.startsWith(SUBMODULE)) continue;
    const [, staged = '', path = ''] = /^\d+ (\w+) \d\t(.*)$/s.exec(row) ?? [];
    const submodule = await Repository.at(join(root, path));
    const head = submodule?.root === join(root, path) && (await submodule.commitOf('HEAD'));
    if (!submodule || !head) continue;

    const recorded = await askGit(root, ['rev-parse', '--verify', '--quiet', `${request.base}:${path}`]);
    // Commits that only this checkout has are carried as edits, since a pointer to them would lead nowhere.
    const isLocal =
      recorded !== undefined &&
      recorded !== head &&
      (await submodule.mergeBase(recorded, head)) === recorded &&
      !(await askGit(submodule.root, ['for-each-ref', '--count=1', `--contains=${head}`, 'refs/remotes']));
    const base = isLocal ? recorded : head;
    const isUsers = request.owner?.root === root;
    // The user's own submodule is often merely behind, after a pull.
    if (isUsers && base !== staged && !isLocal)
      all.notes.push(`Left out the commit that the submodule ${readable(prefix + path)} is at, as it is not staged.`);
    else if (base !== staged) await staging.run(['update-index', '--cacheinfo', SUBMODULE, base, path]);

    const owner = request.owner && (await submoduleAt(request.owner, path));
    const { patch, notes } = await diffWorktree(submodule, { ...request, owner, head, base }, `${prefix}${path}/`);
    all.patch += patch;
    all.notes.push(...notes);
  }
  return all;
}
