import type { Message, ToolSpec } from '../../core/llm/chat';

/** A message as Transformers' chat templates and OpenAI's protocol take it. */
export interface ChatMessage {
  role: Message['role'];
  content: string;
  reasoning_content?: string;
  tool_calls?: { id: string; type: 'function'; function: { name: string; arguments: unknown } }[];
  tool_call_id?: string;
  name?: string;
}

export interface ChatTool {
  type: 'function';
  function: ToolSpec;
}

export function chatMessageOf(message: Message): ChatMessage {
  // A lone surrogate, which stands for a byte that is not UTF-8, would stop a tokenizer.
  const plain = { role: message.role, content: message.text.toWellFormed() };
  if (message.role === 'tool') return { ...plain, tool_call_id: message.callId, name: message.name };
  if (message.role !== 'assistant') return plain;
  const calls = message.calls.map(
    ({ id, name, input }) => ({ id, type: 'function', function: { name, arguments: input } }) as const,
  );
  return {
    ...plain,
    ...(message.reasoning && { reasoning_content: message.reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

export function chatToolOf(spec: ToolSpec): ChatTool {
  return { type: 'function', function: spec };
}

/** What follows the model's last reply teaches it nothing. */
export function upToLastReply(messages: readonly Message[]): Message[] {
  return messages.slice(0, messages.findLastIndex(({ role }) => role === 'assistant') + 1);
}
