import { isBinary } from '../patch/from-changes';
import type { FileState } from '../patch/tree';
import type { Ranking } from '../rank/ranking';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { checkCandidateCount, checkIssueSize } from '../support/limits';
import type { Control } from '../support/progress';
import { decodeProse, readable } from '../support/text';
import { Baseline } from './baseline';
import { CASES, rankedPatch, restoreSource, storeResult, storeSource, type CaseRecord } from './case-record';
import type { WriteResult } from './journal';
import { otherWorktrees } from './load-sources';
import type { Loaded, Source } from './source';
import type { Workspace } from './workspace';

export interface CaseView {
  /** The top of the working tree, which the paths of files are relative to. */
  root: string;
  issue: string;
  base?: string;
  candidateIds: string[];
  /** Absent until the case as it now stands has been ranked. */
  ranking?: Ranking;
  canApply: boolean;
  lastApplied?: { candidate: string; paths: string[] };
}

export interface CaseEdit {
  /** Starts from an empty case. */
  reset?: boolean;
  issue?: string;
  /** An empty string goes back to HEAD. */
  base?: string;
  add?: Source[];
  remove?: string[];
}

export interface Suggestion {
  kind: 'worktree' | 'branch' | 'stash';
  source: Source;
  detail: string;
}

export interface CandidateContent {
  patch: string;
  /** Absent where the patch could not be laid over files. A side is absent where the file does not exist. */
  files?: { path: string; oldPath: string; before?: string; after?: string }[];
}

const EMPTY: CaseRecord = { issue: '', sources: [] };

/** The case that an editor has open in a workspace. Every step is stored, so it outlives the process. */
export class OpenCase {
  private readonly store: Store;
  private readonly id: string;

  constructor(private readonly workspace: Workspace) {
    if (!workspace.store)
      throw new InputError(`${workspace.folder} is in no repository, so there is nowhere to keep a case.`);
    this.store = workspace.store;
    this.id = workspace.recordId('editor');
  }

  async view(): Promise<CaseView> {
    const { issue, base, sources, result } = await this.read();
    const { folder: root, canApply } = this.workspace;
    const lastApplied = canApply ? await this.workspace.journal().lastApplied() : undefined;
    return {
      root,
      issue,
      base,
      candidateIds: sources.map(({ id }) => id),
      ranking: result?.ranking,
      canApply,
      lastApplied,
    };
  }

  async edit(edit: CaseEdit, control: Control = {}): Promise<void> {
    if (edit.issue !== undefined) checkIssueSize(edit.issue);
    if (edit.base) await Baseline.resolve(this.workspace.repository, edit.base);
    // Folders are expanded now, so that each of their patches can be removed by itself.
    const added = edit.add ? (await this.workspace.load({ sources: edit.add }, control)).loaded : [];
    const stored = await Promise.all(added.map(({ source }) => storeSource(this.store, source)));
    const dropped = new Set([...(edit.remove ?? []), ...stored.map(({ id }) => id)]);

    await this.store.withLock(this.id, async () => {
      const record = edit.reset ? EMPTY : await this.read();
      const sources = [...record.sources.filter(({ id }) => !dropped.has(id)), ...stored];
      checkCandidateCount(sources.length);
      const base = edit.base === '' ? undefined : (edit.base ?? record.base);
      await this.store.write(CASES, this.id, { issue: edit.issue ?? record.issue, base, sources });
    });
  }

  /** Reads every source afresh and ranks. */
  async rank(control: Control = {}): Promise<void> {
    const record = await this.read();
    if (record.sources.length === 0) return;
    const sources = await Promise.all(record.sources.map((source) => restoreSource(this.store, source)));
    const { loaded, ranking } = await this.workspace.assess(
      { issue: record.issue, base: record.base, sources },
      control,
    );
    const result = await storeResult(this.store, loaded, ranking);

    await this.store.withLock(this.id, async () => {
      control.signal?.throwIfAborted();
      const inputsOf = ({ issue, base, sources }: CaseRecord): string => JSON.stringify([issue, base, sources]);
      // If the case was edited meanwhile, this ranking is of something else.
      if (inputsOf(await this.read()) === inputsOf(record))
        await this.store.write(CASES, this.id, { ...record, result });
    });
  }

  async apply(id: string): Promise<WriteResult> {
    const { candidate, base } = await this.ranked(id);
    return this.workspace.applyLoaded(candidate, base);
  }

  async contentOf(id: string): Promise<CandidateContent> {
    const { candidate, base } = await this.ranked(id);
    const patch = readable(String(candidate.patch));
    try {
      const { changes } = await this.workspace.changesOf(candidate, base);
      const movedAway = changes.filter(
        ({ path, after }) => !after && changes.some((other) => other.movedFrom === path),
      );
      const files = changes
        .filter((change) => !movedAway.includes(change))
        .map(({ path, before, after, movedFrom }) => {
          const origin = movedAway.find((change) => change.path === movedFrom);
          return {
            path,
            oldPath: origin?.path ?? path,
            before: displayed(before ?? origin?.before),
            after: displayed(after),
          };
        });
      return { patch, files };
    } catch (error) {
      if (error instanceof InputError) return { patch };
      throw error;
    }
  }

  /** Places in the repository where attempts may be waiting. */
  async suggestions(): Promise<Suggestion[]> {
    const { repository, workingFolder } = this.workspace;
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

  private async read(): Promise<CaseRecord> {
    return (await this.store.read(CASES, this.id)) ?? EMPTY;
  }

  private async ranked(id: string): Promise<{ candidate: Loaded; base?: string }> {
    const record = await this.read();
    const candidate = await rankedPatch(this.store, record, id);
    if (!candidate) throw new InputError(`${id} has no patch in the current ranking.`);
    return { candidate, base: record.base };
  }
}

function displayed(state: FileState | undefined): string | undefined {
  return (
    state && (isBinary(state.content) ? `Binary file, ${state.content.length} bytes\n` : decodeProse(state.content))
  );
}
