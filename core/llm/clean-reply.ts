import { randomBytes } from 'node:crypto';
import { findThinking } from '../patch/thinking';
import { estimateTokens, type RawReply } from './backend';
import type { ChatReply, ChatRequest } from './chat';
import { parsedOrSame } from './loose-json';
import { takeTextCalls } from './text-calls';

export function takeThinking(reply: string): { text: string; thoughts: string[] } {
  const thinking = findThinking(reply);
  if (thinking.length === 0) return { text: reply, thoughts: [] };
  const kept = thinking.map(({ end }, index) => reply.slice(end, thinking[index + 1]?.start));
  const text = (reply.slice(0, thinking[0]?.start) + kept.join('')).trimStart();
  return { text, thoughts: thinking.map(({ thought }) => thought) };
}

/** Nine letters and digits, which is all that Mistral's templates accept. */
const newCallId = (): string => randomBytes(5).toString('hex').slice(1);

export function cleanReply(raw: RawReply, { messages, tools }: ChatRequest): ChatReply {
  const spoken = takeThinking(raw.text);
  const { text, calls } = raw.calls?.length ? { ...spoken, calls: raw.calls } : takeTextCalls(spoken.text, tools);
  const reasoning = [raw.reasoning ?? '', ...spoken.thoughts].map((part) => part.trim()).filter(Boolean);
  // Some servers give every call the same id.
  const taken = new Set(messages.flatMap((message) => (message.role === 'tool' ? [message.callId] : [])));
  return {
    text,
    ...(reasoning.length > 0 && { reasoning: reasoning.join('\n\n') }),
    ...(raw.echo && { echo: raw.echo }),
    calls: calls.map(({ id: given, name, input }) => {
      const id = given && !taken.has(given) ? given : newCallId();
      taken.add(id);
      return { id, name, input: input === '' ? {} : parsedOrSame(parsedOrSame(input ?? {})) };
    }),
    isCut: raw.isCut ?? false,
    usage: {
      inputTokens: raw.usage?.inputTokens || estimateTokens([messages, tools]),
      outputTokens: raw.usage?.outputTokens || estimateTokens([raw.text, raw.reasoning, raw.calls].filter(Boolean)),
    },
  };
}
