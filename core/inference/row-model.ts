import { readFile } from 'node:fs/promises';
import { describeFileError, InputError } from '../support/errors';
import { readModelMetadata } from './model-metadata';
import { firstLineOf } from './runtime';
import { ModelSession, type Inputs } from './session';

/** A small model that gives log-odds for each row of features. */
export class RowModel {
  private constructor(
    private readonly session: ModelSession,
    private readonly width: number,
  ) {}

  /** `title` names the model in errors. */
  static async load(file: string, title: string, featureVersion: number, width: number): Promise<RowModel> {
    const model = await readFile(file).catch((error: unknown) => {
      throw describeFileError(error, `${title} ${file}`);
    });
    try {
      const version = readModelMetadata(model).get('feature_version') ?? 'none';
      if (version !== String(featureVersion)) {
        throw new Error(`its feature version is ${version}, and this Patchjury computes ${featureVersion}`);
      }
      // Forty rows through a small network: a GPU could not repay its start.
      return new RowModel(await ModelSession.open(model, 'cpu', inputsOf(new Float32Array(width), width)), width);
    } catch (error) {
      throw new InputError(`${title} ${file} cannot be run: ${firstLineOf(error)}`);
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
