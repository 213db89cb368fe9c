import { Adapter } from '../feedback/adapt';
import { decisionStore } from '../feedback/log';
import type { JudgeRequest } from '../evidence/judges/judgement';
import { rankCandidates, type RankTools } from '../verdict/rank';
import type { Ranking } from '../verdict/ranking';
import { GitMissing } from '../repo/git';
import { Repository } from '../repo/repository';
import type { Assessment } from '../evidence/review/assessment';
import { Store } from '../store/store';
import { InputError, messageOf } from '../support/errors';
import { sha256 } from '../support/hash';
import { checkIssueSize } from '../support/limits';
import type { Control } from '../support/progress';
import { listOf } from '../support/text';
import type { TrialOptions } from '../checkout/options';
import { Applier, type Chosen } from '../apply/applier';
import { Baseline } from '../sources/baseline';
import { CASES, rankedPatch, storeResult, storeSource, type CaseRecord } from '../case/case-record';
import { Decider } from '../decisions/decider';
import { dismiss, dismissedIn, restoreDismissed } from '../case/dismissals';
import { Feedback } from '../decisions/feedback';
import { fit, type Fitted } from '../sources/fit';
import { reviewOwnChanges } from './own-changes';
import { Journal, type WriteResult } from '../apply/journal';
import { loadSources } from '../sources/load-sources';
import { watchRanking } from '../decisions/merges';
import { describeFile, piecesOf } from '../apply/pieces';
import { prune } from '../decisions/pruning';
import type { CandidatePieces, Destination, Preview } from '../apply/selection';
import type { Loaded, Source } from '../sources/source';

export interface WorkspaceOptions {
  /** What relative paths in sources are relative to. The workspace's own folder by default. */
  workingFolder?: string;
  /** Where cases are kept if the folder is in no repository. Without it they are not kept. */
  fallbackStorage?: string;
}

export interface RankRequest {
  issue?: string;
  /** The file that the issue came from, so that it is not taken for part of a candidate. */
  issueFile?: string;
  sources: readonly Source[];
  base?: string;
  /** Runs the candidates' code. Set it only on the user's explicit request. */
  trial?: TrialOptions;
  /** Sends the issue, the patches and code to a language model. The grader may run the trial's test command again. */
  judge?: JudgeRequest;
  /** Changes a candidate once it is loaded. */
  amend?: (candidate: Loaded) => Promise<Loaded>;
}

/** A folder that candidates are ranked against and applied to. */
export class Workspace {
  private constructor(
    readonly folder: string,
    readonly workingFolder: string,
    readonly repository: Repository | undefined,
    readonly store: Store | undefined,
    private readonly tools: () => Promise<RankTools>,
  ) {}

  static async open(folder: string, options: WorkspaceOptions, tools: () => Promise<RankTools>): Promise<Workspace> {
    const repository = await Repository.find(folder).catch((error: unknown) => {
      if (error instanceof GitMissing) return undefined;
      throw error;
    });
    const storage = repository?.commonDirectory ?? options.fallbackStorage;
    const store = storage === undefined ? undefined : new Store(storage);
    return new Workspace(repository?.root ?? folder, options.workingFolder ?? folder, repository, store, tools);
  }

  /** Names this worktree's records, as all worktrees of a repository share one store. */
  recordId(name: string): string {
    return `${sha256(this.folder).slice(0, 16)}-${name}`;
  }

  async load(request: RankRequest, control: Control = {}): Promise<{ loaded: Loaded[]; baseline: Baseline }> {
    const baseline = await Baseline.resolve(this.repository, request.base);
    const context = { ...control, workingFolder: this.workingFolder, git: baseline.git, issueFile: request.issueFile };
    const rankedOn = baseline.git?.target;
    const loaded = (await loadSources(request.sources, context)).map((one) => ({ ...one, rankedOn }));
    return { loaded: request.amend ? await Promise.all(loaded.map(request.amend)) : loaded, baseline };
  }

