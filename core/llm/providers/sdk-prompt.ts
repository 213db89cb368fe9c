import type { LanguageModelV3Message, LanguageModelV3Prompt, SharedV3ProviderMetadata } from '@ai-sdk/provider';
import type { Message } from '../chat';
import { isRecord } from '../loose-json';

/** Providers refuse an empty message, and a lone surrogate, which is how bytes that are not UTF-8 travel here. */
const sendable = (text: string): string => (text.trim() ? text.toWellFormed() : '(empty)');

/** `attached` holds what a provider attached to a call and wants back with it, such as Gemini's thought signature. */
export function toPrompt(
  messages: readonly Message[],
  attached: ReadonlyMap<string, SharedV3ProviderMetadata>,
): LanguageModelV3Prompt {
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
        const calls = message.calls.map(({ id, name, input }) => ({
          type: 'tool-call' as const,
          toolCallId: id,
          toolName: name,
          // Arguments that were not an object would make a server refuse every later turn.
          input: isRecord(input) ? input : {},
          providerOptions: attached.get(id),
        }));
        const isSilent = calls.length > 0 && !message.text.trim();
        return { role: 'assistant', content: isSilent ? calls : [{ type: 'text', text }, ...calls] };
      }
    }
  });
}
