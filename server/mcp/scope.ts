import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { InputError, listOf, namesPullRequest, type Jury, type Source } from '../../core';

/** The folders that the server was started for, with the worktrees of their repositories. Tools read nothing else. */
export class Scope {
  private constructor(
    private readonly jury: Jury,
    readonly folders: readonly string[],
  ) {}

  static async of(jury: Jury, given: readonly string[]): Promise<Scope> {
    await Promise.all(given.map((folder) => jury.at(folder).describe()));
    return new Scope(jury, [...new Set(await Promise.all(given.map((folder) => realpath(folder))))]);
  }

  /** Worktrees come and go while the server runs, so each call gets its own view. */
  async enter(repo: string | undefined): Promise<Visit> {
    const roots = [
      ...this.folders,
      ...(await Promise.all(this.folders.map((one) => rootsOf(this.jury.at(one))))).flat(),
    ];
    const check = async (path: string, name: string): Promise<void> => {
      if (path.includes('\0')) throw new InputError('A path or revision cannot hold a NUL character.');
      const real = await realPathOf(path);
      if (!roots.some((root) => holds(root, real)))
        throw new InputError(`${name} is outside the folders that this server was started for: ${this.names()}.`);
    };
    const open = async (folder: string, name: string): Promise<Jury> => {
      await check(folder, name);
      const jury = this.jury.at(folder);
      const { gitDirectory } = await jury.describe();
      if (gitDirectory !== undefined) await check(gitDirectory, `The repository of ${name}`);
      return jury;
    };

    const folder = this.folderOf(repo);
    const jury = await open(folder, repo ?? folder);
    const sourceOf = async (location: string): Promise<Source> => {
      if (namesPullRequest(location))
        throw new InputError(`This server does not use the network. Fetch ${location} yourself, and name its branch.`);
      const path = resolve(folder, location);
      await check(path, location);
      const names = await readdir(path).catch((): string[] => []);
      if ((await stat(path).catch(() => undefined))?.isDirectory()) await open(path, location);
      // The files of a folder of patches may be links. Git follows none in a worktree.
      if (!names.includes('.git')) for (const name of names) await check(join(path, name), join(location, name));
      return { id: location, location };
    };
    return { jury, sourceOf };
  }

  private folderOf(repo: string | undefined): string {
    const [first = '', ...others] = this.folders;
    const named = this.folders.filter((folder) => basename(folder) === repo);
    if (named.length === 1) return named[0] ?? first;
    if (others.length > 0 && !isAbsolute(repo ?? ''))
      throw new InputError(`This server has several folders. Give "repo" as an absolute path: ${this.names()}.`);
    return resolve(first, repo ?? '.');
  }

  private names(): string {
    return listOf(this.folders, this.folders.length);
  }
}

export interface Visit {
  jury: Jury;
  sourceOf: (location: string) => Promise<Source>;
}

/** The folders of a repository and of its worktrees. None if it is no repository now. */
async function rootsOf(jury: Jury): Promise<string[]> {
  const facts = await jury.describe().catch(() => undefined);
  if (facts?.gitDirectory === undefined) return [];
  const worktrees = await Promise.all((await jury.worktrees()).map(({ path }) => realPathOf(path)));
  return [facts.root, facts.gitDirectory, ...worktrees];
}

function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}

/** As far as the path exists, with its links followed. */
function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realPathOf(dirname(path)), basename(path)),
  );
}
