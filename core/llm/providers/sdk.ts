import { Readable } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import type { LanguageModelV3, LanguageModelV3StreamPart, SharedV3ProviderMetadata } from '@ai-sdk/provider';
import type { Attempt, Backend, RawReply } from '../backend';
import { ModelError, type ChatRequest } from '../chat';
import type { Endpoint } from '../endpoint';
import { cutStream, faultOf, malformed, overfull } from '../faults';
import { isRecord, parsedOrSame } from '../loose-json';
import { APICallError, createAnthropic, createOpenAICompatible } from './ai-sdk';
import { post } from './http';
import { toPrompt } from './sdk-prompt';
import { asEvent } from './whole-reply';

/** What some servers and models refuse. A request can do without, and the server's refusal says which. */
const OPTIONAL_FIELDS = ['max_completion_tokens', 'stream_options', 'temperature', 'seed'];
/** Anthropic wants a limit, and counts it against the window. */
const ANTHROPIC_REPLY_TOKENS = 8192;

export class SdkBackend implements Backend {
  private readonly refusedFields = new Set<string>();
  private readonly attached = new Map<string, SharedV3ProviderMetadata>();

  constructor(
    private readonly provider: 'openai' | 'anthropic',
    private readonly name: string,
    private readonly endpoint: Endpoint,
    readonly contextTokens?: number,
  ) {}

  async send(request: ChatRequest, attempt: Attempt): Promise<RawReply> {
    const refusedBefore = new Set(this.refusedFields);
    try {
      const prompt = toPrompt(request.messages, this.attached);
      const last = prompt.at(-1);
      // Anthropic keeps a prompt only if asked to, and an agent's next turn repeats all of this one.
      if (last && request.tools.length > 0)
        last.providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
      const { stream } = await this.model(attempt.signal).doStream({
        prompt,
        tools: request.tools.map(({ parameters, ...tool }) => ({ type: 'function', ...tool, inputSchema: parameters })),
        temperature: request.temperature,
        seed: request.seed,
        maxOutputTokens: request.maxTokens ?? (this.provider === 'anthropic' ? ANTHROPIC_REPLY_TOKENS : undefined),
      });
      return await this.read(stream, attempt);
    } catch (error) {
      const fault = this.faultIn(error);
      const field = OPTIONAL_FIELDS.find((name) => !refusedBefore.has(name) && fault.message.includes(name));
      if (fault.fault !== 'refused' || !field) throw fault;
      this.refusedFields.add(field);
      return this.send(request, attempt);
    }
  }

  private model(signal: AbortSignal): LanguageModelV3 {
    const { endpoint, provider } = this;
    const fetch = async (_url: unknown, init?: RequestInit): Promise<Response> => {
      const headers = Object.fromEntries([...new Headers(init?.headers)].filter(([, value]) => value));
      const path = provider === 'openai' ? '/chat/completions' : '/messages';
      const { type, chunks } = await post(endpoint, path, { headers, body: this.adapted(init?.body), signal });
      if (type.includes('json') && provider === 'openai') return new Response(asEvent(endpoint, await textOf(chunks)));
      if (/json|html/.test(type)) throw malformed(endpoint);
      return new Response(Readable.toWeb(Readable.from(chunks)) as ReadableStream<Uint8Array>);
    };
    // With both given, the SDK reads neither from the environment.
    const settings = { baseURL: endpoint.url.origin + endpoint.url.pathname, apiKey: endpoint.key ?? '', fetch };
    // The SDK files a thought signature under the provider's name, and looks for it under `google`.
    return provider === 'openai'
      ? createOpenAICompatible({ ...settings, name: 'google', includeUsage: true }).chatModel(this.name)
      : createAnthropic(settings).languageModel(this.name);
  }

  private adapted(body: unknown): string {
    const fields = Object.entries(JSON.parse(body as string) as object).filter(([key]) => !this.refusedFields.has(key));
    // OpenAI's reasoning models refuse the older name, and name the newer one when they do.
    const limit = this.refusedFields.has('max_completion_tokens') ? 'max_completion_tokens' : 'max_tokens';
    return JSON.stringify(
      Object.fromEntries(fields.map(([key, value]) => [key === 'max_tokens' ? limit : key, value])),
    );
  }

  private async read(stream: AsyncIterable<LanguageModelV3StreamPart>, { onPart }: Attempt): Promise<RawReply> {
    const { endpoint } = this;
    const reply: Required<Omit<RawReply, 'isCut' | 'usage'>> = { text: '', reasoning: '', calls: [] };
    for await (const part of stream) {
      if (part.type.endsWith('-delta')) onPart();
      if (part.type === 'text-delta') reply.text += part.delta;
      if (part.type === 'reasoning-delta') reply.reasoning += part.delta;
      if (part.type === 'error') throw this.faultIn(part.error);
      if (part.type === 'tool-call') {
        reply.calls.push({ id: part.toolCallId, name: part.toolName, input: part.input });
        if (part.providerMetadata) this.attached.set(part.toolCallId, part.providerMetadata);
      }
      if (part.type !== 'finish') continue;
      const { finishReason, usage } = part;
      if (finishReason.raw === 'model_context_window_exceeded') throw overfull(endpoint.id, 'the reply filled it');
      if (finishReason.unified === 'content-filter') {
        throw new ModelError('refused', `${endpoint.id} declined to answer. Reword the issue, or use another model.`);
      }
      const tokens = { inputTokens: usage.inputTokens.total, outputTokens: usage.outputTokens.total };
      return { ...reply, isCut: finishReason.unified === 'length', usage: tokens };
    }
    throw cutStream(endpoint);
  }

  /** The SDK's own messages are never shown: they quote whole requests and replies. */
  private faultIn(error: unknown): ModelError {
    for (let cause = error; cause instanceof Error; cause = cause.cause) if (cause instanceof ModelError) return cause;
    if (!(error instanceof Error)) return faultOf(this.endpoint, undefined, error);
    if (error.message.includes('without a finish reason')) return cutStream(this.endpoint);
    // An error in Anthropic's first event, be it the server's or the parser's, comes as a failed call.
    const said = APICallError.isInstance(error) ? parsedOrSame(error.responseBody) : undefined;
    return isRecord(said) && said.type ? faultOf(this.endpoint, undefined, said) : malformed(this.endpoint);
  }
}
