import { join } from 'node:path';
import { Engine, type JudgeChoice, type PatchjuryOptions } from '../core/engine';
import type { DeviceReport } from '../core/inference/session';
import type { ModelSpec } from '../core/llm/model-spec';
import { Models } from '../core/llm/models';
import { briefingForProposer } from '../core/solve/skills';
import { InputError } from '../core/support/errors';
import type { JsonLine } from '../core/support/json-lines';
import { LoadedModels } from '../core/support/loaded-models';
import type { Control } from '../core/support/progress';
import { checkTraceFolder, type BatchJudging, type BatchRanker } from '../core/verdict/batch';
import type { Ranking } from '../core/verdict/ranking';
import { Bridge, type BridgeOptions } from './bridge/bridge';
import { evaluateCredit, type CreditReport, type ModelsOfIssue } from './credit/evaluate';
import { exportCreditFeatures } from './credit/feature-export';
import { CreditModels } from './credit/models';
import type { Proposer } from './curriculum/model-source';
import { TaskMaker, type MakeOptions, type TaskReport, type ValidateOptions } from './curriculum/task-maker';
import { exportFeatures } from './data/feature-export';
import { readLabelledData, type LabelledIssue } from './data/labelled-data';
import { rowLocator, type LocateRows, type RowLocator } from './data/locate-rows';
import { readLocatedTasks } from './data/located-tasks';
import { exportLocatorFeatures } from './data/locator-features';
import type { SkippedTask } from './data/placed-tasks';
import { sampleOfGroups } from './eval/evaluate-judge';
import { evaluateRanking, type PoolReport } from './eval/evaluate-ranking';
import { measureLocating, type LocateMeasurement } from './eval/locate-methods';
import { measureProbes, type ProbeMeasurement } from './eval/probes/measure';
import type { ProbesReport } from './eval/probes/score';
import { evolve } from './evolve/evolve';
import type { EvolveOptions } from './evolve/plan';
import type { EvolveResult } from './evolve/report';

/** `repos` holds the rows' repositories as `owner/name`, and `traces` takes the judge's traces. */
export interface BatchChoice {
  repos?: string;
  judge?: JudgeChoice;
  traces?: string;
}

export interface RowRanker {
  device: () => DeviceReport;
  rank: (row: unknown, where: string) => Promise<Ranking>;
}

/** `folds` holds `fold-N.onnx` and `credit-fold-N`. Each issue is then scored by models that never saw its fold. */
interface Measurement {
  data: string;
  folds?: string;
}

export type RankMeasurement = Measurement & BatchChoice & { pool?: string[]; withoutIssue?: boolean; sample?: number };
export type RewardsRequest = Omit<BridgeOptions, 'judging'> & { judge?: Omit<JudgeChoice, 'kind'> };
export interface FeatureRequest {
  data: string;
  out: string;
  repos?: string;
  locate?: boolean;
  credit?: boolean;
}
type ProposerChoice = Pick<Proposer, 'limits' | 'maxTokens' | 'mode'> & { model: ModelSpec };

/** What researchers do: work on data sets, measure, make tasks and serve rewards. */
export class Lab {
  private readonly engine: Engine;
  private readonly credit = new LoadedModels((folder) => CreditModels.load(folder));

  constructor(options: PatchjuryOptions = {}) {
    this.engine = new Engine(options);
  }

  /** Ranks groups that come as data. */
  async rowRanker(choice: BatchChoice = {}, control: Control = {}): Promise<RowRanker> {
    const judging = await this.judging(choice, control);
    const ranker = await this.engine.batchRanker(choice.repos);
    return { device: () => ranker.device, rank: (row, where) => ranker.rank(row, where, judging.judge && judging) };
  }

  /** Locates issues that come as data. */
  async rowLocator(
    { agent, probe, ...rows }: LocateRows & Pick<LocateMeasurement, 'agent' | 'probe'>,
    control: Control,
  ): Promise<RowLocator> {
    return rowLocator(await this.engine.locating(agent, control, probe), rows, control);
  }

  async measureRanking(request: RankMeasurement, control: Control = {}): Promise<PoolReport[]> {
    const { data, folds, repos, sample } = request;
    const judging = await this.judging(request, control);
    const issues = (await readLabelledData(data)).map((issue) => ({
      ...issue,
      issue: request.withoutIssue ? '' : issue.issue,
      groups: issue.groups.filter(({ pool }) => request.pool?.includes(pool) ?? true),
    }));
    if (issues.every(({ groups }) => groups.length === 0)) throw new InputError(`${data} has no group to measure.`);
    const rankers = new Map<string | undefined, BatchRanker>();
    const rankerFor = async (issue: LabelledIssue): Promise<BatchRanker> => {
      const file = foldModel(folds, 'fold-N.onnx', issue);
      const ranker = rankers.get(file) ?? (await this.engine.batchRanker(repos, file));
      rankers.set(file, ranker);
      return ranker;
    };
    return evaluateRanking(sample === undefined ? issues : sampleOfGroups(issues, sample), rankerFor, {
      ...judging,
      isLikeShipped: !!folds,
    });
  }

