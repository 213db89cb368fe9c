import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AutoTokenizer, type PreTrainedTokenizer } from '@huggingface/transformers';
import { unlessMissing } from '../support/errors';
import { decodeProse } from '../support/text';

/** A conversation as chat templates take it. */
export interface ChatForm {
  messages: { role: string; content: string }[];
  tools?: { type: 'function'; function: { name: string } }[];
}

const ZERO_WIDTH = '\u200B';
const broken = (token: string): string => token.charAt(0) + ZERO_WIDTH + token.slice(1);

/** Between conversations and a model's tokens. */
export class ChatTokenizer {
  private constructor(
    private readonly tokenizer: PreTrainedTokenizer,
    private readonly controlTokens: string[],
  ) {}

  static async load(folder: string): Promise<ChatTokenizer> {
    const tokenizer = await AutoTokenizer.from_pretrained(folder);
    const template = await unlessMissing(readFile(join(folder, 'chat_template.jinja')));
    if (template) tokenizer.chat_template = decodeProse(template);
    if (!tokenizer.chat_template) throw new Error('it has no chat template. Use its instruct version.');
    const { added_tokens = [] } = JSON.parse(decodeProse(await readFile(join(folder, 'tokenizer.json')))) as {
      added_tokens?: { content: string; special?: boolean }[];
    };
    const control = added_tokens.filter(({ special }) => special).map(({ content }) => content);
    return new ChatTokenizer(tokenizer, control);
  }

  /** Takes the first of `forms` that the template accepts, and whose tools it does not leave out. */
  encode(forms: readonly ChatForm[]): number[] {
    let problem: unknown;
    for (const { messages, tools } of forms) {
      // Text that spells a control token must not end its message and open another.
      const inert = messages.map((message) => ({
        ...message,
        content: this.controlTokens.reduce((text, token) => text.replaceAll(token, broken(token)), message.content),
      }));
      const render = (offered?: object[]): string =>
        this.tokenizer.apply_chat_template(inert, { tools: offered, add_generation_prompt: true, tokenize: false });
      try {
        const prompt = render(tools);
        if (!tools || prompt !== render()) return this.tokenizer.encode(prompt, { add_special_tokens: false });
      } catch (error) {
        problem = error;
      }
    }
    throw problem;
  }

  /** Control tokens stay, as some models mark their calls with them. */
  decode(tokens: number[]): string {
    if (tokens.length === 0) return '';
    const text = this.tokenizer.decode(tokens, { skip_special_tokens: false, clean_up_tokenization_spaces: false });
    return this.controlTokens.reduce((rest, token) => rest.replaceAll(broken(token), token), text);
  }
}
