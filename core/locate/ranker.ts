import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readModelMetadata } from '../inference/model-metadata';
import { firstLineOf } from '../inference/runtime';
import { ModelSession, type Inputs } from '../inference/session';
import { assetPath } from '../support/assets';
import { describeFileError, InputError } from '../support/errors';
import { columnsOf, LAYOUTS, LOCATOR_FEATURE_VERSION, type RankerLevel } from './features';

/** One of the two learned models: of a repository's files, or of a file's functions. It gives log-odds. */
class Ranker {
  private constructor(
    private readonly session: ModelSession,
    private readonly width: number,
  ) {}

  static async load(level: RankerLevel, folder = assetPath('models')): Promise<Ranker> {
    const file = join(folder, `locator-${level}.onnx`);
    const model = await readFile(file).catch((error: unknown) => {
      throw describeFileError(error, `The localizer's model ${file}`);
    });
    const width = columnsOf(LAYOUTS[level]).length;
    try {
      const version = readModelMetadata(model).get('feature_version') ?? 'none';
      if (version !== String(LOCATOR_FEATURE_VERSION)) {
        throw new Error(`its feature version is ${version}, and this Patchjury computes ${LOCATOR_FEATURE_VERSION}`);
      }
      // Forty rows through a small network: a GPU could not repay its start.
      return new Ranker(await ModelSession.open(model, 'cpu', inputsOf(new Float32Array(width), width)), width);
    } catch (error) {
      throw new InputError(`The localizer's model ${file} cannot be run: ${firstLineOf(error)}`);
    }
  }

  async score(features: Float32Array): Promise<Float32Array> {
    return features.length === 0 ? features : this.session.run(inputsOf(features, this.width));
  }

  close(): Promise<void> {
    return this.session.close();
  }
}

/** The models that have been asked for, each loaded once. */
export class Rankers {
  private readonly loaded = new Map<string, Promise<Ranker>>();

  get(level: RankerLevel, folder: string | undefined): Promise<Ranker> {
    const key = `${level} ${folder ?? ''}`;
    const loading = this.loaded.get(key) ?? Ranker.load(level, folder);
    this.loaded.set(key, loading);
    loading.catch(() => this.loaded.delete(key));
    return loading;
  }

  async close(): Promise<void> {
    for (const loading of await Promise.allSettled(this.loaded.values())) {
      if (loading.status === 'fulfilled') await loading.value.close();
    }
    this.loaded.clear();
  }
}

function inputsOf(data: Float32Array, width: number): Inputs {
  return { features: { data, shape: [data.length / width, width] } };
}
