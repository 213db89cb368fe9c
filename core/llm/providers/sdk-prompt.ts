import type {
  LanguageModelV3Message,
  LanguageModelV3Prompt,
  LanguageModelV3ReasoningPart,
  SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import type { Echo, Message } from '../chat';
import { isRecord } from '../loose-json';

export interface SdkEcho extends Echo {
  /** Each block of thinking, with its signature or its encrypted form. */
  thoughts: LanguageModelV3ReasoningPart[];
  /** What was attached to each call, such as Gemini's thought signature. */
  ofCalls: (SharedV3ProviderMetadata | undefined)[];
}

/** Providers refuse an empty message, and a lone surrogate, which is how bytes that are not UTF-8 travel here. */
const sendable = (text: string): string => (text.trim() ? text.toWellFormed() : '(empty)');

export function toPrompt(messages: readonly Message[]): LanguageModelV3Prompt {
  return messages.map((message): LanguageModelV3Message => {
    const text = sendable(message.text);
    switch (message.role) {
      case 'system':
        return { role: 'system', content: text };
      case 'user':
        return { role: 'user', content: [{ type: 'text', text }] };
      case 'tool': {
        const { callId: toolCallId, name: toolName } = message;
        const output = { type: 'text', value: text } as const;
        return { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output }] };
      }
      case 'assistant': {
        const { thoughts = [], ofCalls = [] } = (message.echo ?? {}) as Partial<SdkEcho>;
        const calls = message.calls.map(({ id, name, input }, at) => ({
          type: 'tool-call' as const,
          toolCallId: id,
          toolName: name,
          // Arguments that were not an object would make a server refuse every later turn.
          input: isRecord(input) ? input : {},
          providerOptions: ofCalls[at] ?? undefined,
        }));
        const said = message.text.trim() || calls.length === 0 ? [{ type: 'text' as const, text }] : [];
        return { role: 'assistant', content: [...thoughts, ...said, ...calls] };
      }
    }
  });
}
