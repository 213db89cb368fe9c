import { Readable } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import type { LanguageModelV3, LanguageModelV3ReasoningPart, LanguageModelV3StreamPart } from '@ai-sdk/provider';
import type { Attempt, Backend, RawReply } from '../backend';
import { ModelError, type ChatRequest } from '../chat';
import type { Endpoint } from '../endpoint';
import { cutStream, faultOf, malformed, overfull } from '../faults';
import { isRecord, parsedOrSame } from '../loose-json';
import { APICallError, createAnthropic, createOpenAI, createOpenAICompatible } from './ai-sdk';
import { post } from './http';
import { Quirks } from './quirks';
import { toPrompt, type SdkEcho } from './sdk-prompt';
import { asEvent } from './whole-reply';

export class SdkBackend implements Backend {
  readonly host: string;
  private readonly quirks: Quirks;

  constructor(
    private readonly provider: 'openai' | 'anthropic',
    private readonly name: string,
    private readonly endpoint: Endpoint,
    readonly contextTokens?: number,
  ) {
    this.host = endpoint.host;
    this.quirks = new Quirks(provider, provider === 'openai' && endpoint.host === 'api.openai.com');
  }

  async send(request: ChatRequest, attempt: Attempt): Promise<RawReply> {
    const { quirks } = this;
    const { version } = quirks;
    let isWriting = false;
    // A keep-alive shows that the server is at work, however long the model thinks.
    const onBytes = (): void => attempt.onPart(!isWriting);
    try {
      const prompt = toPrompt(request.messages);
      const last = prompt.at(-1);
      // Anthropic keeps a prompt only if asked to, and an agent's next turn repeats all of this one.
      if (last && request.tools.length > 0)
        last.providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
      const { stream } = await this.model(attempt.signal, onBytes).doStream({
        prompt,
        tools: request.tools.map(({ parameters, ...tool }) => ({
          ...{ type: 'function', ...tool, inputSchema: parameters },
          ...(quirks.usesResponses && { strict: false }),
        })),
        temperature: request.temperature,
        seed: request.seed,
        maxOutputTokens: request.maxTokens ?? quirks.replyTokens,
        // OpenAI then keeps no copy, and sends the reasoning encrypted, to be returned with the next turn.
        providerOptions: { openai: { store: false } },
      });
      return await this.read(stream, (part) => {
        // Thinking may go on in silence, where it is only summarised.
        if (part.type.endsWith('-delta')) isWriting = part.type !== 'reasoning-delta';
        onBytes();
      });
    } catch (error) {
      const fault = this.faultIn(error);
      if (quirks.version === version) quirks.learnFrom(fault, request.maxTokens === undefined);
      if (quirks.version === version || attempt.signal.aborted) throw fault;
      return this.send(request, attempt);
    }
  }

  private model(signal: AbortSignal, onBytes: () => void): LanguageModelV3 {
    const { endpoint, provider, quirks } = this;
    const isChat = provider === 'openai' && !quirks.usesResponses;
    const path = isChat ? '/chat/completions' : provider === 'openai' ? '/responses' : '/messages';
    const fetch = async (_url: unknown, init?: RequestInit): Promise<Response> => {
      const given = [...new Headers(init?.headers)].filter(([, value]) => !/^(Bearer)?$/.test(value));
      const body = JSON.stringify(quirks.adapted(JSON.parse(init?.body as string) as Record<string, unknown>));
      const { type, chunks } = await post(endpoint, path, {
        headers: Object.fromEntries(given),
        body,
        signal,
        onBytes,
      });
      if (type.includes('json') && isChat) return new Response(asEvent(endpoint, await textOf(chunks)));
      if (/json|html/.test(type)) throw malformed(endpoint);
      return new Response(Readable.toWeb(Readable.from(chunks)) as ReadableStream<Uint8Array>);
    };
    // With both given, the SDK reads neither from the environment.
    const settings = { baseURL: endpoint.url.origin + endpoint.url.pathname, apiKey: endpoint.key ?? '', fetch };
    // The SDK files a thought signature under the provider's name, and looks for it under `google`.
    if (isChat) return createOpenAICompatible({ ...settings, name: 'google', includeUsage: true }).chatModel(this.name);
    return provider === 'openai'
      ? createOpenAI(settings).responses(this.name)
      : createAnthropic(settings).languageModel(this.name);
  }

  private async read(
    stream: AsyncIterable<LanguageModelV3StreamPart>,
    onPart: (part: LanguageModelV3StreamPart) => void,
  ): Promise<RawReply> {
    const { endpoint } = this;
    const reply: Required<Pick<RawReply, 'text' | 'calls'>> = { text: '', calls: [] };
    const thoughts = new Map<string, LanguageModelV3ReasoningPart>();
    const ofCalls: SdkEcho['ofCalls'] = [];
    for await (const part of stream) {
      onPart(part);
      if (part.type === 'text-delta') reply.text += part.delta;
      if (part.type === 'reasoning-start' || part.type === 'reasoning-delta' || part.type === 'reasoning-end') {
        const thought = thoughts.get(part.id) ?? { type: 'reasoning', text: '' };
        if ('delta' in part) thought.text += part.delta;
        thoughts.set(part.id, { ...thought, providerOptions: part.providerMetadata ?? thought.providerOptions });
      }
      if (part.type === 'error') throw this.faultIn(part.error);
      if (part.type === 'tool-call') {
        reply.calls.push({ id: part.toolCallId, name: part.toolName, input: part.input });
        ofCalls.push(part.providerMetadata);
      }
      if (part.type !== 'finish') continue;
      const { finishReason, usage } = part;
      if (finishReason.raw === 'model_context_window_exceeded') throw overfull(endpoint.id, 'the reply filled it');
      if (finishReason.unified === 'content-filter') {
        throw new ModelError('refused', `${endpoint.id} declined to answer. Reword the issue, or use another model.`);
      }
      const echo: SdkEcho = { thoughts: [...thoughts.values()], ofCalls };
      return {
        ...reply,
        reasoning: echo.thoughts.map(({ text }) => text).join('\n\n'),
        echo: thoughts.size > 0 || ofCalls.some(Boolean) ? echo : undefined,
        isCut: finishReason.unified === 'length',
        usage: { inputTokens: usage.inputTokens.total, outputTokens: usage.outputTokens.total },
      };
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
