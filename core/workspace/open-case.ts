import type { JudgeRequest } from '../evidence/judges/judgement';
import type { ProbeOptions } from '../evidence/probes/request';
import { changeFocus, NO_FOCUS, type Focus, type FocusChange } from '../locate/focus';
import { whyUnsafe } from '../patch/safe-path';
import { writePatch } from '../patch/write';
import type { Ranking } from '../verdict/ranking';
import { withNewsOf } from '../verdict/testimony';
import { decidedAnew } from '../decisions/users-word';
import { WEIGHED_RULES } from '../evidence/verifier/faults';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { checkCandidateCount, checkIssueSize } from '../support/limits';
import type { Control } from '../support/progress';
import { encodeExactly } from '../support/text';
import type { TrialOptions } from '../checkout/options';
import { Baseline } from '../sources/baseline';
import type { CandidateContent } from '../case/candidate-content';
import {
  capturedIn,
  CASES,
  restoreSource,
  storeResult,
  storeSource,
  type CaseRecord,
  type StoredRevision,
} from '../case/case-record';
import type { Decider } from '../decisions/decider';
import { EarlierCases } from '../case/earlier-cases';
import { clutterOf, cutsOf, revise, type Revision } from '../case/fixes';
import type { WriteResult } from '../apply/journal';
import { watchRanking } from '../decisions/merges';
import { judgeRun, type ModelRun } from '../case/model-runs';
import { RankedPatches } from './ranked-patches';
import { assessRevised } from './revised';
import type { CandidatePieces, Preview, Selection } from '../apply/selection';
import type { Source } from '../sources/source';
import { remotesIn, type Remote } from '../repo/remotes';
import { suggestionsIn, type Suggestion } from './suggestions';
import type { RankRequest, Workspace } from './workspace';
import { worktreesOf, type WorktreeState } from './worktree-changes';

export interface CaseView {
  /** The top of the working tree, which the paths of files are relative to. */
  root: string;
  issue: string;
  base?: string;
  focus: Focus;
  candidateIds: string[];
  /** Absent until the case as it now stands has been ranked. */
  ranking?: Ranking;
  /** The candidates that differ from their sources, and what was done to each. */
  revised: { id: string; steps: string[] }[];
  /** What language models have done for this case, oldest first. */
  runs: ModelRun[];
  canApply: boolean;
  lastApplied?: { candidate: string; paths: string[] };
}

export interface CaseEdit {
  /** Starts from an empty case, and keeps the present one among the earlier cases. */
  reset?: boolean;
  issue?: string;
  /** The issue is the same one in other words, so the places that were marked for it stay. */
  isReworded?: boolean;
  /** The absolute path of the file that `issue` was taken from, which is then no place to look. */
  issueFrom?: string;
  /** An empty string goes back to HEAD. */
  base?: string;
  add?: Source[];
  remove?: string[];
}

export interface RevisionRequest {
  id: string;
  /** The candidate's hash when its lines were counted. */
  hash: string;
  /** Names the step for the user. */
  title: string;
  revision: Revision | 'clutter';
}

const EMPTY: CaseRecord = { issue: '', sources: [] };
const OVERTAKEN = 'The case changed in the meantime, so this edit was not made. Please try again.';

/** The case that an editor has open in a workspace. Every step is stored, so it outlives the process. */
export class OpenCase {
  readonly earlier: EarlierCases;
  private readonly store: Store;
  private readonly id: string;

  constructor(private readonly workspace: Workspace) {
    if (!workspace.store)
      throw new InputError(`${workspace.folder} is in no repository, so there is nowhere to keep a case.`);
    this.store = workspace.store;
    this.id = workspace.recordId('editor');
    this.earlier = new EarlierCases(this.store, this.id, () => workspace.prune());
  }

