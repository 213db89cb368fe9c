import { join } from 'node:path';
import { RowModel } from '../../core/inference/row-model';
import { assetPath } from '../../core/support/assets';
import { InputError } from '../../core/support/errors';
import { probabilityOf } from '../../core/support/odds';
import { CREDIT_COLUMNS, creditFeaturesOf, type CreditModelName } from './features';
import { codeIn, type Span } from './spans';

export interface CreditScores {
  /** R_seq: the chance, from 0 to 1, that the patch passes. */
  sequence: number;
  /** R_line: higher is better. A span that changes no code has no score, unless none does: then all are alike. */
  spans: (number | undefined)[];
}

/** BoostAPR's two reward models. */
export class CreditModels {
  private constructor(
    private readonly sequence: RowModel,
    private readonly line: RowModel,
  ) {}

  static async load(folder = assetPath('models')): Promise<CreditModels> {
    const load = (name: CreditModelName): Promise<RowModel> =>
      RowModel.load(join(folder, `${name}.onnx`), 'The reward model', [CREDIT_COLUMNS[name].length]);
    const sequence = await load('r-seq');
    try {
      return new CreditModels(sequence, await load('r-line'));
    } catch (error) {
      await sequence.close();
      throw error;
    }
  }

  async score(spans: readonly Span[]): Promise<CreditScores> {
    const code = codeIn(spans);
    const features = creditFeaturesOf(code);
    const [logit = NaN] = await this.sequence.score(features['r-seq']);
    // A span alone takes all the credit, whatever its score.
    const scores = code.length > 1 ? await this.line.score(features['r-line']) : new Float32Array(code.length);
    if (!Number.isFinite(logit) || scores.length !== code.length || !scores.every(Number.isFinite)) {
      throw new InputError('The reward models did not give one finite score for the patch and for each span.');
    }
    let next = 0;
    return {
      sequence: probabilityOf(logit),
      spans: spans.map((span) => (code.length === 0 ? 0 : span.code && scores[next++])),
    };
  }

  async close(): Promise<void> {
    await this.sequence.close();
    await this.line.close();
  }
}
