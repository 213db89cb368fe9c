import type { Tree } from '../patch/tree';
import { GitMissing } from '../repo/git';
import { Repository } from '../repo/repository';
import { WorkingTree } from '../repo/working-tree';
import { decodeSource } from '../support/text';
import type { LocateRequest } from './localization';

export type TextReader = (paths: readonly string[]) => Promise<ReadonlyMap<string, string>>;

async function treeOf(folder: string, base: string | undefined): Promise<Tree> {
  const repository = await Repository.find(folder).catch((error: unknown) => {
    if (error instanceof GitMissing) return undefined;
    throw error;
  });
  const commit = base === undefined ? undefined : await repository?.commitOf(base);
  return repository && commit ? repository.treeAt(commit) : new WorkingTree(repository?.root ?? folder);
}

/** Reads files as the request saw them: from its commit, or from the editor and the disk. */
export function readerFor(folder: string, { base, unsaved }: Pick<LocateRequest, 'base' | 'unsaved'>): TextReader {
  return async (paths) => {
    const entries = await (await treeOf(folder, base)).read(paths);
    const textOf = (path: string): string => {
      const entry = entries.get(path);
      const edited = base === undefined ? unsaved?.get(path) : undefined;
      return edited ?? (entry && 'content' in entry ? decodeSource(entry.content) : '');
    };
    return new Map(paths.map((path) => [path, textOf(path)]));
  };
}