  async view(): Promise<CaseView> {
    const {
      issue,
      base,
      focus = NO_FOCUS,
      sources,
      revisions = [],
      runs = [],
      result,
    } = await decidedAnew(this.store, await this.read());
    const { folder: root, canApply } = this.workspace;
    const lastApplied = canApply ? await this.workspace.journal().lastApplied() : undefined;
    return {
      root,
      issue,
      base,
      focus,
      candidateIds: sources.map(({ id }) => id),
      ranking: result?.ranking,
      revised: revisions.map(({ id, steps }) => ({ id, steps })),
      runs,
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
      const revisions = record.revisions?.filter(({ id }) => !edit.remove?.includes(id));
      const { issue, issueFile } =
        edit.issue === undefined
          ? record
          : { issue: edit.issue, issueFile: edit.issueFrom ?? (edit.isReworded ? record.issueFile : undefined) };
      const isAnotherIssue = issue !== record.issue && record.issue !== '' && !edit.isReworded;
      const [focus, { runs }] = [isAnotherIssue ? undefined : record.focus, record];
      if (edit.reset) await this.earlier.putAside();
      const kept = { earlier: evidenceOf(record), captured: capturedIn(record).filter(({ id }) => !dropped.has(id)) };
      await this.store.write(CASES, this.id, { issue, issueFile, focus, base, sources, revisions, runs, ...kept });
    });
  }

  async addRun(run: ModelRun): Promise<void> {
    await this.store.withLock(this.id, async () => {
      const record = await this.read();
      await this.store.write(CASES, this.id, { ...record, runs: [...(record.runs ?? []), run] });
    });
  }

  /** What the case asks of the localizer. */
  async question(): Promise<{ issue: string; issueFile?: string; focus: Focus }> {
    const { issue, issueFile, focus = NO_FOCUS } = await this.read();
    return { issue, issueFile, focus };
  }

  /** Pins or excludes a place, or takes that back. The ranking and its test results stand. */
  async refocus(change: FocusChange | 'clear'): Promise<void> {
    if (change !== 'clear') {
      const { file } = change.location;
      const problem = whyUnsafe(file);
      if (problem) throw new InputError(`The path ${file} ${problem}.`);
    }
    await this.store.withLock(this.id, async () => {
      const record = await this.read();
      const focus = change === 'clear' ? undefined : changeFocus(record.focus ?? NO_FOCUS, change);
      await this.store.write(CASES, this.id, { ...record, focus });
    });
  }

  /** Reads every source afresh and ranks. Test results and judgements are kept where they still hold. */
  async rank(control: Control = {}, trial?: TrialOptions, judge?: JudgeRequest, probe?: ProbeOptions): Promise<void> {
    const record = await this.read();
    if (judge && record.sources.length === 0) throw new InputError('There are no candidates to judge.');
    if (probe && record.sources.length === 0) throw new InputError('There are no candidates to probe.');
    const next = await this.rankedAs(record, control, { trial, judge, probe });
    const report = next.result?.ranking.judge;
    if (judge && report) await this.addRun(judgeRun(report));
    const isStored = await this.keep(record, next, control);
    if (!isStored && judge) throw new InputError('The case changed while it was being judged. Please ask again.');
    if (!isStored && trial) throw new InputError('The case changed while the tests ran. Please run them again.');
    if (!isStored && probe) throw new InputError('The case changed while the probes ran. Please run them again.');
  }

  /** Changes a candidate, and those identical to it, and ranks again. Their sources are left alone. */
  async revise({ id, hash, title, revision }: RevisionRequest, control: Control = {}): Promise<void> {
    const record = await this.read();
    const shown = (await decidedAnew(this.store, record)).result?.ranking.candidates.find(
      (candidate) => candidate.id === id,
    );
    if (shown?.hash !== hash) throw new InputError(`${id} has changed since this was offered. Please try again.`);
    const clutter = cutsOf(clutterOf(shown.findings));
    if (revision === 'clutter' && clutter.length === 0) throw new InputError(`${id} has no clutter to drop.`);
    const files = await (await this.patches(record)).filesOf(id);
    const pairs = revise(files, revision === 'clutter' ? { cuts: clutter } : revision);
    if (pairs.length === 0) throw new InputError(`That would leave nothing of ${id}. Remove the candidate instead.`);
    const blob = await this.store.putBlob(encodeExactly(await writePatch(pairs)));

    const ids = [id, ...shown.identicalTo];
    const { revisions = [], result } = record;
    const added = (result?.patches ?? [])
      .filter((patch) => ids.includes(patch.id))
      .map((patch) => {
        const earlier = revisions.find((one) => one.id === patch.id);
        const steps = [...new Set([...(earlier?.steps ?? []), title])];
        return { id: patch.id, original: earlier?.original ?? patch.blob, blob, steps };
      });
    const next = await this.rankedAs(withRevisions(record, ids, added), control);
    // Fixes that are each safe may not be so together: two prints can be all that a block holds.
    const now = next.result?.ranking.candidates.find((candidate) => candidate.id === id);
    const isTyped = revision !== 'clutter' && 'text' in revision;
    if (!isTyped && shown.status === 'ranked' && now?.status === 'breaks-syntax')
      throw new InputError(`That would break the syntax of ${id}, so nothing was dropped.`);
    if (!(await this.keep(record, next, control))) throw new InputError(OVERTAKEN);
  }

  /** Takes candidates back to what their sources hold, and ranks again. */
  async revert(ids: readonly string[], control: Control = {}): Promise<void> {
    const record = await this.read();
    const next = await this.rankedAs(withRevisions(record, ids, []), control);
    if (!(await this.keep(record, next, control))) throw new InputError(OVERTAKEN);
  }

  /** Follows a dismissal. The verifier reads some findings, and must then score the group again. */
  async leaveOut(fingerprint: string, control: Control = {}): Promise<void> {
    const findings = (await this.read()).result?.ranking.candidates.flatMap((one) => one.findings);
    if (findings?.some((one) => one.fingerprint === fingerprint && WEIGHED_RULES.includes(one.rule)))
      await this.rank(control);
  }

  /** Ranks again with the check of types, which the other rankings of a case leave for later. */
  async checkTypes(control: Control = {}): Promise<void> {
    const record = await this.read();
    await this.keep(record, await this.rankedAs(record, control, { defersTypes: false }), control);
  }

  apply(id: string): Promise<WriteResult> {
    return this.applySelection({ picks: [{ candidate: id }] });
  }

  async applySelection(selection: Selection): Promise<WriteResult> {
    return this.workspace.applyChosen(await (await this.patches()).chosen(selection), selection, this.decider());
  }

  /** Chooses and rejects without applying, marks what was opened, and tells where each candidate stands. */
  decider(): Decider {
    return this.workspace.decider('editor');
  }

  async preview(selection: Selection): Promise<Preview> {
    return this.workspace.previewChosen(await (await this.patches()).chosen(selection), selection, this.decider());
  }

  async piecesOf(id: string): Promise<CandidatePieces> {
    return (await this.patches()).piecesOf(id);
  }

  async contentOf(id: string): Promise<CandidateContent> {
    return (await this.patches()).contentOf(id);
  }

  /** The text of a file where the candidate starts from, or null if there is none. */
  async untouchedText(id: string, path: string): Promise<string | null> {
    return (await this.patches()).untouchedText(id, path);
  }

  /** Places in the repository where attempts may be waiting. */
  suggestions(): Promise<Suggestion[]> {
    return suggestionsIn(this.workspace);
  }

  async worktrees(): Promise<WorktreeState[]> {
    return worktreesOf(this.workspace, await this.read());
  }

  /** Where an issue's number may be looked up. */
  async remotes(): Promise<Remote[]> {
    const { repository } = this.workspace;
    return repository ? remotesIn(repository.root) : [];
  }

  private async read(): Promise<CaseRecord> {
    return (await this.store.read(CASES, this.id)) ?? EMPTY;
  }

  private async patches(record?: CaseRecord): Promise<RankedPatches> {
    return new RankedPatches(this.workspace, this.store, record ?? (await this.read()));
  }

  private async rankedAs(
    record: CaseRecord,
    control: Control,
    evidence: Pick<RankRequest, 'trial' | 'judge' | 'probe' | 'defersTypes'> = {},
  ): Promise<CaseRecord> {
    if (record.sources.length === 0) return record;
    const sources = await Promise.all(record.sources.map((source) => restoreSource(this.store, source)));
    const request = {
      issue: record.issue,
      base: record.base,
      sources,
      earlier: evidenceOf(record),
      defersTypes: true,
      ...evidence,
    };
    const { standing, ...assessed } = await assessRevised(this.workspace, request, record, control);
    return { ...record, revisions: standing, result: await storeResult(this.store, assessed) };
  }

  /** Stores revisions and their ranking in one step, so that a cancel leaves neither. False if the case has moved on. */
  private async keep(from: CaseRecord, next: CaseRecord, control: Control): Promise<boolean> {
    const isStored = await this.store.withLock(this.id, async () => {
      control.signal?.throwIfAborted();
      // If the case was edited meanwhile, this ranking is of something else.
      const now = await this.read();
      if (inputsOf(now) !== inputsOf(from)) return false;
      if (!next.result) return true;
      // Another request may have stored test results or a judgement meanwhile, which this ranking must not undo.
      const testimony = withNewsOf(next.result.testimony, evidenceOf(from), evidenceOf(now));
      const { revisions, result } = testimony
        ? await this.rankedAs({ ...next, result: { ...next.result, testimony } }, control)
        : next;
      const record = { ...now, revisions, result, earlier: undefined, captured: undefined };
      await this.store.write(CASES, this.id, record);
      await watchRanking(this.store, this.workspace.repository, record, true);
      return true;
    });
    await this.workspace.prune();
    return isStored;
  }
}

function evidenceOf({ result, earlier }: CaseRecord): CaseRecord['earlier'] {
  return result?.testimony ?? earlier;
}

function inputsOf({ issue, base, sources, revisions = [] }: CaseRecord): string {
  return JSON.stringify([issue, base, sources, revisions]);
}

function withRevisions(record: CaseRecord, ids: readonly string[], added: readonly StoredRevision[]): CaseRecord {
  return { ...record, revisions: [...(record.revisions?.filter(({ id }) => !ids.includes(id)) ?? []), ...added] };
}