  /** Runs the candidates' code. An issue without a fold is scored by the shipped verifier. */
  measureProbes(request: ProbeMeasurement, control: Control = {}): Promise<ProbesReport> {
    const toolsFor = (issue: LabelledIssue): ReturnType<Engine['tools']> =>
      this.engine.tools(typeof issue.fold === 'number' ? foldModel(request.folds, 'fold-N.onnx', issue) : undefined);
    return measureProbes(request, toolsFor, control);
  }

  measureLocating(request: LocateMeasurement, control: Control = {}): ReturnType<typeof measureLocating> {
    return measureLocating(this.engine, request, control);
  }

  /** `credit` is a folder of retrained reward models. */
  async measureCredit(
    { data, folds, credit }: Measurement & { credit?: string },
    control?: Control,
  ): Promise<CreditReport> {
    const modelsFor = async (issue: LabelledIssue): Promise<ModelsOfIssue> => ({
      credit: await this.credit.get(foldModel(folds, 'credit-fold-N', issue) ?? credit),
      tools: await this.engine.tools(foldModel(folds, 'fold-N.onnx', issue)),
    });
    return evaluateCredit(await readLabelledData(data), modelsFor, control);
  }

  /** Those of the verifier, the localizer or the reward models. Resolves to the tasks that were left out. */
  async exportFeatures({ data, out, repos, locate, credit }: FeatureRequest, control: Control): Promise<SkippedTask[]> {
    if (locate) {
      if (repos === undefined) throw new InputError('--locate needs the repositories, with --repos.');
      return exportLocatorFeatures(await readLocatedTasks(data), repos, out, control);
    }
    const issues = await readLabelledData(data);
    await (credit ? exportCreditFeatures(issues, out, control) : exportFeatures(issues, out, control, repos));
    return [];
  }

  /** Rewards and environments for a trainer. `close` it afterwards. */
  async rewards({ judge, ...options }: RewardsRequest = {}): Promise<Bridge> {
    const { engine } = this;
    const loaders = { tools: () => engine.tools(), credit: () => this.credit.get(options.credit) };
    const judging = await engine.withModel(judge, options.control);
    return Bridge.open({ ...loaders, syntax: engine.syntax, locator: engine.locator }, { ...options, judging });
  }

  // These three run mutated, old or model-written code. Call them only on the user's explicit request.

  async validateTasks(folder: string, rows: AsyncIterable<JsonLine>, options: ValidateOptions): Promise<TaskReport> {
    const repository = (await this.engine.openWorkspace(folder)).repositoryFor('making tasks');
    return new TaskMaker(repository, this.engine.syntax).validate(rows, options);
  }

  async makeTasks(
    folder: string,
    options: Omit<MakeOptions, 'proposer'> & { proposer?: ProposerChoice; onNote: (note: string) => void },
  ): Promise<TaskReport> {
    const workspace = await this.engine.openWorkspace(folder);
    const maker = new TaskMaker(workspace.repositoryFor('making tasks'), this.engine.syntax);
    const chosen = await this.engine.withModel(options.proposer, options);
    const briefing = chosen && (await briefingForProposer(workspace, options.onNote));
    return maker.make({ ...options, proposer: briefing && { ...chosen, ...briefing, signal: options.signal } });
  }

  async evolve(folder: string, options: EvolveOptions): Promise<EvolveResult> {
    const { engine } = this;
    const repository = (await engine.openWorkspace(folder)).repositoryFor('evolve');
    const newModels = (): Models => new Models(engine.options.device);
    return evolve({ repository, locator: engine.locator, tools: await engine.tools(), newModels }, options);
  }

  async close(): Promise<void> {
    await this.engine.close();
    await this.credit.close();
  }

  private async judging({ judge, traces, repos }: BatchChoice, control: Control): Promise<BatchJudging> {
    checkTraceFolder(traces, repos);
    return { ...control, judge: await this.engine.withModel(judge, control), traces };
  }
}

/** The path of the model that never saw an issue's fold, whose number stands for the N in `name`. */
function foldModel(folder: string | undefined, name: string, { id, fold }: LabelledIssue): string | undefined {
  if (folder === undefined) return undefined;
  if (typeof fold !== 'number') throw new InputError(`The issue ${id} has no fold.`);
  return join(folder, name.replace('N', String(fold)));
}
