import { Adapter } from '../feedback/adapt';
import { decisionStore } from '../feedback/log';
import { issueKey } from '../feedback/shown';
import { decide, distinctionsIn } from '../verdict/decide';
import { gatherEvidence } from '../verdict/gather';
import type { Testimony } from '../verdict/testimony';
import { RecentRankings } from '../case/recent-rankings';
import { decidedAnew, usersWordOn } from '../decisions/users-word';
import type { Candidate } from '../evidence/examine';
import type { EvidenceRequest, RankTools } from '../evidence/kind';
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
import { Applier, type Chosen } from '../apply/applier';
import { Baseline } from '../sources/baseline';
import { CASES, isRanked, rankedPatch, storeResult, storeSource, type RankedCase } from '../case/case-record';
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

export interface RankRequest extends Pick<
  EvidenceRequest,
  'trial' | 'judge' | 'probe' | 'takenQuestions' | 'defersTypes'
> {
  issue?: string;
  /** The file that the issue came from, so that it is not taken for part of a candidate. */
  issueFile?: string;
  sources: readonly Source[];
  base?: string;
  /** The evidence of the case's last ranking. What still holds of it is kept. */
  earlier?: Testimony;
  /** Changes a candidate once it is loaded. */
  amend?: (candidate: Loaded) => Promise<Loaded>;
}

export interface Assessed {
  loaded: Loaded[];
  ranking: Ranking;
  testimony: Testimony;
}

type ToolsFor = (candidates?: readonly Candidate[]) => Promise<RankTools>;

const NO_REPOSITORY = 'No git repository was found, so whether the patches apply and parse was not checked.';

function questionIdsBeside(issue: string, rankings: readonly RankedCase[]): Set<string> {
  const others = rankings.filter((one) => issueKey(one.issue) !== issueKey(issue));
  return new Set(others.flatMap(({ result }) => distinctionsIn(result.testimony).map(({ id }) => id)));
}

/** A folder that candidates are ranked against and applied to. */
export class Workspace {
  private constructor(
    readonly folder: string,
    readonly workingFolder: string,
    readonly repository: Repository | undefined,
    readonly store: Store | undefined,
    private readonly tools: ToolsFor,
  ) {}

