import { join } from 'node:path';
import { Skills } from './solve/skills';
import { Solver } from './solve/solve';
import { Workspace, type WorkspaceOptions } from './workspace/workspace';
import { ONNX_RUNTIME_VERSION } from './inference/runtime';
import type { DeviceChoice, DeviceReport } from './inference/session';
import { Bridge, type BridgeOptions } from '../lab/bridge/bridge';
import { evaluateCredit, type CreditReport, type ModelsOfIssue } from '../lab/credit/evaluate';
import { TaskMaker } from '../lab/curriculum/task-maker';
import { evolve } from '../lab/evolve/evolve';
import type { EvolveOptions } from '../lab/evolve/plan';
import type { EvolveResult } from '../lab/evolve/report';
import { evaluateRanking, type PoolReport } from '../lab/eval/evaluate-ranking';
import { evaluateLocalizers, type LocateEvaluation, type LocateReport } from '../lab/eval/evaluate-locate';
import type { LabelledIssue } from '../lab/data/labelled-data';
import { Models } from './llm/models';
import type { ChatModel } from './llm/chat';
import { locateWithAgent, type LocatorAgentOptions } from './locate/agent/locate-with-agent';
import type { Localization, LocateRequest } from './locate/localization';
import { Locator } from './locate/locator';
import type { LocatedTask } from '../lab/data/located-tasks';
import { symbolsOf, type CodeSymbol } from './locate/symbols';
import { BatchRanker, type BatchJudging } from './verdict/batch';
import type { RankTools } from './evidence/kind';
import { askGit, GitMissing } from './repo/git';
import { SourceCache } from './repo/source-files';
import { SyntaxReader } from './repo/syntax';
import { InputError } from './support/errors';
import type { Control } from './support/progress';
import { CreditModels } from '../lab/credit/models';
import { describeSandbox, type SandboxReport } from './checkout/sandbox/find-sandbox';
import { Verifier, type VerifierInfo } from './evidence/verifier/verifier';

export type { Chosen } from './apply/applier';
export { renamePatiently } from './store/atomic-file';
export { ConflictError } from './apply/plan';
export { readIssue, readPatchText } from './sources/file-sources';
export type { WriteResult } from './apply/journal';
export { otherWorktrees } from './sources/load-sources';
export * from './solve/editor-api';
export type * from './apply/selection';
export * from './workspace/feedback-api';
export * from './solve/solve-api';
export type { Source } from './sources/source';
export type { Workspace } from './workspace/workspace';
export type { AdaptationReport } from './feedback/adapt-report';
export { encoderStatus } from './inference/encoder';
export type { ModelStatus } from './inference/model-files';
export { DEVICE_CHOICES, type DeviceChoice, type DeviceReport } from './inference/session';
export { MOST_SAMPLES } from './evidence/judges/consult';
export {
  JUDGE_KINDS,
  type GroupVerdict,
  type JudgeKind,
  type Judgement,
  type JudgeReport,
  type JudgeRequest,
} from './evidence/judges/judgement';
export { DEFAULT_SAMPLES } from './evidence/judges/reason';
export type { Bridge, BridgeAnswer, BridgeOptions } from '../lab/bridge/bridge';
export * from '../lab/curriculum-api';
export type { PoolReport } from '../lab/eval/evaluate-ranking';
export { sampleOfGroups } from '../lab/eval/evaluate-judge';
export type { CreditReport } from '../lab/credit/evaluate';
export { exportCreditFeatures } from '../lab/credit/feature-export';
export { exportFeatures } from '../lab/data/feature-export';
export { importSweBench, type ImportReport, type SweBenchImport } from '../lab/data/import/swe-bench';
export { readLabelledData } from '../lab/data/labelled-data';
export { exportLocatorFeatures } from '../lab/data/locator-features';
export type { AgentLimits } from './llm/agent';
export type { Attempt, Backend, RawReply } from './llm/backend';
export * from './llm/chat';
export type { ModelCheck } from './llm/check';
export * from './llm/model-spec';
export type { EditorModels, Models } from './llm/models';
export type * from './locate/localization';
export type { GroupReport, Localizer, LocateReport, TaskToLocate } from '../lab/eval/evaluate-locate';
export { LOCATE_METRICS } from '../lab/eval/locate-scores';
export { selectTasks, SLICE_NAMES, type Slice } from '../lab/eval/locate-slices';
export { readLocatedTasks, type LocatedTask } from '../lab/data/located-tasks';
export { locateRowReader } from './locate/batch';
export type { Estimate } from '../lab/eval/metrics';
export type { CodeSymbol } from './locate/symbols';
export type { ChangedFile, RankedCandidate, Ranking } from './verdict/ranking';
export type { Approach } from './evidence/reports';
export type { Cell, Fact, Section, TableRow } from './evidence/section';
export type { Reason } from './evidence/verifier/reasons';
export type * from './evidence/section';
export { percent } from './support/odds';
export { namesPullRequest } from './repo/pull-request';
export type * from './evidence/review/assessment';
export * from './evidence/review/finding';
export { CHECK_RULE, MODEL_RULE, RULES } from './evidence/review/rules';
export type * from './evidence/tests/report';
export type * from './checkout/options';
export { removeAbandoned } from './checkout/trial-folder';
export { confinementOf, type Confinement } from './checkout/sandbox/confinement';
export { describeSandbox, type SandboxReport } from './checkout/sandbox/find-sandbox';
export { suggestCommands } from './evidence/tests/suggest';
export { codeOf, InputError, messageOf } from './support/errors';
export { checkTraceFolder, type BatchJudging, type BatchRanker } from './verdict/batch';
export { readJsonLines, type JsonLine } from './support/json-lines';
export type { Control } from './support/progress';
export { LIMITS } from './support/limits';
export { serve, Thread } from './support/thread';
export { decodeProse, decodeSource, encodeExactly, listOf, plural } from './support/text';

