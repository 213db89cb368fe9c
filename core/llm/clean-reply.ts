import { randomBytes } from 'node:crypto';
import { estimateTokens, type RawReply } from './backend';
import type { ChatReply, ChatRequest } from './chat';
import { parsedOrSame } from './loose-json';
import { takeTextCalls } from './text-calls';

const isQuote = (character = ''): boolean => /["'`\\]/.test(character);

/** A tag in quotes, or one that opens inside a line, is part of the answer: code that handles such tags holds them. */
export function takeThinking(reply: string): { text: string; thoughts: string[] } {
  const [kept, thoughts]: [string[], string[]] = [[], []];
  let [from, isThinking, isFirst] = [0, false, true];
  const start = reply.length - reply.trimStart().length;
  for (const { 0: tag, index } of reply.matchAll(/<\/?think(?:ing)?>/g)) {
    const end = index + tag.length;
    if (isQuote(reply[index - 1]) && isQuote(reply[end])) continue;
    const closes = tag[1] === '/';
    // Some chat templates put the opening tag in the prompt.
    const counts: boolean = closes
      ? isThinking || isFirst
      : !isThinking && (index === start || index === from || reply[index - 1] === '\n');
    isFirst = false;
    if (!counts) continue;
    (closes ? thoughts : kept).push(reply.slice(from, index));
    [from, isThinking] = [end, !closes];
  }
  (isThinking ? thoughts : kept).push(reply.slice(from));
  return { text: from === 0 ? reply : kept.join('').trimStart(), thoughts };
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
