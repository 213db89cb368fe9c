import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { InputError, listOf, namesPullRequest, type Patchjury, type Source, type Workspace } from '../../core';

/** The folders that the server was started for, with the worktrees of their repositories. Tools read nothing else. */
export class Scope {
  private constructor(
    private readonly patchjury: Patchjury,
    readonly folders: readonly string[],
  ) {}

  static async of(patchjury: Patchjury, given: readonly string[]): Promise<Scope> {
    await Promise.all(given.map((folder) => patchjury.openWorkspace(folder)));
    return new Scope(patchjury, [...new Set(await Promise.all(given.map((folder) => realpath(folder))))]);
  }

  /** Worktrees come and go while the server runs, so each call gets its own view. */
  async enter(repo: string | undefined): Promise<Visit> {
    const served = await Promise.all(
      this.folders.map((folder) => this.patchjury.openWorkspace(folder).catch(() => undefined)),
    );
    const repositories = served.flatMap((workspace) => workspace?.repository ?? []);
    const worktrees = (await Promise.all(repositories.map((repository) => repository.worktrees()))).flat();
    const roots = [
      ...this.folders,
      ...repositories.flatMap(({ root, commonDirectory }) => [root, commonDirectory]),
      ...(await Promise.all(worktrees.map(({ path }) => realPathOf(path)))),
    ];
    const check = async (path: string, name: string): Promise<void> => {
      if (path.includes('\0')) throw new InputError('A path or revision cannot hold a NUL character.');
      const real = await realPathOf(path);
      if (!roots.some((root) => holds(root, real)))
        throw new InputError(`${name} is outside the folders that this server was started for: ${this.names()}.`);
    };
    const open = async (folder: string, name: string): Promise<Workspace> => {
      await check(folder, name);
      const workspace = await this.patchjury.openWorkspace(folder);
      if (workspace.repository) await check(workspace.repository.commonDirectory, `The repository of ${name}`);
      return workspace;
    };

    const folder = this.folderOf(repo);
    const workspace = await open(folder, repo ?? folder);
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
    return { workspace, sourceOf };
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
  workspace: Workspace;
  sourceOf: (location: string) => Promise<Source>;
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
