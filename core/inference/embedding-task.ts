import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AutoModel, AutoTokenizer, mean_pooling, type Tensor } from '@huggingface/transformers';
import { unlessMissing } from '../support/errors';
import { POOLING_FILE } from './model-layout';
import type { ModelTask } from './pretrained';

export interface EmbeddingInput {
  texts: string[];
  mostTokens: number;
}

/** As sentence-transformers records it beside the model. The mean where it does not. */
async function poolingOf(folder: string): Promise<(states: Tensor, mask: Tensor) => Tensor> {
  const text = await unlessMissing(readFile(join(folder, POOLING_FILE)));
  const modes = JSON.parse(text ? new TextDecoder().decode(text) : '{}') as Record<string, unknown>;
  if (modes.pooling_mode_cls_token) return (states) => states.slice(null, 0);
  if (modes.pooling_mode_lasttoken) return (states) => states.slice(null, -1);
  return mean_pooling;
}

/** Texts to vectors of length one. */
export const embeddingTask: ModelTask<EmbeddingInput, Float32Array[]> = {
  sample: { texts: ['a sample'], mostTokens: 8 },
  async load({ folder }, options) {
    const [tokenizer, pool] = await Promise.all([AutoTokenizer.from_pretrained(folder), poolingOf(folder)]);
    const model = await AutoModel.from_pretrained(folder, options);
    const embed = async (text: string, mostTokens: number): Promise<Float32Array> => {
      const max_length = Math.min(mostTokens, Number(tokenizer.model_max_length));
      const inputs = tokenizer(text, { truncation: true, max_length });
      const outputs = (await model(inputs)) as Record<string, Tensor | undefined>;
      const states = outputs.last_hidden_state ?? outputs.token_embeddings;
      const pooled = outputs.sentence_embedding ?? (states && pool(states, inputs.attention_mask));
      if (!pooled) throw new Error('it is not a text encoder');
      const vector = Float32Array.from(pooled.to('float32').normalize(2, -1).data as Float32Array);
      if (!vector.every(Number.isFinite)) throw new Error('its output is not a number');
      return vector;
    };
    return {
      dispose: () => model.dispose(),
      // One at a time: no work goes to padding, and a quantized model's result does not depend on its neighbours.
      async run({ texts, mostTokens }, isCancelled) {
        const vectors: Float32Array[] = [];
        for (const text of texts) if (!isCancelled()) vectors.push(await embed(text, mostTokens));
        return vectors;
      },
    };
  },
};