export interface PatchjuryOptions {
  device?: DeviceChoice;
  /** A retrained model, in place of the one that ships. */
  verifier?: string;
}

export interface EvaluationOptions extends Pick<BatchJudging, 'judge' | 'traces'> {
  /** Holds `fold-N.onnx`, trained without fold N. Each issue is then scored by a model that never saw its fold. */
  foldModels?: string;
  repositories?: string;
}

export interface Diagnosis {
  node: string;
  platform: string;
  /** Absent if git cannot be run. */
  git?: string;
  sandbox: SandboxReport;
  onnxRuntime: string;
  verifier: VerifierInfo;
  device: DeviceReport;
  /** What asking for the GPU gives. */
  gpu: DeviceReport;
}

/** The library's way in. Models and parsers load on first use, and stay loaded until `close`. */
export class Patchjury {
  readonly locator: Locator;
  readonly models: Models;
  private readonly syntax = new SyntaxReader();
  private readonly sources = new SourceCache();
  private readonly verifiers = new Map<string | undefined, Promise<Verifier>>();
  private readonly creditModels = new Map<string | undefined, Promise<CreditModels>>();

  constructor(private readonly options: PatchjuryOptions = {}) {
    this.models = new Models(options.device);
    this.locator = new Locator(options.device);
  }

  openWorkspace(folder: string, options: WorkspaceOptions = {}): Promise<Workspace> {
    return Workspace.open(folder, options, () => this.tools());
  }

  solver(workspace: Workspace): Solver {
    return new Solver(workspace, this.locator, this.syntax);
  }

  skills(workspace: Workspace): Skills {
    return new Skills(workspace, this.locator);
  }

  /** It runs the code of tasks. Use it only on the user's explicit request. */
  taskMaker(workspace: Workspace): TaskMaker {
    return new TaskMaker(workspace.repositoryFor('making tasks'), this.syntax);
  }

  /** It runs mutated and model-written code. Call it only on the user's explicit request. */
  async evolve(workspace: Workspace, options: EvolveOptions): Promise<EvolveResult> {
    const repository = workspace.repositoryFor('evolve');
    const newModels = (): Models => new Models(this.options.device);
    return evolve({ repository, locator: this.locator, tools: await this.tools(), newModels }, options);
  }

  async batchRanker(repositories?: string): Promise<BatchRanker> {
    return BatchRanker.create(await this.tools(), repositories);
  }

  /** Rewards and environments for a trainer. `close` it afterwards. */
  bridge(options: BridgeOptions = {}): Promise<Bridge> {
    const credit = (): Promise<CreditModels> => this.credit(options.credit);
    return Bridge.open({ tools: () => this.tools(), credit, syntax: this.syntax, locator: this.locator }, options);
  }

