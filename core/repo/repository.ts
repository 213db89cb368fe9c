import { realpath, stat } from 'node:fs/promises';
import { dirname, resolve, sep } from 'node:path';
import type { Tree } from '../patch/tree';
import { InputError, unlessMissing } from '../support/errors';
import { CommitTree } from './commit-tree';
import { Converter } from './converter';
import { askGit, git, GitError } from './git';
import { jujutsuRootOf, JujutsuWorkspace, jujutsuWorkspaces } from './jujutsu';
import { WorkingTree } from './working-tree';

export interface Worktree {
  path: string;
  branch?: string;
}

export interface NamedRevision {
  name: string;
  subject: string;
}

export const DEFAULT_BRANCHES = ['refs/heads/main', 'refs/heads/master', 'refs/remotes/origin/HEAD'];

/** Read access to a git repository, through one of its worktrees if it has any. */
export class Repository {
  private constructor(
    /** The top of the working tree, or the git directory of a bare repository. */
    readonly root: string,
    readonly commonDirectory: string,
    readonly isBare: boolean,
    /** Its git directory lies among another repository's files, where a patch could have put it. */
    readonly isPlanted = false,
    private readonly jujutsu?: JujutsuWorkspace,
  ) {}

  /** The repository that holds a folder, or undefined if there is none. */
  static async find(folder: string): Promise<Repository | undefined> {
    if (!(await unlessMissing(stat(folder)))?.isDirectory()) throw new InputError(`${folder} is not a folder.`);
    const start = await realpath(folder);
    const root = jujutsuRootOf(start);
    if (root === undefined) return Repository.findGit(start);

    const outer = await Repository.findGit(dirname(root));
    const workspace = await JujutsuWorkspace.open(root, outer);
    const { commonDirectory } = workspace;
    const isPlanted =
      !!outer && commonDirectory !== outer.commonDirectory && commonDirectory.startsWith(outer.root + sep);
    const repository = new Repository(root, commonDirectory, false, isPlanted, workspace);
    await repository.followJujutsu();
    return repository;
  }

  private static async findGit(start: string): Promise<Repository | undefined> {
    try {
      const output = await git(start, ['rev-parse', '--is-inside-work-tree', '--git-common-dir', '--show-cdup']);
      const [inWorkTree, common = '', up = ''] = output.toString().split('\n');
      const commonDirectory = await realpath(resolve(start, common));
      const isBare = inWorkTree !== 'true';
      return new Repository(isBare ? commonDirectory : resolve(start, up), commonDirectory, isBare);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      if (error.message.includes('not a git repository')) return undefined;
      throw new InputError(`${start} cannot be read as a repository. ${error.message}`);
    }
  }

  /** The repository whose top is this very folder, not one further up. */
  static async at(folder: string): Promise<Repository | undefined> {
    if (!(await unlessMissing(stat(folder)))?.isDirectory()) return undefined;
    const [found, real] = await Promise.all([Repository.find(folder), realpath(folder)]);
    return found?.root === real ? found : undefined;
  }

  async commitOf(revision: string): Promise<string | undefined> {
    if (revision.includes('\0') || revision.startsWith('^')) return undefined;
    if (revision === 'HEAD') await this.followJujutsu();
    return askGit(this.root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
  }

  /** `refs/heads/main` for `main`. Undefined for a revision that is no ref. */
  async fullNameOf(revision: string): Promise<string | undefined> {
    const args = ['rev-parse', '--verify', '--quiet', '--symbolic-full-name', '--end-of-options', revision];
    const name = await askGit(this.root, args);
    return name?.startsWith('refs/') ? name : undefined;
  }

  mergeBase(first: string, second: string): Promise<string | undefined> {
    return askGit(this.root, ['merge-base', '--end-of-options', first, second]);
  }

  /** Where a commit left the default branch. */
  async forkPoint(commit: string): Promise<string | undefined> {
    for (const branch of DEFAULT_BRANCHES) {
      const base = await this.mergeBase(branch, commit);
      if (base) return base;
    }
    return undefined;
  }

  async worktrees(): Promise<Worktree[]> {
    const listing = (await askGit(this.root, ['worktree', 'list', '--porcelain'])) ?? '';
    const ofGit = listing.split('\n\n').flatMap((entry) => {
      const path = /^worktree (.+)$/m.exec(entry)?.[1];
      if (!path || /^(bare|prunable)/m.test(entry)) return [];
      return [{ path: resolve(path), branch: /^branch refs\/heads\/(.+)$/m.exec(entry)?.[1] }];
    });
    const others = (await jujutsuWorkspaces(this.root)).filter((path) => !ofGit.some((one) => one.path === path));
    return [...ofGit, ...others.map((path) => ({ path }))];
  }

  /** Branches with commits that HEAD lacks, newest first. An alias such as `origin/HEAD` is left out. */
  async unmergedBranches(): Promise<NamedRevision[]> {
    const format = '--format=%(if)%(symref)%(then)%(else)%(refname:short)%(end)%00%(subject)';
    const args = ['for-each-ref', format, '--no-merged=HEAD', '--sort=-committerdate', '--count=200'];
    return toRevisions(await askGit(this.root, [...args, 'refs/heads', 'refs/remotes'])).filter(({ name }) => name);
  }

  async stashes(): Promise<(NamedRevision & { commit: string })[]> {
    const args = ['rev-list', '--walk-reflogs', '--no-commit-header', '--format=%H%x00%s', 'refs/stash'];
    const entries = toRevisions(await askGit(this.root, args));
    return entries.map(({ name, subject }, index) => ({ name: `stash@{${index}}`, subject, commit: name }));
  }

  /** The name that git gives these bytes. Nothing is written, and no filter runs. */
  async objectNameOf(content: Buffer): Promise<string> {
    return (await git(this.root, ['hash-object', '--stdin', '--no-filters'], { input: content })).toString().trim();
  }

  async hasObject(name: string): Promise<boolean> {
    return (await askGit(this.root, ['cat-file', '-e', '--end-of-options', name])) !== undefined;
  }

  treeAt(commit: string): Tree {
    return new CommitTree(this.root, commit);
  }

  workingTree(): Tree {
    return new WorkingTree(this.root);
  }

  private async followJujutsu(): Promise<void> {
    await this.jujutsu?.follow(async () => (await Converter.of(this)).withoutPrograms());
  }
}

function toRevisions(output: string | undefined): NamedRevision[] {
  return (output ? output.split('\n') : []).map((line) => {
    const [name = '', subject = ''] = line.split('\0');
    return { name, subject };
  });
}
