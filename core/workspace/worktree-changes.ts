import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { namesPullRequest } from '../repo/pull-request';
import { sha256 } from '../support/hash';
import { encodeExactly } from '../support/text';
import type { CaseRecord } from '../case/case-record';
import type { Workspace } from './workspace';

export interface WorktreeState {
  id: string;
  path: string;
  /** It holds another patch than was ranked. One that was merged holds none, and so keeps its place. */
  hasChanged: boolean;
}

/** The candidates that are other worktrees. The user's own is left out, since every apply changes it. */
export async function worktreesOf(workspace: Workspace, record: CaseRecord): Promise<WorktreeState[]> {
  const { base, result, revisions } = record;
  // A pull request would be fetched again.
  const sources = record.sources.filter((one) => 'location' in one).filter((one) => !namesPullRequest(one.location));
  const own = await realpath(join(workspace.folder, '.git')).catch(() => undefined);
  const worktrees: { id: string; path: string }[] = [];
  for (const { id, location } of sources) {
    const path = resolve(workspace.workingFolder, location);
    const marker = await realpath(join(path, '.git')).catch(() => undefined);
    if (marker !== undefined && marker !== own) worktrees.push({ id, path });
  }
  if (!result || worktrees.length === 0) return worktrees.map((one) => ({ ...one, hasChanged: false }));

  // Patch files are loaded too, as those that lie in a worktree are no part of its patch.
  const { loaded } = await workspace.load({ sources, base });
  return worktrees.map(({ id, path }) => {
    const patch = loaded.find(({ source }) => source.id === id)?.patch;
    const now = typeof patch === 'string' ? sha256(encodeExactly(patch)) : undefined;
    const then = revisions?.find((one) => one.id === id)?.original ?? result.patches.find((one) => one.id === id)?.blob;
    return { id, path, hasChanged: now !== undefined && now !== then };
  });
}
