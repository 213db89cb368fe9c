import { isExcluded, type Focus } from '../../locate/focus';
import type { Location } from '../../locate/localization';
import { isCredentialFile } from '../../patch/setup-files';
import { askGit, git, GitError, splitOnNul } from '../../repo/git';
import type { Repository } from '../../repo/repository';

/** Kept from the model even where the repository forgot to ignore it. */
export function holdsSecrets(path: string): boolean {
  return isCredentialFile(path);
}

/** An excluded path that ends in a slash is a folder, with the files that are yet to be made in it. */
export function isForbidden(focus: Focus, place: Location): boolean {
  return (
    isExcluded(focus, place) || focus.excluded.some(({ file }) => file.endsWith('/') && place.file.startsWith(file))
  );
}

/** Whether git would ignore a file here. A path that git cannot answer for, as behind a link, counts as ignored. */
export async function isIgnored({ root, isBare }: Repository, path: string): Promise<boolean> {
  if (isBare) return false;
  try {
    await git(root, ['check-ignore', '-z', '--stdin'], { input: `./${path}\0`, env: { GIT_LITERAL_PATHSPECS: '0' } });
    return true;
  } catch (error) {
    if (error instanceof GitError) return error.exitCode !== 1;
    throw error;
  }
}

/** The text files of a commit that `git grep` finds with these arguments. */
export async function grepFiles(
  { root }: Repository,
  commit: string,
  args: readonly string[],
  signal?: AbortSignal,
): Promise<string[]> {
  const plain = ['grep', '-l', '-z', '-I', '--no-color', '--no-textconv', '--no-recurse-submodules'];
  const rows = splitOnNul(await askGit(root, [...plain, ...args, commit, '--'], { signal }));
  return rows.map((row) => row.slice(commit.length + 1));
}
