import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ancestorsOf } from '../patch/safe-path';
import { Repository } from './repository';

/** The checked-out submodule, or other repository, that a path lies in. */
export function submoduleAbove(root: string, path: string): string | undefined {
  return ancestorsOf(path).find((folder) => existsSync(join(root, folder, '.git')));
}

/** Undefined for any other repository within, whose settings are not the user's. */
export async function submoduleAt(repository: Repository, folder: string): Promise<Repository | undefined> {
  const isOpen = (await repository.workingTree().read([folder])).get(folder)?.mode === 'directory';
  const hasGit = isOpen && existsSync(join(repository.root, folder, '.git'));
  return hasGit ? Repository.at(join(repository.root, folder)) : undefined;
}

/** Maps files, each with the repository that tracks it and its path there, as a submodule has its own attributes. */
export async function bySubmodule<T extends { path: string }>(
  repository: Repository,
  files: readonly T[],
  map: (owner: Repository, files: readonly T[]) => Promise<T[]>,
): Promise<T[]> {
  const folders = files.map(({ path }) => submoduleAbove(repository.root, path));
  const results: T[] = [];
  for (const folder of new Set(folders)) {
    const own = files.filter((_, index) => folders[index] === folder);
    if (folder === undefined) {
      results.push(...(await map(repository, own)));
      continue;
    }
    const inner = await submoduleAt(repository, folder);
    const moved = own.map((file) => ({ ...file, path: file.path.slice(folder.length + 1) }));
    const mapped = inner ? await bySubmodule(inner, moved, map) : moved;
    results.push(...mapped.map((file) => ({ ...file, path: `${folder}/${file.path}` })));
  }
  return results;
}
