import { availableParallelism } from 'node:os';
import { otherWorktrees } from '../sources/load-sources';
import { SourceUnchanged, type Source } from '../sources/source';
import { inParallel } from '../support/parallel';
import type { Workspace } from './workspace';

export interface Suggestion {
  kind: 'worktree' | 'branch' | 'stash';
  source: Source;
  detail: string;
}

export async function suggestionsIn(workspace: Workspace): Promise<Suggestion[]> {
  const { repository, workingFolder } = workspace;
  if (!repository) return [];
  const [worktrees, branches, stashes] = await Promise.all([
    otherWorktrees(repository, workingFolder),
    repository.unmergedBranches(),
    repository.stashes(),
  ]);
  const isUnchanged = async ({ id, path }: (typeof worktrees)[number]): Promise<boolean> =>
    (await workspace.load({ sources: [{ id, location: path }] })).loaded[0]?.patch instanceof SourceUnchanged;
  const idle = await inParallel(worktrees, availableParallelism(), isUnchanged);
  const revision = (kind: Suggestion['kind'], name: string, detail: string): Suggestion => ({
    kind,
    source: { id: name, location: name },
    detail,
  });
  return [
    ...worktrees
      .filter((_, at) => !idle[at])
      .map(({ id, path, branch }): Suggestion => ({
        kind: 'worktree',
        source: { id, location: path },
        detail: branch ?? 'detached',
      })),
    ...branches
      .filter(({ name }) => !worktrees.some(({ branch }) => branch === name))
      .map(({ name, subject }) => revision('branch', name, subject)),
    ...stashes.map(({ name, subject }) => revision('stash', name, subject)),
  ];
}
