import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../support/errors';
import { sha256 } from '../support/hash';
import { askGit, git, locate, splitOnNul } from './git';
import { isUntrusted } from './user-git';

/** The top of the jujutsu workspace that holds a folder, unless a git working tree is at least as near. */
export function jujutsuRootOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return undefined;
  if (existsSync(join(folder, '.jj', 'repo'))) return folder;
  return dirname(folder) === folder ? undefined : jujutsuRootOf(dirname(folder));
}

/** The folders of all workspaces, if `root` is one. None where jj is missing, or too old to know them. */
export async function jujutsuWorkspaces(root: string): Promise<string[]> {
  if (isUntrusted() || !existsSync(join(root, '.jj', 'repo'))) return [];
  const listing = await jj(root, ['workspace', 'list', '-T', String.raw`root ++ "\0"`]).catch(() => '');
  return splitOnNul(listing).filter((path) => isAbsolute(path) && existsSync(join(path, '.jj', 'repo')));
}

/** It only reads: the working copy is not recorded first. */
async function jj(root: string, args: readonly string[]): Promise<string> {
  const flags = ['--ignore-working-copy', '--no-pager', '--color=never', '-R', root];
  const options = { cwd: dirname(process.execPath), windowsHide: true };
  return (await promisify(execFile)('jj', [...args, ...flags], options)).stdout;
}

/**
 * Shows git a workspace that has no .git as one more worktree of the repository behind it. Its HEAD, which is the
 * parent of the working-copy commit, and its index are kept in a folder of our own.
 */
export class JujutsuWorkspace {
  private constructor(
    private readonly root: string,
    readonly commonDirectory: string,
    private readonly gitDirectory: string,
    /** The HEAD of the git repository around it, for a workspace that jj has recorded no state of. */
    private readonly fallback: string | undefined,
  ) {}

  static async open(root: string, outer?: { root: string; commonDirectory: string }): Promise<JujutsuWorkspace> {
    const marker = join(root, '.jj', 'repo');
    // In all but the first workspace, this is a file that names the folder.
    const store = resolve(
      root,
      '.jj',
      await readFile(marker, 'utf8').then(
        (text) => text.trim(),
        () => marker,
      ),
      'store',
    );
    const common = await readFile(join(store, 'git_target'), 'utf8')
      .then((target) => realpath(resolve(store, target.trim())))
      .catch(() => outer?.commonDirectory);
    if (!common || !existsSync(join(common, 'objects')))
      throw new InputError(`${root} is a jujutsu workspace with no git repository behind it.`);

    const gitDirectory = join(common, 'patchjury-jujutsu', sha256(root).slice(0, 16));
    await mkdir(gitDirectory, { recursive: true });
    await writeFile(join(gitDirectory, 'commondir'), '../..\n', { flag: 'wx' }).catch(() => undefined);
    // As jj itself does where it shares a folder with git.
    await writeFile(join(root, '.jj', '.gitignore'), '/*\n', { flag: 'wx' }).catch(() => undefined);
    locate(root, { GIT_DIR: gitDirectory, GIT_WORK_TREE: root });
    const hasState = existsSync(join(root, '.jj', 'working_copy'));
    const fallback = hasState ? undefined : await askGit(outer?.root ?? common, ['rev-parse', '--verify', 'HEAD']);
    return new JujutsuWorkspace(root, common, gitDirectory, fallback);
  }

  /** Moves our HEAD and index to where jj now is. `settings` turns off the programs that reading files could run. */
  async follow(settings: () => Promise<Record<string, string>>): Promise<void> {
    const parent = this.fallback ?? (await this.parent());
    const isFirst = /^0+$/.test(parent);
    const [file, text] = [
      join(this.gitDirectory, 'HEAD'),
      isFirst ? 'ref: refs/heads/patchjury-unborn\n' : `${parent}\n`,
    ];
    const known = await readFile(file, 'utf8').catch(() => undefined);
    if (known === text && existsSync(join(this.gitDirectory, 'index'))) return;
    // Without a HEAD, git does not take the folder for a repository.
    if (known === undefined || isFirst) await writeFile(file, text);

    const options = { config: { ...(await settings()), 'core.sparseCheckout': 'false' } };
    await git(this.root, ['read-tree', isFirst ? '--empty' : parent], options);
    await askGit(this.root, ['update-index', '-q', '--refresh'], options);
    if (!isFirst) await git(this.root, ['update-ref', '--no-deref', 'HEAD', parent], options);
  }

  private async parent(): Promise<string> {
    if (isUntrusted()) throw new InputError(`${this.root} is a jujutsu workspace, and jj runs only in a trusted one.`);
    const template = 'parents.map(|parent| parent.commit_id()).join(" ")';
    try {
      return (await jj(this.root, ['log', '--no-graph', '-r', '@', '-T', template])).trim().split(' ')[0] ?? '';
    } catch (error) {
      throw new InputError(
        `${this.root} is a jujutsu workspace, and jj could not say what it is based on: ${messageOf(error)}`,
      );
    }
  }
}
