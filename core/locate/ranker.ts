import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readModelMetadata } from '../inference/model-metadata';
import { firstLineOf } from '../inference/runtime';
import { ModelSession, type Inputs } from '../inference/session';
import { assetPath } from '../support/assets';
import { describeFileError, InputError } from '../support/errors';
import { columnsOf, FILE_LAYOUT, FUNCTION_LAYOUT, LOCATOR_FEATURE_VERSION } from './features';

const WIDTHS = { files: columnsOf(FILE_LAYOUT).length, functions: columnsOf(FUNCTION_LAYOUT).length };

/** One of the two learned models: of a repository's files, or of a file's functions. It gives log-odds. */
export class Ranker {
  private constructor(
    private readonly session: ModelSession,
    private readonly width: number,
  ) {}

  static async load(level: keyof typeof WIDTHS, folder = assetPath('models')): Promise<Ranker> {
    const file = join(folder, `locator-${level}.onnx`);
    const model = await readFile(file).catch((error: unknown) => {
      throw describeFileError(error, `The localizer's model ${file}`);
    });
    const width = WIDTHS[level];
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

function inputsOf(data: Float32Array, width: number): Inputs {
  return { features: { data, shape: [data.length / width, width] } };
}
