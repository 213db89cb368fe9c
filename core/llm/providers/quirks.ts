import type { ModelError } from '../chat';
import { isRecord } from '../loose-json';

/** What some servers and models refuse. A request can do without, and the server's refusal says which. */
const OPTIONAL_FIELDS = ['max_completion_tokens', 'stream_options', 'temperature', 'seed'];
/** Anthropic wants a limit, and counts thinking against it. The others are for models and windows that allow less. */
const ANTHROPIC_REPLY_TOKENS = [32_000, 8192, 4096];
const WANTS_RESPONSES = /\/responses\b|Responses API/i;

/** What one server has shown that it needs. There is no list of models to keep up: each refusal names its own cure. */
export class Quirks {
  private readonly known = new Set<string>();

  constructor(
    private readonly provider: 'openai' | 'anthropic',
    isOpenAiItself: boolean,
  ) {
    if (isOpenAiItself) this.known.add('responses');
  }

  /** It grows with each lesson, so a request that was sent before one is worth sending again. */
  get version(): number {
    return this.known.size;
  }

  get usesResponses(): boolean {
    return this.known.has('responses') && !this.known.has('no responses');
  }

  get replyTokens(): number | undefined {
    return this.provider === 'anthropic' ? ANTHROPIC_REPLY_TOKENS.find((one) => !this.known.has(`${one}`)) : undefined;
  }

  learnFrom({ fault, message }: ModelError, isOwnLimit: boolean): void {
    const says = (word: string): boolean => message.includes(word);
    const lessons = [
      isOwnLimit && says('max_tokens') && this.replyTokens !== ANTHROPIC_REPLY_TOKENS.at(-1) && this.replyTokens,
      ...(fault === 'refused'
        ? [
            this.provider === 'openai' && WANTS_RESPONSES.test(message) && 'responses',
            ...OPTIONAL_FIELDS.filter(says),
            // A gateway passes OpenAI's advice on, and may not have the route.
            this.usesResponses && (says('(404') || says('reasoning_effort')) && 'no responses',
            says('reasoning_effort') && 'no effort',
            says('reasoning_content') && (/missing|must be|required/i.test(message) ? 'all thoughts' : 'no thoughts'),
          ]
        : []),
    ];
    const lesson = lessons.find((one) => one && !this.known.has(String(one)));
    if (lesson) this.known.add(String(lesson));
  }

  adapted(body: Record<string, unknown>): Record<string, unknown> {
    const { known } = this;
    // OpenAI's reasoning models refuse the older name, and name the newer one when they do.
    const limit = known.has('max_completion_tokens') ? 'max_completion_tokens' : 'max_tokens';
    const fields = Object.entries(body).filter(([key]) => !(OPTIONAL_FIELDS.includes(key) && known.has(key)));
    const result = Object.fromEntries(fields.map(([key, value]) => [key === 'max_tokens' ? limit : key, value]));
    if (known.has('no effort') && result.tools) result.reasoning_effort = 'none';
    for (const message of Array.isArray(result.messages) ? result.messages.filter(isRecord) : []) {
      if (known.has('no thoughts')) delete message.reasoning_content;
      else if (known.has('all thoughts') && message.role === 'assistant') message.reasoning_content ??= '';
    }
    return result;
  }
}
