import { join } from 'node:path';
import { SUBMODULE } from '../patch/model';
import type { FileChange } from '../patch/tree';
import { Converter } from '../repo/converter';
import { askGit, git, GitError } from '../repo/git';
import type { Repository } from '../repo/repository';
import { gitForUser } from '../repo/user-git';
import { InputError } from '../support/errors';
import { withScratchFolder } from '../support/scratch';
import { encodeExactly } from '../support/text';

export interface Branch {
  name: string;
  commit: string;
}

const refOf = (name: string): string => `refs/heads/${name}`;

export async function checkNewBranch(repository: Repository, name: string): Promise<void> {
  const { root } = repository;
  const isValid =
    !/^(-|HEAD$|@$|refs\/)|\0/.test(name) && (await askGit(root, ['check-ref-format', refOf(name)])) !== undefined;
  if (!isValid) throw new InputError(`"${name}" is not a valid name for a branch.`);
  const listing = (await askGit(root, ['for-each-ref', '--format=%(refname:strip=2)', 'refs/heads'])) ?? '';
  // A branch that is checked out has no ref before its first commit.
  const names = [...listing.split('\n'), ...(await repository.worktrees()).flatMap(({ branch }) => branch ?? [])];
  if (names.includes(name)) throw new InputError(`The branch ${name} already exists.`);
  const other = names.find((one) => one.startsWith(`${name}/`) || name.startsWith(`${one}/`));
  if (other) throw new InputError(`Git cannot have a branch ${name} beside the branch ${other}.`);
  for (const role of ['AUTHOR', 'COMMITTER']) {
    if ((await askGit(root, ['var', `GIT_${role}_IDENT`])) === undefined)
      throw new InputError('A commit needs an author. Set user.name and user.email with "git config".');
  }
}

/** Makes a commit that no ref names yet, in an index of its own. The changes are in the form that git stores. */
export function commitChanges(
  repository: Repository,
  parent: string | undefined,
  changes: readonly FileChange[],
  message: string,
  /** The commits that submodules move to. One that is removed has none. */
  submodules: ReadonlyMap<string, string | undefined> = new Map(),
): Promise<string> {
  return withScratchFolder(async (scratch) => {
    const config = { ...(await Converter.of(repository)).withoutPrograms(), 'core.sparseCheckout': 'false' };
    const env = { GIT_INDEX_FILE: join(scratch, 'index') };
    const run = async (args: string[], input?: Buffer | string): Promise<string> =>
      (await git(repository.root, args, { env, config, input })).toString().trim();

    await run(['read-tree', parent ?? '--empty']);
    const none = `0 ${'0'.repeat(parent?.length ?? 0)}`;
    const rows = [...submodules].map(([path, commit]) => `${commit ? `${SUBMODULE} ${commit}` : none}\t${path}\0`);
    for (const { path, after } of changes.toSorted((a, b) => Number(!!a.after) - Number(!!b.after))) {
      const blob = after && (await run(['hash-object', '-w', '--stdin', '--no-filters'], after.content));
      rows.push(`${after ? `${after.mode} ${blob ?? ''}` : none}\t${path}\0`);
    }
    await run(['update-index', '-z', '--index-info'], encodeExactly(rows.join('')));
    const tree = await run(['write-tree', '--missing-ok']);
    const text = `${message.replaceAll('\0', '').trim()}\n`;
    const args = ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree];
    return (await gitForUser(repository.root, args, { config, input: text })).toString().trim();
  });
}

/** Git refuses if the ref is not at `from`, so a branch that someone else has just made or moved is safe. */
async function updateRef(repository: Repository, args: string[]): Promise<void> {
  const config = (await Converter.of(repository)).withoutPrograms();
  try {
    await gitForUser(repository.root, ['update-ref', '--no-deref', '-m', 'patchjury apply', ...args], { config });
  } catch (error) {
    throw error instanceof GitError ? new InputError(`Nothing was changed: ${error.message}`) : error;
  }
}

export function createBranch(repository: Repository, { name, commit }: Branch): Promise<void> {
  return updateRef(repository, [refOf(name), commit, '']);
}

/** False, with nothing done, if the branch is no longer at the commit. */
export async function deleteBranch(repository: Repository, { name, commit }: Branch): Promise<boolean> {
  if ((await repository.commitOf(refOf(name))) !== commit) return false;
  const user = (await repository.worktrees()).find(({ branch }) => branch === name);
  if (user) throw new InputError(`The branch ${name} is checked out in ${user.path}. Switch away from it to undo.`);
  await updateRef(repository, ['-d', refOf(name), commit]);
  return true;
}
