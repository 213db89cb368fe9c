import type { ChatRequest, Message } from '../../core';
import type { ToolSpec } from '../../core/llm/chat';

export const VIEW: ToolSpec = {
  name: 'view',
  description: 'Shows a file.',
  parameters: { type: 'object', properties: { path: { type: 'string' }, line: { type: 'number' } } },
};

export function asking(text: string, more: Partial<ChatRequest> = {}): ChatRequest {
  return { messages: [{ role: 'user', text }], tools: [], ...more };
}

export const AFTER_A_CALL: Message[] = [
  { role: 'system', text: 'Be brief.' },
  { role: 'user', text: 'Look.' },
  { role: 'assistant', text: '', calls: [{ id: 'c1', name: 'view', input: { path: 'a.py' } }] },
  { role: 'tool', callId: 'c1', name: 'view', text: 'x = 1' },
];
