import { otherWorktrees } from '../sources/load-sources';
import type { Source } from '../sources/source';
import type { Workspace } from './workspace';

export interface Suggestion {
  kind: 'worktree' | 'branch' | 'stash';
  source: Source;
  detail: string;
}

export async function suggestionsIn({ repository, workingFolder }: Workspace): Promise<Suggestion[]> {
  if (!repository) return [];
  const [worktrees, branches, stashes] = await Promise.all([
    otherWorktrees(repository, workingFolder),
    repository.unmergedBranches(),
    repository.stashes(),
  ]);
  const revision = (kind: Suggestion['kind'], name: string, detail: string): Suggestion => ({
    kind,
    source: { id: name, location: name },
    detail,
  });
  return [
    ...worktrees.map(({ id, path, branch }): Suggestion => ({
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
