import { readFile } from 'node:fs/promises';
import { readModelMetadata } from '../../inference/model-metadata';
import { firstLineOf } from '../../inference/runtime';
import { ModelSession, type DeviceChoice, type DeviceReport, type Inputs } from '../../inference/session';
import { assetPath } from '../../support/assets';
import { describeFileError, InputError } from '../../support/errors';
import { sha256 } from '../../support/hash';
import {
  CANDIDATE_FEATURES,
  FAMILIES,
  FEATURE_VERSION,
  PAIR_FEATURES,
  type Family,
  type Feature,
  type GroupFeatures,
} from './features';

export interface VerifierInfo {
  /** The start of the model file's SHA-256. */
  id: string;
  featureVersion: number;
  /** The languages that its probabilities were measured on. */
  languages: string[];
}

export interface Score {
  logit: number;
  /** How far the logit falls when all candidates are made alike in one family of evidence. */
  effects: Record<Family, number>;
}

export interface ScoreOptions {
  explain?: boolean;
  signal?: AbortSignal;
}

// Bounds memory: the variants of a large group run one after another.
const MOST_PAIRS_PER_RUN = 20_000;

/** The groupwise model. */
export class Verifier {
  private constructor(
    readonly model: Uint8Array,
    private readonly session: ModelSession,
    readonly info: VerifierInfo,
    readonly isShipped: boolean,
  ) {}

  static async load(device: DeviceChoice, retrained?: string): Promise<Verifier> {
    const file = retrained ?? assetPath('models', 'verifier.onnx');
    const model = await readFile(file).catch((error: unknown) => {
      throw describeFileError(error, `The verifier ${file}`);
    });
    const info = readInfo(model, file);
    try {
      const session = await ModelSession.open(model, device, sampleInputs());
      return new Verifier(model, session, info, retrained === undefined);
    } catch (error) {
      throw new InputError(`The verifier ${file} cannot be run: ${firstLineOf(error)}`);
    }
  }

  get device(): DeviceReport {
    return this.session.device;
  }

  /** `explain` runs the model once more for each family of evidence. Without it, every effect is 0. */
  async score(group: GroupFeatures, { explain = true, signal }: ScoreOptions = {}): Promise<Score[]> {
    const { size } = group;
    if (size === 0) return [];
    // Levelling evidence in which the candidates are already alike would change nothing.
    const levelled = explain ? FAMILIES.filter((family) => canDiffer(group, family)) : [];
    const variants = [undefined, ...levelled];
    const perRun = Math.max(1, Math.floor(MOST_PAIRS_PER_RUN / size ** 2));
    const logits: number[] = [];
    for (let start = 0; start < variants.length; start += perRun) {
      signal?.throwIfAborted();
      const inputs = toInputs(group, variants.slice(start, start + perRun));
      logits.push(...(await this.session.run(inputs)));
    }
    if (logits.length !== size * variants.length || !logits.every(Number.isFinite)) {
      throw new InputError('The verifier did not give one finite score for each candidate.');
    }
    return logits.slice(0, size).map((logit, index) => {
      const effects = FAMILIES.map((family) => [
        family,
        logit - (logits[(levelled.indexOf(family) + 1) * size + index] ?? 0),
      ]);
      return { logit, effects: Object.fromEntries(effects) as Score['effects'] };
    });
  }

  close(): Promise<void> {
    return this.session.close();
  }
}

function readInfo(model: Buffer, file: string): VerifierInfo {
  let metadata: Map<string, string>;
  try {
    metadata = readModelMetadata(model);
  } catch {
    throw new InputError(`The verifier ${file} is not an ONNX model.`);
  }
  const version = metadata.get('feature_version');
  if (version !== String(FEATURE_VERSION)) {
    const found = version === undefined ? 'names no feature version' : `needs feature version ${version}`;
    throw new InputError(
      `The verifier ${file} ${found}, and this Patchjury computes version ${FEATURE_VERSION}. Export the features and train it again.`,
    );
  }
  const languages = metadata.get('languages')?.split(',').filter(Boolean) ?? [];
  return { id: sha256(model).slice(0, 12), featureVersion: FEATURE_VERSION, languages };
}

export function sampleInputs(size = 2): Inputs {
  const candidates = new Float32Array(size * CANDIDATE_FEATURES.length);
  const pairs = new Float32Array(size * size * PAIR_FEATURES.length);
  return toInputs({ size, candidates, pairs }, [undefined]);
}

function canDiffer({ candidates }: GroupFeatures, family: Family): boolean {
  const width = CANDIDATE_FEATURES.length;
  return (
    PAIR_FEATURES.some((feature) => feature.family === family) ||
    candidates.some(
      (value, at) => value !== candidates[at % width] && CANDIDATE_FEATURES[at % width]?.family === family,
    )
  );
}

/** A copy of the group for each variant, with the variant's family of evidence levelled. */
function toInputs({ size, candidates, pairs }: GroupFeatures, variants: readonly (Family | undefined)[]): Inputs {
  const stack = (
    values: Float32Array,
    features: readonly Feature[],
    counts: (row: number) => boolean,
  ): Float32Array => {
    const stacked = new Float32Array(values.length * variants.length);
    const rows = Array.from({ length: values.length / features.length }, (_, row) => row).filter(counts);
    variants.forEach((family, variant) => {
      const copy = stacked.subarray(variant * values.length, (variant + 1) * values.length);
      copy.set(values);
      features.forEach((feature, column) => {
        if (family === undefined || feature.family !== family) return;
        let total = 0;
        for (const row of rows) total += values[row * features.length + column] ?? 0;
        for (const row of rows) copy[row * features.length + column] = total / rows.length;
      });
    });
    return stacked;
  };
  const isOffDiagonal = (row: number): boolean => row % (size + 1) !== 0;
  return {
    candidates: {
      data: stack(candidates, CANDIDATE_FEATURES, () => true),
      shape: [variants.length, size, CANDIDATE_FEATURES.length],
    },
    pairs: {
      data: stack(pairs, PAIR_FEATURES, isOffDiagonal),
      shape: [variants.length, size, size, PAIR_FEATURES.length],
    },
  };
}