  /** Ranks, and stores nothing but a judge's traces. */
  async assess(request: RankRequest, control: Control = {}): Promise<{ loaded: Loaded[]; ranking: Ranking }> {
    checkIssueSize(request.issue ?? '');
    const { loaded, baseline } = await this.load(request, control);
    if (request.trial && !this.repository)
      throw new InputError('Tests and checks need a git repository to make checkouts from.');
    const issue = request.issue ?? loaded.find(({ description }) => description)?.description ?? '';
    const store = this.repository?.isBare ? undefined : this.store;
    const options = {
      ...control,
      trial: request.trial,
      judge: request.judge,
      store,
      adaptations: this.store && decisionStore(this.store),
      dismissed: await dismissedIn(this.store),
    };
    const ranking = await rankCandidates(issue, baseline.toCandidates(loaded), await this.tools(), options);
    if (!this.repository) {
      ranking.notes.push('No git repository was found, so whether the patches apply and parse was not checked.');
    }
    return { loaded, ranking };
  }

  /** Ranks, and keeps the result as this worktree's last ranking. */
  async rank(request: RankRequest, control: Control = {}): Promise<Ranking> {
    const { loaded, ranking } = await this.assess(request, control);
    const { store } = this;
    if (!store || this.repository?.isBare) return ranking;
    try {
      const record = {
        issue: request.issue ?? '',
        base: request.base,
        sources: await Promise.all(loaded.map(({ source }) => storeSource(store, source))),
        result: await storeResult(store, loaded, ranking),
      };
      await store.write(CASES, this.recordId('last'), record);
      await watchRanking(store, this.repository, record, false);
    } catch (error) {
      ranking.notes.push(`The ranking could not be stored: ${messageOf(error)}`);
    }
    await this.prune();
    return ranking;
  }

  /** Removes from the store what nothing refers to. */
  async prune(): Promise<void> {
    if (this.store) await prune(this.store, this.repository);
  }

  async adapter(): Promise<Adapter> {
    if (!this.store) throw new InputError(`${this.folder} is in no repository, so there are no decisions to adapt to.`);
    await this.feedback.noticeMerges();
    return new Adapter(this.store, (await this.tools()).verifier.info.id);
  }

  /** Reviews what is uncommitted or, on a clean branch, all since the merge base. `unsaved` text is laid over the disk. */
  async reviewChanges(unsaved: ReadonlyMap<string, string>, control: Control = {}): Promise<Assessment> {
    if (!this.repository || !this.canApply)
      throw new InputError(`${this.folder} is not in the working tree of a git repository.`);
    return reviewOwnChanges(this.repository, unsaved, await dismissedIn(this.store), await this.tools(), control);
  }

  /** Leaves the finding out of every later ranking and review in this repository. */
  async dismiss(fingerprint: string): Promise<void> {
    if (!this.store)
      throw new InputError(`${this.folder} is in no repository, so there is nowhere to keep a dismissal.`);
    await dismiss(this.store, fingerprint);
    // The dismissal holds even if it cannot be recorded.
    await this.recordDismissal(fingerprint).catch(() => undefined);
  }

  async restoreDismissed(): Promise<void> {
    if (!this.store) return;
    await restoreDismissed(this.store);
    await this.feedback.withdrawWhere(({ kind }) => kind === 'dismiss');
  }

  get feedback(): Feedback {
    return new Feedback(this.storeForDecisions(), this.repository);
  }

  /** Records decisions on the last ranking of the command line, or on the editor's case. */
  decider(via: 'editor' | 'command-line' = 'command-line'): Decider {
    const store = this.storeForDecisions();
    return new Decider(this, store, via, () => store.read(CASES, this.recordId(via === 'editor' ? via : 'last')));
  }

  async apply(source: Source, base?: string): Promise<WriteResult> {
    this.journal();
    return this.applyChosen([await this.toChosen(source, base)]);
  }

