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
    private readonly givenWidth: number,
  ) {}

  /**
   * `title` names the model in errors. `widths` has the length of a row in each version of the features, the first
   * first. A model of an earlier version is given the start of each row.
   */
  static async load(file: string, title: string, widths: readonly number[]): Promise<RowModel> {
    const model = await readFile(file).catch((error: unknown) => {
      throw describeFileError(error, `${title} ${file}`);
    });
    try {
      const version = readModelMetadata(model).get('feature_version') ?? 'none';
      const width = widths[Number(version) - 1];
      if (!width) throw new Error(`its feature version is ${version}, and this Patchjury computes ${widths.length}`);
      // Forty rows through a small network: a GPU could not repay its start.
      const session = await ModelSession.open(model, 'cpu', inputsOf(new Float32Array(width), width));
      return new RowModel(session, width, Math.max(...widths));
    } catch (error) {
      throw new InputError(`${title} ${file} cannot be run: ${firstLineOf(error)}`);
    }
  }

  async score(features: Float32Array): Promise<Float32Array> {
    if (features.length === 0) return features;
    const { width, givenWidth } = this;
    const own = width === givenWidth ? features : features.filter((_, at) => at % givenWidth < width);
    return this.session.run(inputsOf(own, width));
  }

  close(): Promise<void> {
    return this.session.close();
  }
}

function inputsOf(data: Float32Array, width: number): Inputs {
  return { features: { data, shape: [data.length / width, width] } };
}
