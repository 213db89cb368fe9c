import type { InferenceSession } from 'onnxruntime-common';
import type { Control } from '../support/progress';
import { firstLineOf, loadRuntime } from './runtime';

export const DEVICE_CHOICES = ['auto', 'gpu', 'cpu'] as const;
export type DeviceChoice = (typeof DEVICE_CHOICES)[number];

export type Inputs = Record<string, { data: Float32Array; shape: number[] }>;

export interface DeviceReport {
  requested: DeviceChoice;
  runtime: 'native' | 'wasm';
  provider: string;
  reason: string;
  /** Something better was asked for or expected, and did not work. */
  fellBack: boolean;
  problems: string[];
}

const GPU_PROVIDERS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ['cuda', 'webgpu'],
  win32: ['cuda', 'dml', 'webgpu'],
  darwin: ['coreml', 'webgpu'],
};

/** `auto` tries a GPU once inputs of this many values have taken `totalMs` on the CPU. Less cannot repay the start. */
const GPU_TRIAL = { fewestValues: 100_000, totalMs: 2000 };

interface Engine {
  provider: string;
  session: InferenceSession;
}

/** A model with one output, on the best device that works. */
export class ModelSession {
  private gpu?: Engine;
  private largeRunsMs = 0;
  private reason: string;
  private fellBack: boolean;
  private readonly problems: string[];

  private constructor(
    private readonly model: Uint8Array,
    private readonly requested: DeviceChoice,
    private readonly cpu: Engine,
    private gpuTrial: typeof GPU_TRIAL | undefined,
  ) {
    this.problems = [...loadRuntime().problems];
    this.fellBack = this.problems.length > 0;
    this.reason = requested === 'cpu' ? 'the CPU was asked for' : 'the work is too small to repay starting a GPU';
  }

  /** `sample` is any valid input. A provider counts as working only once it has run one. */
  static async open(
    model: Uint8Array,
    requested: DeviceChoice,
    sample: Inputs,
    gpuTrial = GPU_TRIAL,
  ): Promise<ModelSession> {
    const cpu = await createEngine(model, cpuProvider());
    await runOn(cpu, sample);
    const session = new ModelSession(model, requested, cpu, requested === 'auto' ? gpuTrial : undefined);
    if (requested === 'gpu') session.gpu = await session.openGpu(sample);
    return session;
  }

  get device(): DeviceReport {
    const { requested, reason, fellBack, problems } = this;
    const { provider } = this.gpu ?? this.cpu;
    return { requested, runtime: loadRuntime().kind, provider, reason, fellBack, problems: [...problems] };
  }

  async run(inputs: Inputs): Promise<Float32Array> {
    const { gpu } = this;
    if (gpu) {
      try {
        return await runOn(gpu, inputs);
      } catch (error) {
        this.problems.push(`${gpu.provider}: ${firstLineOf(error)}`);
        this.useCpu('the GPU failed during a run');
      }
    }
    const values = Object.values(inputs).reduce((count, { data }) => count + data.length, 0);
    const [output, milliseconds] = await timed(() => runOn(this.cpu, inputs));
    if (
      this.gpuTrial &&
      values >= this.gpuTrial.fewestValues &&
      (this.largeRunsMs += milliseconds) >= this.gpuTrial.totalMs
    ) {
      this.gpuTrial = undefined;
      await this.raceGpu(inputs, milliseconds);
    }
    return output;
  }

  async close(): Promise<void> {
    await this.gpu?.session.release();
    await this.cpu.session.release();
  }

  private useCpu(reason: string): void {
    this.gpu = undefined;
    this.reason = reason;
    this.fellBack = true;
  }

  /** A list of providers throws instead of falling back, so they are tried one at a time. */
  private async openGpu(sample: Inputs): Promise<Engine | undefined> {
    const providers = gpuProviders();
    const failures: string[] = [];
    for (const provider of providers) {
      let engine: Engine | undefined;
      try {
        engine = await createEngine(this.model, provider);
        await runOn(engine, sample);
        this.reason = `${provider} is the first GPU provider that works here`;
        return engine;
      } catch (error) {
        failures.push(`${provider}: ${withoutSourceLocation(firstLineOf(error))}`);
        await engine?.session.release();
      }
    }
    this.problems.push(...failures);
    this.useCpu(providers.length ? 'no GPU provider works here' : 'this runtime has no GPU provider');
    return undefined;
  }