  evaluate(
    issues: readonly LabelledIssue[],
    options: EvaluationOptions = {},
    control?: Control,
  ): Promise<PoolReport[]> {
    const { foldModels, repositories, ...judging } = options;
    const rankers = new Map<string | undefined, BatchRanker>();
    const rankerFor = async (issue: LabelledIssue): Promise<BatchRanker> => {
      const file = foldModel(foldModels, 'fold-N.onnx', issue);
      const ranker = rankers.get(file) ?? (await BatchRanker.create(await this.tools(file), repositories));
      rankers.set(file, ranker);
      return ranker;
    };
    return evaluateRanking(issues, rankerFor, { ...control, ...judging, isLikeShipped: !!foldModels });
  }

  /** `credit` is a folder of retrained reward models. `foldModels` holds `credit-fold-N` and `fold-N.onnx`. */
  evaluateCredit(
    issues: readonly LabelledIssue[],
    { foldModels, credit }: { foldModels?: string; credit?: string } = {},
    control?: Control,
  ): Promise<CreditReport> {
    const modelsFor = async (issue: LabelledIssue): Promise<ModelsOfIssue> => ({
      credit: await this.credit(foldModel(foldModels, 'credit-fold-N', issue) ?? credit),
      tools: await this.tools(foldModel(foldModels, 'fold-N.onnx', issue)),
    });
    return evaluateCredit(issues, modelsFor, control);
  }

  locateWithAgent(
    folder: string,
    request: LocateRequest,
    model: ChatModel,
    options?: LocatorAgentOptions,
  ): Promise<Localization> {
    return locateWithAgent({ locator: this.locator, syntax: this.syntax }, folder, request, model, options);
  }

  evaluateLocalizers(
    tasks: readonly LocatedTask[],
    evaluation: LocateEvaluation,
    control?: Control,
  ): Promise<LocateReport> {
    return evaluateLocalizers(tasks, evaluation, this.syntax, control);
  }

  /** Empty for a text that cannot be parsed. */
  async symbolsOf(path: string, text: string): Promise<CodeSymbol[]> {
    return (await symbolsOf(this.syntax, path, text)) ?? [];
  }

  async diagnose(): Promise<Diagnosis> {
    const { verifier } = await this.tools();
    const onGpu = await Verifier.load('gpu', this.options.verifier);
    const gpu = onGpu.device;
    await onGpu.close();
    const git = await askGit('.', ['version']).catch((error: unknown) => {
      if (error instanceof GitMissing) return undefined;
      throw error;
    });
    return {
      node: process.versions.node,
      platform: `${process.platform}-${process.arch}`,
      git: git?.replace('git version ', ''),
      sandbox: await describeSandbox(),
      onnxRuntime: ONNX_RUNTIME_VERSION,
      verifier: verifier.info,
      device: verifier.device,
      gpu,
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.syntax.close(), this.locator.close(), this.models.close()]);
    for (const loading of await Promise.allSettled([...this.verifiers.values(), ...this.creditModels.values()])) {
      if (loading.status === 'fulfilled') await loading.value.close();
    }
    this.verifiers.clear();
    this.creditModels.clear();
  }

  private credit(folder: string | undefined): Promise<CreditModels> {
    const known = this.creditModels.get(folder);
    if (known) return known;
    const loading = CreditModels.load(folder);
    this.creditModels.set(folder, loading);
    loading.catch(() => this.creditModels.delete(folder));
    return loading;
  }

  private async tools(file = this.options.verifier): Promise<RankTools> {
    const loading = this.verifiers.get(file) ?? Verifier.load(this.options.device ?? 'auto', file);
    this.verifiers.set(file, loading);
    // A failure is not kept: the user may put the file in place and try again.
    loading.catch(() => this.verifiers.delete(file));
    return { verifier: await loading, syntax: this.syntax, sources: this.sources };
  }
}

/** The path of the model that never saw an issue's fold, whose number stands for the N in `name`. */
function foldModel(folder: string | undefined, name: string, { id, fold }: LabelledIssue): string | undefined {
  if (folder === undefined) return undefined;
  if (typeof fold !== 'number') throw new InputError(`The issue ${id} has no fold.`);
  return join(folder, name.replace('N', String(fold)));
}