  static async open(folder: string, options: WorkspaceOptions, tools: ToolsFor): Promise<Workspace> {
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
  async assess(request: RankRequest, control: Control = {}): Promise<Assessed> {
    checkIssueSize(request.issue ?? '');
    const { loaded, baseline } = await this.load(request, control);
    const { trial, judge, probe, earlier, takenQuestions, defersTypes } = request;
    if (trial && !this.repository)
      throw new InputError('Tests and checks need a git repository to make checkouts from.');
    const issue = request.issue ?? loaded.find(({ description }) => description)?.description ?? '';
    const candidates = baseline.toCandidates(loaded);
    const [tools, word] = await Promise.all([
      this.tools(candidates),
      usersWordOn(this.store, request.issue ?? '', baseline.git?.target),
    ]);
    const testimony = await gatherEvidence(issue, candidates, tools, {
      ...control,
      ...{ trial, judge, probe, earlier, takenQuestions, defersTypes, word },
      store: this.repository?.isBare ? undefined : this.store,
      adaptations: this.store && decisionStore(this.store),
      notes: this.repository ? [] : [NO_REPOSITORY],
    });
    return { loaded, testimony, ranking: decide(testimony, word) };
  }

  /** Ranks with the evidence that earlier rankings of the issue gathered, and keeps the result among them. */
  async rank(request: RankRequest, control: Control = {}): Promise<Ranking> {
    const { store } = this;
    if (!store || this.repository?.isBare) return (await this.assess(request, control)).ranking;
    const { issue = '', base } = request;
    const recent = new RecentRankings(store, this.recordId('last'));
    const takenQuestions = request.probe && questionIdsBeside(issue, await recent.all().catch(() => []));
    const assessed = await this.assess({ ...request, earlier: await this.evidenceOn(issue), takenQuestions }, control);
    const { loaded, ranking } = assessed;
    try {
      const sources = await Promise.all(loaded.map(({ source }) => storeSource(store, source)));
      const record = { issue, base, sources, result: await storeResult(store, assessed) };
      await recent.add(record);
      await watchRanking(store, this.repository, record, false);
    } catch (error) {
      return { ...ranking, notes: [...ranking.notes, `The ranking could not be stored: ${messageOf(error)}`] };
    }
    await this.prune();
    return ranking;
  }

  /** That of the command line's newest ranking for this issue. */
  async evidenceOn(issue: string): Promise<Testimony | undefined> {
    const recent = this.store && new RecentRankings(this.store, this.recordId('last'));
    return (await recent?.latestFor(issue).catch(() => undefined))?.result.testimony;
  }

  /** Removes from the store what nothing refers to. */
  async prune(): Promise<void> {
    if (this.store) await prune(this.store, this.repository);
  }

  async adapter(): Promise<Adapter> {
    if (!this.store) throw new InputError(`${this.folder} is in no repository, so there are no decisions to adapt to.`);
    await this.feedback.noticeMerges();
    const { info, isShipped } = (await this.tools()).verifier;
    return new Adapter(this.store, info.id, isShipped);
  }

  /** Reviews what is uncommitted or, on a clean branch, all since the merge base. `unsaved` text is laid over the disk. */
  async reviewChanges(unsaved: ReadonlyMap<string, string>, control: Control = {}): Promise<Assessment> {
    if (!this.repository || !this.canApply)
      throw new InputError(`${this.folder} is not in the working tree of a git repository.`);
    return reviewOwnChanges(this.repository, unsaved, await dismissedIn(this.store), await this.tools(), control);
  }

  /** Leaves the finding out of every later ranking and review in this repository. */
  async dismiss(fingerprint: string): Promise<void> {
    const { store } = this;
    if (!store) throw new InputError(`${this.folder} is in no repository, so there is nowhere to keep a dismissal.`);
    const [editor, last] = [this.decider('editor'), this.decider()];
    const holds = (decider: Decider): Promise<boolean> =>
      decider.holdersOf(fingerprint).then(
        (found) => found.length > 0,
        () => false,
      );
    const decider = !(await holds(editor)) && (await holds(last)) ? last : editor;
    await decider.dismissing(fingerprint, () => dismiss(store, fingerprint));
  }

  async restoreDismissed(): Promise<void> {
    if (!this.store) return;
    await restoreDismissed(this.store);
    await this.feedback.withdrawWhere(({ kind }) => kind === 'dismiss');
  }

  get feedback(): Feedback {
    return new Feedback(this.storeForDecisions(), this.repository);
  }

  /** Records decisions on the command line's rankings, or on the editor's case. */
  decider(via: 'editor' | 'command-line' = 'command-line'): Decider {
    return new Decider(this, this.storeForDecisions(), via, () => this.rankings(via));
  }

  async apply(source: Source, base?: string): Promise<WriteResult> {
    this.journal();
    return this.applyChosen([await this.toChosen(source, base)]);
  }

  /** What the source holds now. An id that only a ranking knows, such as `file#2`, works too. */
  async toChosen(source: Source, namedBase?: string): Promise<Chosen> {
    const { record, ranked } = await this.rankingWith(source.id);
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
    const applier = await this.applierOf(chosen, decider);
    return (decider ?? this.decider()).applying(
      () => applier.taking(chosen, destination),
      () => applier.apply(destination),
    );
  }

  async previewChosen(chosen: readonly Chosen[], destination: Destination = {}, decider?: Decider): Promise<Preview> {
    return (await this.applierOf(chosen, decider)).preview(destination);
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

  private applierOf(chosen: readonly Chosen[], decider?: Decider): Promise<Applier> {
    return Applier.of(this.journal(), chosen, (candidates) => (decider ?? this.decider()).expectedOf(candidates));
  }

  private storeForDecisions(): Store {
    if (!this.store) throw new InputError(`${this.folder} is in no git repository, where decisions are kept.`);
    return this.store;
  }

  /** Newest first. */
  async rankings(via: 'editor' | 'command-line'): Promise<RankedCase[]> {
    if (!this.store) return [];
    if (via === 'command-line') return new RecentRankings(this.store, this.recordId('last')).all();
    const record = await this.store.read(CASES, this.recordId('editor'));
    return [record && (await decidedAnew(this.store, record))].filter(isRanked);
  }

  /** The command line's newest ranking that holds a candidate. It only adds to an apply, so it never stops one. */
  async rankingWith(id: string): Promise<{ record?: RankedCase; ranked?: Loaded }> {
    try {
      const record = (await this.rankings('command-line')).find(({ result }) =>
        result.patches.some((one) => one.id === id),
      );
      return { record, ranked: this.store && (await rankedPatch(this.store, record, id)) };
    } catch (error) {
      if (error instanceof InputError) return {};
      throw error;
    }
  }
}
