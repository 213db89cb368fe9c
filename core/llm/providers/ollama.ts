import * as z from 'zod/mini';
import { estimateTokens, type Attempt, type Backend, type RawReply } from '../backend';
import type { ChatRequest, Message } from '../chat';
import type { Endpoint } from '../endpoint';
import { cutStream, faultOf, malformed, overfull } from '../faults';
import { isRecord, parsedOrSame } from '../loose-json';
import { post } from './http';

const CALL = z.object({ function: z.object({ name: z.string(), arguments: z.optional(z.unknown()) }) });
const LINE = z.object({
  message: z.optional(
    z.object({
      content: z.nullish(z.string()),
      thinking: z.nullish(z.string()),
      tool_calls: z.nullish(z.array(CALL)),
    }),
  ),
  done: z.boolean(),
  done_reason: z.optional(z.string()),
  prompt_eval_count: z.optional(z.number()),
  eval_count: z.optional(z.number()),
});

/** No model has less. Ollama lowers the window to the model's own without saying so. */
const SMALLEST_WINDOW = 2048;

function toOllama(message: Message): object {
  const base = { role: message.role, content: message.text.toWellFormed() };
  if (message.role === 'tool') return { ...base, tool_name: message.name };
  if (message.role !== 'assistant' || message.calls.length === 0) return base;
  const calls = message.calls.map(({ name, input }) => ({
    function: { name, arguments: isRecord(input) ? input : {} },
  }));
  return { ...base, thinking: message.reasoning?.toWellFormed(), tool_calls: calls };
}

async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of chunks) {
    const [first = '', ...others] = decoder.decode(chunk, { stream: true }).split('\n');
    const lines = [rest + first, ...others];
    rest = lines.pop() ?? '';
    yield* lines.filter((line) => line.trim());
  }
  if (rest.trim()) yield rest;
}

/** Ollama's native route, as its OpenAI-style one ignores the size of the window. */
export class OllamaBackend implements Backend {
  constructor(
    private readonly name: string,
    private readonly endpoint: Endpoint,
    readonly contextTokens = 32_768,
  ) {}

  get host(): string {
    return this.endpoint.host;
  }

  async send(request: ChatRequest, { signal, onPart }: Attempt): Promise<RawReply> {
    const { endpoint } = this;
    const { messages, tools, temperature, seed, maxTokens } = request;
    const body = JSON.stringify({
      model: this.name,
      messages: messages.map(toOllama),
      tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
      stream: true,
      // Newer versions then refuse a prompt that does not fit. Older ones are found out by their count.
      truncate: false,
      shift: false,
      options: { num_ctx: this.contextTokens, temperature, seed, num_predict: maxTokens },
    });
    const headers: Record<string, string> = endpoint.key ? { authorization: `Bearer ${endpoint.key}` } : {};
    const { chunks } = await post(endpoint, '/chat', { headers, body, signal });
    const reply: Required<Omit<RawReply, 'isCut' | 'usage' | 'echo'>> = { text: '', reasoning: '', calls: [] };
    for await (const text of linesOf(chunks)) {
      const value = parsedOrSame(text);
      if (isRecord(value) && value.error) throw faultOf(endpoint, undefined, value);
      const line = LINE.safeParse(value).data;
      if (!line) throw malformed(endpoint);
      // It holds a tool call back until it is whole, so with tools a long silence is normal at any point.
      onPart(tools.length > 0);
      reply.text += line.message?.content ?? '';
      reply.reasoning += line.message?.thinking ?? '';
      for (const { function: call } of line.message?.tool_calls ?? []) {
        reply.calls.push({ name: call.name, input: call.arguments });
      }
      if (!line.done) continue;
      const usage = { inputTokens: line.prompt_eval_count, outputTokens: line.eval_count };
      if (usage.inputTokens && this.wasCut(messages, usage.inputTokens)) {
        throw overfull(endpoint.id, `Ollama cut it to ${usage.inputTokens} tokens, so the reply was not used`);
      }
      return { ...reply, isCut: line.done_reason === 'length', usage };
    }
    throw cutStream(endpoint);
  }

  /** It filled the window, or has fewer tokens than words, or is far below an estimate that exceeds the window. */
  private wasCut(messages: readonly Message[], tokensRead: number): boolean {
    if (tokensRead >= this.contextTokens) return true;
    const sent = messages.map(({ text }) => text).join('\n');
    const estimate = estimateTokens(sent.replace(/\s+/g, ' '));
    if (estimate < Math.min(this.contextTokens, SMALLEST_WINDOW) / 2) return false;
    const words = sent.match(/[a-z\d]+/gi)?.length ?? 0;
    return tokensRead < words * 0.9 || (estimate > this.contextTokens && tokensRead < estimate * 0.65);
  }
}