  private async raceGpu(inputs: Inputs, cpuMs: number): Promise<void> {
    const gpu = await this.openGpu(inputs);
    if (!gpu) return;
    const [, gpuMs] = await timed(() => runOn(gpu, inputs));
    this.reason = `a run took ${gpuMs.toFixed(1)} ms on ${gpu.provider} and ${cpuMs.toFixed(1)} ms on the CPU`;
    if (gpuMs < cpuMs) this.gpu = gpu;
    else await gpu.session.release();
  }
}

/** How one provider did on the same inputs as the others. */
export interface ProviderTiming {
  provider: string;
  /** Why it could not run. Then it has no figures. */
  problem?: string;
  startMs?: number;
  /** The median, for each input. */
  runMs?: number[];
  /** The most that any of its outputs differs from the CPU's. */
  difference?: number;
}

const TIMED_RUNS = 9;

/** Runs each input on the CPU and on every GPU provider. The first run of each is not timed, as it compiles. */
export async function timeProviders(
  model: Uint8Array,
  inputs: readonly Inputs[],
  control: Control,
): Promise<ProviderTiming[]> {
  const timings: ProviderTiming[] = [];
  const expected: Float32Array[] = [];
  for (const provider of [cpuProvider(), ...gpuProviders()]) {
    control.onProgress?.(`Timing ${provider}`);
    let engine: Engine | undefined;
    try {
      const [started, startMs] = await timed(() => createEngine(model, provider));
      engine = started;
      const timing = { provider, startMs, runMs: [] as number[], difference: 0 };
      for (const [at, input] of inputs.entries()) {
        const output = await runOn(started, input);
        const reference = (expected[at] ??= output);
        timing.difference = Math.max(
          timing.difference,
          ...output.map((one, place) => Math.abs(one - (reference[place] ?? NaN))),
        );
        const times: number[] = [];
        while (times.length < TIMED_RUNS && !control.signal?.aborted)
          times.push((await timed(() => runOn(started, input)))[1]);
        timing.runMs.push(times.sort((a, b) => a - b)[times.length >> 1] ?? 0);
      }
      timings.push(timing);
    } catch (error) {
      timings.push({ provider, problem: withoutSourceLocation(firstLineOf(error)) });
    } finally {
      await engine?.session.release();
    }
    control.signal?.throwIfAborted();
  }
  return timings;
}

function cpuProvider(): string {
  return loadRuntime().kind === 'wasm' ? 'wasm' : 'cpu';
}

/** In order of preference. */
export function gpuProviders(): string[] {
  return loadRuntime().kind === 'native' ? (GPU_PROVIDERS[process.platform] ?? []) : [];
}

async function createEngine(model: Uint8Array, provider: string): Promise<Engine> {
  const session = await loadRuntime().ort.InferenceSession.create(model, {
    executionProviders: [provider],
    logSeverityLevel: 4,
    // Threads cost more than they save on a model this small.
    intraOpNumThreads: 1,
  });
  return { provider, session };
}

async function runOn({ session }: Engine, inputs: Inputs): Promise<Float32Array> {
  const { Tensor } = loadRuntime().ort;
  const feeds = Object.entries(inputs).map(([name, { data, shape }]) => [name, new Tensor(data, shape)] as const);
  const [output] = Object.values(await session.run(Object.fromEntries(feeds)));
  if (!(output?.data instanceof Float32Array)) throw new Error('the model gave no 32-bit float output');
  return output.data;
}

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const start = performance.now();
  return [await work(), performance.now() - start];
}

/** ONNX Runtime starts its messages with the C++ file and signature that raised them. */
export function withoutSourceLocation(message: string): string {
  return message.replace(/^.*(\[ONNXRuntimeError\] : \d+ : \w+ : |was false\. )/, '').trim();
}
