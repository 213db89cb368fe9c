import { sampleInputs, type Verifier } from './verifier';
import { timeProviders, type DeviceReport, type Inputs, type ProviderTiming } from '../../inference/session';
import { ModelError } from '../../llm/chat';
import { parseModelName, type ModelSpec } from '../../llm/model-spec';
import { Models } from '../../llm/models';
import type { Control } from '../../support/progress';

const GROUP_SIZES = [4, 8, 32, 128];
/** In log-odds. It moves a chance by a quarter of a point at most. */
const TOLERANCE = 0.01;
const PROMPT = 'Count from one to thirty, in words.';
const REPLY_TOKENS = 32;

export interface ModelTiming {
  model: string;
  device?: DeviceReport;
  problem?: string;
  tokensPerSecond?: number;
  /** Its greedy reply is the CPU's. Rounding may part two long replies, so this is no fault by itself. */
  agrees?: boolean;
}

export interface Benchmark {
  groupSizes: number[];
  verifier: (ProviderTiming & { agrees?: boolean })[];
  models: ModelTiming[];
}

/** Times the verifier, and the `local` models among these, on each device, and compares their results with the CPU's. */
export async function benchmark(
  { model }: Verifier,
  specs: readonly ModelSpec[],
  control: Control,
): Promise<Benchmark> {
  const timings = await timeProviders(model, GROUP_SIZES.map(variedGroup), control);
  const models: ModelTiming[] = [];
  for (const spec of specs.filter((one) => parseModelName(one.model).provider === 'local'))
    models.push(...(await timeModel(spec, control)));
  const verifier = timings.map((one) =>
    one.difference === undefined ? one : { ...one, agrees: one.difference <= TOLERANCE },
  );
  return { groupSizes: GROUP_SIZES, verifier, models };
}

/** Equal inputs would hide a provider that mixes its rows up. */
function variedGroup(size: number): Inputs {
  const inputs = sampleInputs(size);
  for (const { data } of Object.values(inputs)) data.forEach((_, at) => (data[at] = Math.sin(at) ** 2));
  return inputs;
}

async function timeModel(spec: ModelSpec, control: Control): Promise<ModelTiming[]> {
  const timings: ModelTiming[] = [];
  let expected: string | undefined;
  for (const choice of ['cpu', 'gpu'] as const) {
    control.onProgress?.(`Timing ${spec.model} on the ${choice.toUpperCase()}`);
    const models = new Models(choice);
    try {
      const model = await models.open(spec, control);
      const ask = (maxTokens: number): ReturnType<typeof model.complete> =>
        model.complete({ messages: [{ role: 'user', text: PROMPT }], tools: [], temperature: 0, maxTokens }, control);
      // The first reply loads the weights.
      await ask(1);
      const { device } = model;
      if (choice === 'gpu' && device?.fellBack) {
        timings.push({ model: model.id, problem: device.reason });
        continue;
      }
      const started = performance.now();
      const { text, usage } = await ask(REPLY_TOKENS);
      const tokensPerSecond = (1000 * usage.outputTokens) / (performance.now() - started);
      timings.push({ model: model.id, device, tokensPerSecond, agrees: text === (expected ??= text) });
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      timings.push({ model: spec.model, problem: error.message });
    } finally {
      await models.close();
    }
  }
  return timings;
}
