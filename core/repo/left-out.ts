import { existsSync } from 'node:fs';
import { lstat, readFile, readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { ancestorsOf } from '../patch/safe-path';
import { dependsOnText, isCredentialFile, isPackagesLink, packagesFolderOf } from '../patch/setup-files';
import { LIMITS } from '../support/limits';
import { decodeExactly, listOf, readable } from '../support/text';
import { askGit, git, splitOnNul } from './git';
import { diskPath } from './working-tree';

/** Files that no commit holds yet, on disk or in a stash. */
export interface NewFiles {
  root: string;
  /** The commit that they are new to. */
  head?: string;
  paths: readonly string[];
  /** Undefined for a file that has gone. */
  describe: (path: string) => Promise<{ size: number; isLink: boolean } | undefined>;
  /** The text of a file, or the target of a link. */
  read: (path: string, isLink: boolean) => Promise<string>;
}

// A binary patch is a third larger than its file.
const MOST_BYTES = LIMITS.patchBytes * 0.7;
const MOST_FILES = 5000;
const LARGEST_CREDENTIALS = 2 ** 20;
const ENVIRONMENT_MARK = /\/(pyvenv\.cfg|conda-meta\/history)$/;

const REASONS = {
  packages: 'installed packages',
  credentials: 'untracked files that may hold credentials',
  size: 'untracked files that are too large or too many',
};

/** Files and folders that are setup, and no part of a change. */
export class LeftOut {
  private readonly reasons = new Map<string, keyof typeof REASONS>();

  add(name: string, reason: keyof typeof REASONS): void {
    this.reasons.set(name, reason);
  }

  has(path: string): boolean {
    return this.reasons.size > 0 && [path, ...ancestorsOf(path)].some((name) => this.reasons.has(name));
  }

  get names(): string[] {
    return [...this.reasons.keys()];
  }

  notes(prefix = ''): string[] {
    return Object.entries(REASONS).flatMap(([reason, words]) => {
      const names = this.names.filter((name) => this.reasons.get(name) === reason);
      const shown = names.map((name) => readable(prefix + name));
      return names.length > 0 ? `Left out ${words}: ${listOf(shown, 20)}.` : [];
    });
  }
}

export function isAboutLeftOut(note: string): boolean {
  return note.startsWith('Left out ');
}

export function newOnDisk(root: string, head: string | undefined, paths: readonly string[]): NewFiles {
  return {
    root,
    head,
    paths,
    describe: (path) =>
      lstat(diskPath(root, path)).then(
        (stats) => ({ size: stats.size, isLink: stats.isSymbolicLink() }),
        () => undefined,
      ),
    read: (path, isLink) => (isLink ? readlink(diskPath(root, path)) : readFile(diskPath(root, path), 'utf8')),
  };
}

/** `counts` says whether a file's size counts towards what a patch can hold. Without it there is no limit. */
export async function setupAmong(files: NewFiles, counts?: (path: string) => boolean): Promise<LeftOut> {
  const leftOut = new LeftOut();
  for (const folder of await packageFolders(files)) leftOut.add(folder, 'packages');

  const sizes = new Map<string, number>();
  for (const path of files.paths) {
    const { size = 0, isLink = false } = leftOut.has(path) ? {} : ((await files.describe(path)) ?? {});
    if (leftOut.has(path)) continue;
    const isRead = isLink || (dependsOnText(path) && size > 0 && size < LARGEST_CREDENTIALS);
    const text = isRead ? await files.read(path, isLink).catch(() => '') : '';
    if (isLink && (isPackagesLink(path, text) || existsSync(join(files.root, path, 'pyvenv.cfg'))))
      leftOut.add(path, 'packages');
    else if (isCredentialFile(path, text)) leftOut.add(path, 'credentials');
    else if (counts) sizes.set(path, counts(path) ? size : 0);
  }

  while (sizes.size > MOST_FILES) {
    const folder = mostCrowded([...sizes.keys()]);
    const names = folder === undefined ? [...sizes.keys()].slice(MOST_FILES) : [folder];
    for (const name of names) leftOut.add(name, 'size');
    for (const path of sizes.keys()) if (leftOut.has(path)) sizes.delete(path);
  }
  let total = 0;
  for (const [path, size] of [...sizes].sort((a, b) => a[1] - b[1])) {
    total += size;
    if (total > MOST_BYTES) leftOut.add(path, 'size');
  }
  return leftOut;
}

/** The packages and credentials among a working tree's untracked files. */
export async function untrackedSetup(root: string, signal?: AbortSignal): Promise<LeftOut> {
  const listing = await git(root, ['ls-files', '-z', '--others', '--exclude-standard'], { signal });
  return setupAmong(newOnDisk(root, 'HEAD', splitOnNul(decodeExactly(listing))));
}

/** A folder that the project commits, such as the node_modules of a test's fixture, is its own. */
async function packageFolders({ root, head, paths }: NewFiles): Promise<string[]> {
  const folders = new Set(
    paths.flatMap((path) =>
      ENVIRONMENT_MARK.test(path) ? path.replace(ENVIRONMENT_MARK, '') : (packagesFolderOf(path) ?? []),
    ),
  );
  if (!head || folders.size === 0) return [...folders];
  const args = ['ls-tree', '-d', '-z', '--name-only', '--full-tree', head, '--', ...folders];
  const committed = splitOnNul(await askGit(root, args));
  return [...folders].filter((folder) => !committed.includes(folder));
}

/** The deepest folder that holds nearly as many of the files as the fullest one. */
function mostCrowded(paths: readonly string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const folder of paths.flatMap(ancestorsOf)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const most = [...counts.values()].reduce((a, b) => Math.max(a, b), 0);
  if (most < MOST_FILES / 10) return undefined;
  const crowded = [...counts].filter(([, count]) => count > 0.9 * most);
  return crowded.sort((a, b) => b[0].length - a[0].length)[0]?.[0];
}

/** Agents commit with `git add -A`, which takes in their link to the packages of another checkout. */
export function withoutPackagesLinks(patch: string): { patch: string; notes: string[] } {
  if (!patch.includes('\nnew file mode 120000\n')) return { patch, notes: [] };
  const leftOut = new LeftOut();
  const kept = patch.split(/^(?=diff --git )/m).filter((section) => {
    const [, path, target = ''] =
      /^.*\nnew file mode 120000\n.*\n.*\n\+\+\+ "?b\/(.*?)"?\t?\n@@.*\n\+(.*)/.exec(section) ?? [];
    if (path === undefined || !isPackagesLink(path, target)) return true;
    const leavesTree = /^(\/|[a-z]:)/i.test(target) || posix.join(posix.dirname(path), target).startsWith('../');
    if (leavesTree) leftOut.add(path, 'packages');
    return !leavesTree;
  });
  return { patch: kept.join(''), notes: leftOut.notes() };
}
