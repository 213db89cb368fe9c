import { AgentModel } from './agents/agent-model';
import { installedAgents, openAgent, type InstalledAgent } from './agents/open-agent';
import type { Benchmark } from './evidence/verifier/benchmark';
import { describeSandbox, type SandboxReport } from './checkout/sandbox/find-sandbox';
import { removeAbandoned } from './checkout/trial-folder';
import type { JudgeRequest } from './evidence/judges/judgement';
import type { ProbeOptions } from './evidence/probes/request';
import { Verifier, type VerifierInfo } from './evidence/verifier/verifier';
import { ONNX_RUNTIME_VERSION } from './inference/runtime';
import type { DeviceChoice, DeviceReport } from './inference/session';
import type { ModelSpec } from './llm/model-spec';
import { Models, type EditorModels } from './llm/models';
import { locateWithAgent, type LocatorAgentOptions } from './locate/agent/locate-with-agent';
import type { Localization, LocateRequest } from './locate/localization';
import { Locator } from './locate/locator';
import { askGit, GitMissing } from './repo/git';
import { SourceCache } from './repo/source-files';
import { SyntaxReader } from './repo/syntax';
import { executionFor } from './solve/locate-by-running';
import { LoadedModels } from './support/loaded-models';
import type { Control } from './support/progress';
import { BatchRanker } from './verdict/batch';
import { readAhead } from './evidence/read-ahead';
import type { RankTools } from './evidence/kind';
import { Workspace, type WorkspaceOptions } from './workspace/workspace';

export interface PatchjuryOptions {
  device?: DeviceChoice;
  /** A retrained model, in place of the one that ships. */
  verifier?: string;
}

export interface EngineOptions extends PatchjuryOptions {
  editorModels?: EditorModels;
  /** With it, what a killed process left behind is cleaned up, and the user is told here. */
  onRecovered?: (note: string) => void;
}

export type JudgeChoice = Omit<JudgeRequest, 'model'> & { model: ModelSpec };
export type AgentChoice = Pick<LocatorAgentOptions, 'limits' | 'maxTokens' | 'isReadOnly'> & { model: ModelSpec };
export type Locate = (folder: string, request: LocateRequest, control: Control) => Promise<Localization>;

export interface Diagnosis {
  node: string;
  platform: string;
  /** Absent if git cannot be run. */
  git?: string;
  sandbox: SandboxReport;
  agents: InstalledAgent[];
  onnxRuntime: string;
  verifier: VerifierInfo;
  device: DeviceReport;
  /** What asking for the GPU gives. */
  gpu: DeviceReport;
  benchmark?: Benchmark;
}

/** The models, parsers and threads behind the facades. They load on first use, and stay loaded until `close`. */
export class Engine {
  readonly locator: Locator;
  readonly models: Models;
  readonly syntax = new SyntaxReader();
  private readonly sources = new SourceCache();
  private readonly verifiers = new LoadedModels((file) => Verifier.load(this.options.device ?? 'auto', file));
  private readonly recovered = new Set<string>();

  constructor(readonly options: EngineOptions = {}) {
    this.models = new Models(options.device, options.editorModels, (spec) => new AgentModel(openAgent(spec)));
    this.locator = new Locator(options.device);
    if (options.onRecovered) void removeAbandoned();
  }

  async openWorkspace(folder: string, options: WorkspaceOptions = {}): Promise<Workspace> {
    const workspace = await Workspace.open(folder, options, (candidates) => {
      // The parser and git get to work while the verifier loads.
      if (candidates) readAhead(candidates, this.syntax, this.sources);
      return this.tools();
    });
    const { onRecovered } = this.options;
    if (onRecovered && workspace.canApply && !this.recovered.has(workspace.folder)) {
      this.recovered.add(workspace.folder);
      for (const note of await workspace.recover()) onRecovered(note);
    }
    return workspace;
  }

  async tools(file = this.options.verifier): Promise<RankTools> {
    return {
      verifier: await this.verifiers.get(file),
      syntax: this.syntax,
      sources: this.sources,
      models: this.models,
    };
  }

  async batchRanker(repositories?: string, verifier?: string): Promise<BatchRanker> {
    return BatchRanker.create(await this.tools(verifier), repositories);
  }

  /** The choice with its model opened. */
  async withModel<Choice extends { model: ModelSpec }>(
    choice: Choice | undefined,
    control?: Control,
  ): Promise<(Omit<Choice, 'model'> & Pick<JudgeRequest, 'model'>) | undefined> {
    return choice && { ...choice, model: await this.models.open(choice.model, control) };
  }

  /** The embedded localizer, led by an agent if one is chosen. With `probe` the example is run first. */
  async locating(choice: AgentChoice | undefined, opening?: Control, probe?: ProbeOptions): Promise<Locate> {
    const { locator, syntax, sources } = this;
    const { model, ...options } = (await this.withModel(choice, opening)) ?? {};
    const locate: Locate = (folder, request, control) =>
      model
        ? locateWithAgent(this, folder, request, model, { ...options, ...control })
        : locator.locate(folder, request, control);
    if (!probe?.search) return locate;
    return async (folder, request, control) => {
      const execution = await executionFor({ locator, syntax, sources }, folder, request, probe, control);
      if (typeof execution !== 'string') return locate(folder, { ...request, execution }, control);
      const found = await locate(folder, request, control);
      return { ...found, notes: [`Running gave no evidence: ${execution}.`, ...found.notes] };
    };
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
      agents: installedAgents(),
      onnxRuntime: ONNX_RUNTIME_VERSION,
      verifier: verifier.info,
      device: verifier.device,
      gpu,
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.syntax.close(), this.locator.close(), this.models.close()]);
    await this.verifiers.close();
  }
}
