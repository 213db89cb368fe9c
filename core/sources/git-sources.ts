import { diffCommits, diffStash, diffWorktree, type Diff } from '../repo/diffs';
import { fetchPullRequest, namesPullRequest } from '../repo/pull-request';
import type { Repository } from '../repo/repository';
import { InputError } from '../support/errors';
import { SourceUnchanged } from './source';
import type { Control } from '../support/progress';
import type { Loaded } from './source';

export interface GitContext extends Control {
  repository: Repository;
  /** The commit that candidates are compared with: the one the user named, else HEAD. Absent before the first commit. */
  target?: string;
  targetWasNamed: boolean;
  /** Absolute paths of the issue and the patch files, which are not part of a worktree's attempt. */
  leaveOut: ReadonlySet<string>;
}

export type GitCandidate = Pick<Loaded, 'key' | 'patch' | 'baseCommit' | 'baseRepository' | 'description'> & {
  notes?: string[];
};

/** A branch, commit, range or stash. Undefined if git knows no such revision. */
export async function loadRevision(revision: string, context: GitContext): Promise<GitCandidate | undefined> {
  const { repository } = context;
  if (namesPullRequest(revision) && !(await repository.fullNameOf(revision))) return loadPullRequest(revision, context);
  const range = /^(.*?)\.\.\.?(.*)$/.exec(revision);
  if (range) {
    const [from, to] = await Promise.all(range.slice(1).map((end) => repository.commitOf(end || 'HEAD')));
    if (!from || !to) return undefined;
    const baseCommit = await sharedBase(repository, from, to);
    return {
      key: `range ${baseCommit} ${to}`,
      baseCommit,
      ...(await diffCommits(repository, baseCommit, to, context)),
    };
  }

  const commit = await repository.commitOf(revision);
  if (!commit) return undefined;
  const [fullName, stashes] = await Promise.all([repository.fullNameOf(revision), repository.stashes()]);
  if (stashes.some((stash) => stash.commit === commit)) {
    const baseCommit = await repository.commitOf(`${commit}^1`);
    return { key: `stash ${commit}`, baseCommit, ...(await diffStash(repository, commit, context)) };
  }
  let baseCommit = await sharedBase(repository, context.target ?? commit, commit);
  // The user may be standing on one of the candidate branches.
  if (baseCommit === commit && !context.targetWasNamed) baseCommit = (await repository.forkPoint(commit)) ?? commit;
  if (baseCommit === commit) {
    throw new InputError(
      `it changes nothing: the base already holds it. For this one commit, give ${revision}~1..${revision}`,
    );
  }
  return { key: fullName ?? commit, baseCommit, ...(await diffCommits(repository, baseCommit, commit, context)) };
}

async function loadPullRequest(
  given: string,
  { repository, target, targetWasNamed, ...control }: GitContext,
): Promise<GitCandidate> {
  const pull = await fetchPullRequest(repository, given, control);
  const baseCommit = await sharedBase(repository, targetWasNamed && target ? target : pull.target, pull.head);
  const { patch, notes } = await diffCommits(repository, baseCommit, pull.head, control);
  return {
    key: `pull ${pull.number} ${pull.head}`,
    baseCommit,
    patch,
    description: pull.description,
    notes: [...pull.notes, ...notes],
  };
}

/** A worktree's commits since the merge base, and all that is uncommitted or untracked. The patch may be empty. */
export async function diffOfWorktree(
  worktree: Repository,
  context: GitContext | undefined,
): Promise<Diff & { baseCommit: string; head: string }> {
  const head = await worktree.commitOf('HEAD');
  if (!head) throw new InputError('this worktree has no commit to compare its files with');
  const { repository: owner, leaveOut = new Set<string>(), signal, onProgress } = context ?? {};
  const diffFrom = (base: string): Promise<Diff> =>
    diffWorktree(worktree, { owner, head, base, leaveOut, signal, onProgress });

  const knowsTarget = context?.target !== undefined && (await worktree.commitOf(context.target)) !== undefined;
  const target = knowsTarget ? context.target : await worktree.forkPoint(head);
  let baseCommit = await sharedBase(worktree, target ?? head, head);
  let diff = await diffFrom(baseCommit);
  if (diff.patch === '' && !context?.targetWasNamed && worktree.root === context?.repository.root) {
    baseCommit = (await worktree.forkPoint(head)) ?? head;
    if (baseCommit !== head) diff = await diffFrom(baseCommit);
  }
  return { ...diff, baseCommit, head };
}

/** A worktree, or another clone. */
export async function loadWorktree(worktree: Repository, context: GitContext | undefined): Promise<GitCandidate> {
  const { patch, notes, baseCommit, head } = await diffOfWorktree(worktree, context);
  if (patch === '')
    throw new SourceUnchanged(['this worktree changes nothing', ...notes.map((note) => note.slice(0, -1))].join('. '));

  const isOtherClone = worktree.commonDirectory !== context?.repository.commonDirectory;
  // With nothing uncommitted, a worktree is its branch under another name.
  const isClean =
    !isOtherClone &&
    baseCommit !== head &&
    patch === (await diffCommits(context.repository, baseCommit, head, context)).patch;
  const branch = isClean ? await worktree.fullNameOf('HEAD') : undefined;
  return {
    key: branch ?? worktree.root,
    patch,
    notes,
    baseCommit,
    baseRepository: isOtherClone ? worktree.root : undefined,
  };
}

async function sharedBase(repository: Repository, first: string, second: string): Promise<string> {
  const base = first === second ? first : await repository.mergeBase(first, second);
  if (!base) throw new InputError('it shares no history with the base. In a shallow clone, fetch more of the history');
  return base;
}
