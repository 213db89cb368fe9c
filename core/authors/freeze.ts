import { join } from 'node:path';
import { SYMLINK } from '../patch/model';
import { whyUnsafe } from '../patch/safe-path';
import { isCredentialFile } from '../patch/setup-files';
import { isFile } from '../patch/tree';
import { askGit } from '../repo/git';
import type { Repository } from '../repo/repository';
import { Staging } from '../repo/staging';
import { withScratchFolder } from '../support/scratch';
import { holdsSecrets, isIgnored } from './built-in/access';
import { withText } from './built-in/file-text';

export interface FreezeRequest {
  /** Text in place of the disk's, by path from the top of the repository. */
  unsaved?: ReadonlyMap<string, string>;
  /** Real paths of untracked files that are no part of the project, such as the issue. */
  leaveOut?: readonly string[];
  signal?: AbortSignal;
}

// With a fixed author and time, the same files always give the same commit.
export const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Patchjury'],
    [`GIT_${role}_EMAIL`, 'patchjury@localhost'],
    [`GIT_${role}_DATE`, '2000-01-01T00:00:00Z'],
  ]),
);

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
    const head = await repository.commitOf('HEAD');
    const isNamed = (path: string): boolean => leaveOut.includes(join(root, path));
    // Patch files are candidates.
    const skips = (path: string): boolean => /\.(patch|diff)$/.test(path) || isNamed(path);
    const staging = await Staging.open(repository, scratch, { owner: repository, head, skips, env: IDENTITY, signal });
    const run = (args: string[]): Promise<string> => staging.run(args);

    const leftOut = await staging.addDisk();
    const notes = leftOut.notes();
    for (const [path, text] of unsaved) {
      if (!isNamed(path) && !leftOut.has(path)) await stageUnsaved(repository, staging, path, text);
    }
    const staged = ['diff-index', '--cached', '--name-only', '--ignore-submodules'];
    if (head && (await run([...staged, head])) === '') return { commit: head, notes };
    const parent = head ? ['-p', head] : [];
    const tree = await run(['write-tree', '--missing-ok']);
    return { commit: await run(['commit-tree', '--no-gpg-sign', ...parent, '-m', 'Uncommitted work', tree]), notes };
  });
}

export async function isFrozenWork({ root }: Repository, commit: string): Promise<boolean> {
  const author = await askGit(root, ['rev-list', '-1', '--no-commit-header', '--format=%ae', commit]);
  return author === IDENTITY.GIT_AUTHOR_EMAIL;
}

async function stageUnsaved(repository: Repository, staging: Staging, path: string, text: string): Promise<void> {
  if (
    path === '' ||
    whyUnsafe(path) ||
    holdsSecrets(path) ||
    isCredentialFile(path, text) ||
    (await isIgnored(repository, path))
  )
    return;
  const entry = (await repository.workingTree().read([path])).get(path);
  if (entry && (!isFile(entry) || entry.mode === SYMLINK)) return;
  const saved = isFile(entry) ? entry : undefined;
  const content = withText(saved?.content, text);
  if (!saved?.content.equals(content)) await staging.addContent(path, content);
}
