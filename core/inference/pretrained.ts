import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join, posix } from 'node:path';
import { env, LogLevel, type PretrainedModelOptions } from '@huggingface/transformers';
import { withoutBom } from '../support/text';
import type { ModelFiles } from './model-files';
import { firstLineOf, loadRuntime } from './runtime';
import { gpuProviders, withoutSourceLocation, type DeviceChoice, type DeviceReport } from './session';

// Files are fetched by model-files.ts. The library only reads a folder, and must not write to the server's stdout.
Object.assign(env, {
  allowRemoteModels: false,
  useFSCache: false,
  useWasmCache: false,
  logLevel: LogLevel.NONE,
  fetch: () => Promise.reject(new Error('a model may not use the network')),
});

/** One use of a pretrained model. It runs in the model worker. */
export interface ModelTask<Input, Output> {
  /** Any valid input. A provider counts as working only once it has run one. */
  sample: Input;
  load(files: ModelFiles, options: PretrainedModelOptions): Promise<LoadedModel<Input, Output>>;
}

export interface LoadedModel<Input, Output> {
  /** `isCancelled` is to be asked between steps: a step in native code cannot be stopped. */
  run(input: Input, isCancelled: () => boolean): Promise<Output>;
  dispose(): Promise<unknown>;
}

function optionsFor({ precision, subfolder, externalData }: ModelFiles, provider: string): PretrainedModelOptions {
  return {
    dtype: precision,
    subfolder,
    device: (provider === 'wasm' ? 'cpu' : provider) as PretrainedModelOptions['device'],
    // The native runtime finds such files by itself, and WebAssembly must be handed them.
    use_external_data_format: false,
    session_options: {
      executionProviders: [provider],
      // A core is left for the editor.
      intraOpNumThreads: Math.min(8, Math.max(1, availableParallelism() - 1)),
      ...(provider === 'wasm' && { externalData: externalData.map((data) => ({ path: posix.basename(data), data })) }),
    },
  };
}

/** The library would not say which file is at fault. */
async function checkJsonFiles({ folder, files }: ModelFiles): Promise<void> {
  for (const { path } of files.filter((file) => file.path.endsWith('.json'))) {
    const text = await readFile(join(folder, path), 'utf8');
    try {
      JSON.parse(withoutBom(text));
    } catch {
      throw new Error(`${join(folder, path)} is not valid JSON`);
    }
  }
}

/** A pretrained model on the best device that works. These are large enough that `auto` takes a GPU at once. */
export class PretrainedModel<Input, Output> {
  private model?: LoadedModel<Input, Output>;
  readonly device: DeviceReport;

  constructor(
    private readonly task: ModelTask<Input, Output>,
    private readonly files: ModelFiles,
    requested: DeviceChoice,
  ) {
    const { kind, problems } = loadRuntime();
    const fellBack = problems.length > 0;
    this.device = { requested, runtime: kind, provider: '', reason: '', fellBack, problems: [...problems] };
  }

  async run(input: Input, isCancelled: () => boolean): Promise<Output> {
    const model = (this.model ??= await this.openBest());
    try {
      return await model.run(input, isCancelled);
    } catch (error) {
      if (!gpuProviders().includes(this.device.provider) || isCancelled()) throw error;
      this.noteFailure(this.device.provider, error);
      this.device.fellBack = true;
      await this.close();
      this.model = await this.openCpu('the GPU failed during a run');
      return this.model.run(input, isCancelled);
    }
  }

  async close(): Promise<void> {
    const { model } = this;
    this.model = undefined;
    await model?.dispose();
  }

  private async openBest(): Promise<LoadedModel<Input, Output>> {
    await checkJsonFiles(this.files);
    if (this.device.requested === 'cpu') return this.openCpu('the CPU was asked for');
    for (const provider of gpuProviders()) {
      try {
        return await this.open(provider, `${provider} is the first GPU provider that works here`);
      } catch (error) {
        this.noteFailure(provider, error);
      }
    }
    this.device.fellBack ||= this.device.requested === 'gpu';
    return this.openCpu(gpuProviders().length ? 'no GPU provider works here' : 'this runtime has no GPU provider');
  }

  private openCpu(reason: string): Promise<LoadedModel<Input, Output>> {
    return this.open(this.device.runtime === 'wasm' ? 'wasm' : 'cpu', reason);
  }

  private async open(provider: string, reason: string): Promise<LoadedModel<Input, Output>> {
    const model = await this.task.load(this.files, optionsFor(this.files, provider));
    try {
      await model.run(this.task.sample, () => false);
    } catch (error) {
      await model.dispose();
      throw error;
    }
    Object.assign(this.device, { provider, reason });
    return model;
  }

  private noteFailure(provider: string, error: unknown): void {
    const problem = `${provider}: ${withoutSourceLocation(firstLineOf(error))}`;
    if (!this.device.problems.includes(problem)) this.device.problems.push(problem);
  }
}
