import { AutoModelForCausalLM, DynamicCache, random, StoppingCriteria, Tensor } from '@huggingface/transformers';
import { ChatTokenizer, type ChatForm } from './chat-prompt';
import type { ModelTask } from './pretrained';

export interface ChatInput {
  forms: ChatForm[];
  contextTokens: number;
  mostTokens: number;
  temperature?: number;
  seed?: number;
  /** Shared memory, filled with the tokens of the prompt, those of them read, and those written. */
  progress?: Int32Array;
}

export interface ChatOutput {
  inputTokens: number;
  /** Absent if the prompt does not fit. */
  reply?: { text: string; outputTokens: number; isCut: boolean };
}

/** A prompt is read in steps, so that it can be cancelled, and as many exports make logits for every token read. */
const TOKENS_PER_STEP = 128;
const LEAST_ROOM_FOR_A_REPLY = 32;

class StopWhen extends StoppingCriteria {
  constructor(private readonly test: (length: number) => boolean) {
    super();
  }

  override _call(sequences: number[][]): boolean[] {
    return sequences.map(({ length }) => this.test(length));
  }
}

const row = (values: number[]): Tensor => new Tensor('int64', BigInt64Array.from(values, BigInt), [1, values.length]);

/** A conversation to the model's next message. */
export const chatTask: ModelTask<ChatInput, ChatOutput> = {
  sample: { forms: [{ messages: [{ role: 'user', content: 'Hello' }] }], contextTokens: Infinity, mostTokens: 2 },
  async load({ folder }, options) {
    const tokenizer = await ChatTokenizer.load(folder);
    const model = await AutoModelForCausalLM.from_pretrained(folder, options);
    const endings = [model.generation_config?.eos_token_id ?? (model.config as { eos_token_id?: number }).eos_token_id];
    // An agent's next prompt starts with its last, which then need not be read again.
    let [cache, cached]: [DynamicCache, number[]] = [new DynamicCache(), []];

    const extend = async (tokens: number[], settings: object): Promise<number[]> => {
      const inputs = { input_ids: row(tokens), attention_mask: row(tokens.map(() => 1)), past_key_values: cache };
      cached = [];
      const output = (await model.generate({ ...inputs, ...settings })) as Tensor;
      const all = Array.from(output.data as BigInt64Array, Number);
      cached = all.slice(0, -1);
      return all.slice(tokens.length);
    };
    return {
      dispose: () => cache.dispose().then(() => model.dispose()),
      async run({ forms, contextTokens, mostTokens, temperature, seed, progress }, isCancelled) {
        const prompt = tokenizer.encode(forms);
        const inputTokens = prompt.length;
        const room = contextTokens - inputTokens;
        if (room < Math.min(mostTokens, LEAST_ROOM_FOR_A_REPLY)) return { inputTokens };
        if (cached.length === 0 || cached.length >= inputTokens || cached.some((token, at) => token !== prompt[at])) {
          await cache.dispose();
          [cache, cached] = [new DynamicCache(), []];
        }
        for (let read = cached.length; !isCancelled(); read += TOKENS_PER_STEP) {
          progress?.set([inputTokens, read]);
          if (read + TOKENS_PER_STEP >= inputTokens) break;
          await extend(prompt.slice(0, read + TOKENS_PER_STEP), { max_new_tokens: 1, do_sample: false });
        }
        if (isCancelled()) return { inputTokens };

        (random as { seed: (value?: number) => void }).seed(seed);
        const written = await extend(prompt, {
          max_new_tokens: Math.min(mostTokens, room),
          ...(temperature !== undefined && { do_sample: temperature > 0, temperature: temperature || 1 }),
          stopping_criteria: new StopWhen((length) => {
            progress?.set([inputTokens, inputTokens, length - inputTokens]);
            return isCancelled();
          }),
        });
        const isCut = !endings.flat().includes(written.at(-1));
        const text = tokenizer.decode(isCut ? written : written.slice(0, -1));
        return { inputTokens, reply: { text, outputTokens: written.length, isCut } };
      },
    };
  },
};