  /** What the source holds now. An id that only the last ranking knows, such as `file#2`, works too. */
  async toChosen(source: Source, namedBase?: string): Promise<Chosen> {
    const { record, ranked } = await this.inLastRanking(source.id);
    const base = namedBase ?? (ranked && record?.base);
    const { loaded } = await this.load({ sources: [source], base });
    const [current] = loaded;
    if (!current || loaded.length > 1) {
      throw new InputError(
        `${source.id} holds several candidates. Name one of ${listOf(loaded.map((one) => one.source.id))}.`,
      );
    }
    const isPartOfFile = typeof current.patch !== 'string' && source.id.includes('#');
    const chosen = isPartOfFile && ranked ? ranked : current;
    if (ranked && ranked.patch !== chosen.patch)
      return { loaded: chosen, base, notes: [`${source.id} has changed since it was ranked.`] };
    return { loaded: { ...chosen, rankedOn: namedBase === undefined ? ranked?.rankedOn : undefined }, base };
  }

  /** Every apply comes through here. */
  async applyChosen(chosen: readonly Chosen[], destination: Destination = {}, decider?: Decider): Promise<WriteResult> {
    const applier = await Applier.of(this.journal(), chosen);
    return (decider ?? this.decider()).applying(
      () => applier.taking(chosen, destination),
      () => applier.apply(destination),
    );
  }

  async previewChosen(chosen: readonly Chosen[], destination: Destination = {}): Promise<Preview> {
    return (await Applier.of(this.journal(), chosen)).preview(destination);
  }

  async piecesOf({ loaded, base }: Chosen): Promise<CandidatePieces> {
    const candidate = loaded.source.id;
    return {
      candidate,
      files: piecesOf(candidate, (await this.changesOf(loaded, base)).changes).flatMap(describeFile),
    };
  }

  async changesOf(candidate: Loaded, base: string | undefined): Promise<Fitted> {
    return fit(candidate, await Baseline.resolve(this.repository, base));
  }

  async undo(): Promise<WriteResult> {
    const result = await this.journal().undo();
    await this.prune();
    return this.feedback.undone(result);
  }

  /** Cleans up after a process that was killed while it wrote here. Returns what the user should know of that. */
  async recover(): Promise<string[]> {
    if (!this.canApply) return [];
    const notes = await this.journal().recover();
    // Drafts only take up room.
    await this.store?.removeAbandonedDrafts().catch(() => undefined);
    return notes;
  }

  get canApply(): boolean {
    return this.repository !== undefined && !this.repository.isBare;
  }

  repositoryFor(purpose: string): Repository {
    if (this.repository) return this.repository;
    throw new InputError(`${this.folder} is in no git repository, which ${purpose} needs. Run "git init" there.`);
  }

  journal(): Journal {
    if (!this.repository || !this.store || !this.canApply) {
      throw new InputError(`${this.folder} is not in the working tree of a git repository, which apply and undo need.`);
    }
    return new Journal(this.repository, this.store, this.recordId('write'));
  }

  private storeForDecisions(): Store {
    if (!this.store) throw new InputError(`${this.folder} is in no git repository, where decisions are kept.`);
    return this.store;
  }

  private async recordDismissal(fingerprint: string): Promise<void> {
    const [editor, last] = [this.decider('editor'), this.decider()];
    const isInLast =
      (await editor.holdersOf(fingerprint)).length === 0 && (await last.holdersOf(fingerprint)).length > 0;
    await (isInLast ? last : editor).dismissed(fingerprint);
  }

  /** The last ranking only adds to an apply, so one that cannot be read does not stop it. */
  private async inLastRanking(id: string): Promise<{ record?: CaseRecord; ranked?: Loaded }> {
    try {
      const record = await this.store?.read(CASES, this.recordId('last'));
      return { record, ranked: this.store && (await rankedPatch(this.store, record, id)) };
    } catch (error) {
      if (error instanceof InputError) return {};
      throw error;
    }
  }
}
