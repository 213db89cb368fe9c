import { existsSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { WriteResult } from './apply/journal';
import type { CandidatePieces, Destination, Preview, Selection } from './apply/selection';
import { benchmark } from './evidence/verifier/benchmark';
import type { CandidateContent } from './case/candidate-content';
import { locatorRun } from './case/model-runs';
import { compareCandidates, type Comparison } from './compare/comparison';
import type { Decided } from './decisions/decider';
import type { FeedbackView } from './decisions/feedback';
import { Engine, type Diagnosis } from './engine';
import type { BehaviourRow } from './evidence/probes/report';
import type { Assessment } from './evidence/review/assessment';
import type { AdaptationReport } from './feedback/adapt-report';
import { mergeExports, type Export, type ExportRequest } from './feedback/export';
import type { ModelStatus } from './inference/model-files';
import type { ModelCheck } from './llm/check';
import type { ModelSpec } from './llm/model-spec';
import type { Trace } from './llm/trace';
import { readTrace, tracesOf } from './llm/trace-reading';
import type { Localization } from './locate/localization';
import { symbolsOf, type CodeSymbol } from './locate/symbols';
import type * as Ask from './requests';
import { distilIn, viewSkills, type DistilReport, type SkillsView } from './solve/skills';
import { solve, type Solution, type SolveOptions, type SolveQuestion } from './solve/solve';
import { otherWorktrees } from './sources/load-sources';
import type { Source } from './sources/source';
import { writeJsonLines } from './store/json-lines';
import { InputError, messageOf } from './support/errors';
import type { Control } from './support/progress';
import type { Ranking } from './verdict/ranking';
import { chosenBy, type Parts } from './workspace/chosen-parts';
import { LISTS, type Lists } from './workspace/lists';
import { OpenCase, type CaseView } from './workspace/open-case';
import { answerIn, probeOnce } from './workspace/probing';
import type { Workspace } from './workspace/workspace';

export interface FolderFacts {
  /** The top of the working tree, or the folder itself if it is in no repository. */
  root: string;
  /** Absent outside a repository. */
  gitDirectory?: string;
  canApply: boolean;
}

/** Everything that a user can do in a folder. Only plain data goes in and out, and bad input is an `InputError`. */
export class Jury {
  private opened?: Promise<Workspace>;

  private constructor(
    private readonly folder: string,
    private readonly options: Ask.JuryOptions,
    private readonly engine: Engine,
  ) {}

  /** Nothing is read or loaded before a method needs it. */
  static open(folder: string, options: Ask.JuryOptions = {}): Jury {
    return new Jury(folder, options, new Engine(options));
  }

  /** A fresh look at any folder, with the same loaded models. */
  at(folder: string): Jury {
    return new Jury(folder, this.options, this.engine);
  }

  async describe(): Promise<FolderFacts> {
    const { folder: root, repository, canApply } = await this.workspace();
    return { root, gitDirectory: repository?.commonDirectory, canApply };
  }

  /** The repository's other worktrees, or those whose folder or branch matches. Each id names a candidate. */
  async worktrees(glob?: string): Promise<{ id: string; path: string }[]> {
    const { repository, workingFolder } = await this.workspace();
    return repository ? otherWorktrees(repository, workingFolder, glob) : [];
  }

  /** Frees the models and threads, also those of each jury that `at` gave. */
  close(): Promise<void> {
    return this.engine.close();
  }

  // Finding the place, writing candidates and ranking them

  async locate({ agent, probe, ofCase, ...request }: Ask.LocateQuestion, control: Control = {}): Promise<Localization> {
    const openCase = ofCase ? await this.openCase() : undefined;
    const { issue = '', issueFile } = (await openCase?.question()) ?? request;
    const locate = await this.engine.locating(agent, control, probe);
    const found = await locate(resolve(this.folder), { ...request, issue, issueFile }, control);
    control.signal?.throwIfAborted();
    if (found.agent) await openCase?.addRun(locatorRun(found.agent));
    return found;
  }

  /** The classes and functions of a text. Empty if it cannot be parsed. */
  async symbols(path: string, text: string): Promise<CodeSymbol[]> {
    return (await symbolsOf(this.engine.syntax, path, text)) ?? [];
  }

  async solve(request: SolveQuestion, options: SolveOptions): Promise<Solution> {
    return solve(this.engine, await this.workspace(), request, options);
  }

  /** Ranks and reviews, best first. A candidate that cannot be read stays in the ranking, last. */
  async rank({ candidates, judge, keep, recall, ...question }: Ask.RankQuestion, control?: Control): Promise<Ranking> {
    const workspace = await this.workspace();
    const sourceOf = async (one: Ask.Candidate): Promise<Source> => {
      const isNumber = question.numbersArePullRequests && typeof one === 'string' && /^\d{1,6}$/.test(one);
      const isPull = isNumber && !existsSync(one) && !(await workspace.repository?.fullNameOf(one));
      return isPull ? { id: one, location: `#${one}` } : toSource(one);
    };
    const sources = await Promise.all(candidates.map(sourceOf));
    const request = { ...question, sources, judge: await this.engine.withModel(judge, control) };
    if (keep) return workspace.rank(request, control);
    const earlier = recall ? await workspace.evidenceOn(question.issue ?? '') : undefined;
    return (await workspace.assess({ ...request, earlier }, control)).ranking;
  }

  /** Runs one probe file on the base and on each candidate, and stores nothing. */
  async probe({ candidates, ...run }: Ask.ProbeQuestion, control: Control = {}): Promise<BehaviourRow[]> {
    return probeOnce(
      await this.workspace(),
      { ...run, sources: candidates.map(toSource) },
      this.engine.syntax,
      control,
    );
  }

  /** Answers a question with an option's id, `none` or `any`, and ranks again. `null` takes the answer back. */
  async answer(question: string, option: string | null, { inCase = false } = {}): Promise<Ranking> {
    const via = inCase ? 'editor' : 'command-line';
    return this.withNotice(await answerIn(await this.workspace(), via, question, option ?? undefined));
  }

  /** Reviews the user's own changes, with `unsaved` text laid over the disk. */
  async reviewChanges(unsaved: ReadonlyMap<string, string>, control?: Control): Promise<Assessment> {
    return (await this.workspace()).reviewChanges(unsaved, control);
  }

  /** Leaves a finding out of the open case and all later rankings. `null` brings every dismissed one back. */
  async dismiss(fingerprint: string | null, control?: Control): Promise<void> {
    const workspace = await this.workspace();
    if (fingerprint === null && !workspace.store) return;
    await (fingerprint === null ? workspace.restoreDismissed() : workspace.dismiss(fingerprint));
    const openCase = await this.openCase();
    if (fingerprint !== null) await openCase.leaveOut(fingerprint, control);
    else if ((await openCase.view()).ranking?.candidates.some((one) => one.dismissed)) await openCase.rank(control);
  }

  // Applying. A `Selection` picks from the open case as it was ranked, and candidates are read afresh.

  async pieces(candidates: readonly Ask.Candidate[], base?: string): Promise<CandidatePieces[]> {
    const workspace = await this.workspace();
    const chosen = await chosenBy(workspace, candidates.map(toSource), { base });
    return Promise.all(chosen.map((one) => workspace.piecesOf(one)));
  }

  async preview(what: Ask.Candidate[] | Selection, how: Parts & Destination = {}): Promise<Preview> {
    if ('picks' in what) return (await this.openCase()).preview(what);
    const workspace = await this.writable();
    return workspace.previewChosen(await chosenBy(workspace, what.map(toSource), how), how);
  }

  /** Writes to the working tree or a new branch, all or nothing. */
  async apply(what: Ask.Candidate[] | Selection, how: Parts & Destination = {}): Promise<WriteResult> {
    if ('picks' in what) return (await this.openCase()).applySelection(what);
    const workspace = await this.writable();
    return this.withNotice(await workspace.applyChosen(await chosenBy(workspace, what.map(toSource), how), how));
  }

  /** Takes back the last apply. `skip` leaves it for good, so that the next undo reaches the one before. */
  async undo({ skip = false } = {}): Promise<WriteResult> {
    const workspace = await this.workspace();
    return skip ? workspace.journal().skip() : workspace.undo();
  }

  // The open case: an issue and its candidates, stored as an editor builds them up

  async viewCase(): Promise<CaseView> {
    return (await this.openCase()).view();
  }

  async editCase(change: Ask.CaseChange, control?: Control): Promise<void> {
    const openCase = await this.openCase();
    if ('focus' in change) return openCase.refocus(change.focus);
    if ('revise' in change) return openCase.revise(change.revise, control);
    if ('revert' in change) return openCase.revert(change.revert, control);
    if ('opened' in change) return openCase.decider().markOpened(change.opened);
    if ('reopenEarlier' in change) return openCase.earlier.reopen(change.reopenEarlier);
    if ('deleteEarlier' in change) return openCase.earlier.delete(change.deleteEarlier);
    return openCase.edit(change, control);
  }

  async rankCase(
    { trial, judge, probe, types }: Pick<Ask.RankQuestion, 'trial' | 'judge' | 'probe'> & { types?: boolean },
    control?: Control,
  ): Promise<void> {
    const openCase = await this.openCase();
    if (types) await openCase.checkTypes(control);
    else await openCase.rank(control, trial, await this.engine.withModel(judge, control), probe);
  }

  /** A candidate's patch and files. With a path, that file as it is where the candidate starts, or null. */
  content(id: string): Promise<CandidateContent>;
  content(id: string, path: string): Promise<string | null>;
  async content(id: string, path?: string): Promise<CandidateContent | string | null> {
    const openCase = await this.openCase();
    return path === undefined ? openCase.contentOf(id) : openCase.untouchedText(id, path);
  }

  async compare(control?: Control): Promise<Comparison> {
    return compareCandidates(await this.openCase(), (path, text) => this.symbols(path, text), control);
  }

  /** What an editor lists beside the case. */
  async list<Name extends keyof Lists>(name: Name): Promise<Lists[Name]> {
    return LISTS[name](await this.openCase(), await this.workspace());
  }

  // The record of decisions, and what is learnt from it

  /** Records a decision on the last ranking or the open case, and changes no file. */
  async decide(verdict: Ask.Verdict, { inCase = false } = {}): Promise<Decided> {
    const decider = inCase ? (await this.openCase()).decider() : (await this.workspace()).decider();
    if ('id' in verdict) return this.withNotice(await decider.choose(verdict.id, verdict.kind));
    const { criterion } = verdict;
    return this.withNotice(
      await ('ids' in verdict ? decider.reject(verdict.ids, criterion) : decider.rejectAll(criterion)),
    );
  }

  async decisions(limit?: number): Promise<FeedbackView> {
    return (await this.workspace()).feedback.view({ limit });
  }

  /** Resolves to the number of decisions that were deleted. */
  async editDecisions(change: Ask.RecordChange, onNote?: (note: string) => void): Promise<number> {
    const { feedback } = await this.workspace();
    if ('deleteAll' in change) return feedback.deleteAll(onNote);
    await ('withdraw' in change ? feedback.withdraw(change.withdraw) : feedback.turn(change.recording));
    return 0;
  }

  /** Training data from the decisions, or with `merge` from earlier exports. With `file`, any rows are written there. */
  async exportDecisions(
    { merge, file, ...request }: ExportRequest & { merge?: readonly string[]; file?: string },
    control?: Control,
  ): Promise<Export> {
    if (merge) return mergeExports(merge, request);
    const exported = await (await this.workspace()).feedback.export(request, control);
    if (file !== undefined && exported.rows.length > 0) await writeRows(file, exported.rows);
    return this.withNotice(exported);
  }

  /** Fits this repository's rankings to its decisions. */
  async adapt(action: 'fit' | 'status' | 'reset'): Promise<AdaptationReport> {
    return (await (await this.workspace()).adapter())[action]();
  }

  /** With an issue, those that fit it are marked. */
  async skills(issue?: string, control?: Control): Promise<SkillsView> {
    return viewSkills(await this.workspace(), this.engine.locator, issue, control);
  }

  async distil(request: Ask.DistilRequest): Promise<DistilReport> {
    const model = request.model && (await this.engine.models.open(request.model, request));
    return distilIn(await this.workspace(), { ...request, model });
  }

  // Models

  /** The run of a language model that `id` starts or ends. Or all of them, or the latest few, oldest first. */
  traces(id: string): Promise<Trace>;
  traces(latest?: number): Promise<AsyncIterable<Trace | InputError>>;
  async traces(which?: string | number): Promise<Trace | AsyncIterable<Trace | InputError>> {
    const { store, folder } = await this.workspace();
    if (!store) throw new InputError(`${folder} is in no git repository, where traces are kept.`);
    return typeof which === 'string' ? readTrace(store, which) : tracesOf(store, which);
  }

  /** Does slow work ahead of its use: opens the model, downloading it if allowed, or else indexes the folder. */
  async prepare({ model }: { model?: ModelSpec }, control?: Control): Promise<void> {
    await (model ? this.engine.models.open(model, control) : this.engine.locator.prepare(this.folder, control));
  }

  /** Whether a `local` model is here, and how large it is. Undefined for any other. */
  modelStatus(model: ModelSpec, control?: Control): Promise<ModelStatus | undefined> {
    return this.engine.models.status(model, control);
  }

  /** Makes one small request, and says what is wrong. */
  checkModel(model: ModelSpec, control?: Control): Promise<ModelCheck> {
    return this.engine.models.check(model, control);
  }

  /** With `timed`, the verifier and the local ones among those models are also timed on each device. */
  async diagnose(timed?: readonly ModelSpec[], control: Control = {}): Promise<Diagnosis> {
    const diagnosis = await this.engine.diagnose();
    if (!timed) return diagnosis;
    return { ...diagnosis, benchmark: await benchmark((await this.engine.tools()).verifier, timed, control) };
  }

  private workspace(): Promise<Workspace> {
    return (this.opened ??= this.engine.openWorkspace(this.folder, this.options));
  }

  /** Refuses a folder that cannot be written to, before any candidate is read. */
  private async writable(): Promise<Workspace> {
    const workspace = await this.workspace();
    workspace.journal();
    return workspace;
  }

  private async openCase(): Promise<OpenCase> {
    return new OpenCase(await this.workspace());
  }

  private async withNotice<Result>(result: Result): Promise<Result> {
    const notice = this.options.onRecording && (await (await this.workspace()).feedback.takeNotice());
    if (notice) this.options.onRecording?.(notice);
    return result;
  }
}

function toSource(candidate: Ask.Candidate): Source {
  if (typeof candidate === 'string') return { id: candidate, location: candidate };
  return 'patch' in candidate ? { id: candidate.id, text: candidate.patch } : candidate;
}

async function writeRows(file: string, rows: readonly unknown[]): Promise<void> {
  try {
    // A mistyped folder is refused, not made.
    await access(dirname(file));
    await writeJsonLines(file, rows);
  } catch (error) {
    throw new InputError(`${file} could not be written: ${messageOf(error)}`);
  }
}
