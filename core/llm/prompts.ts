import type { ChatRequest, Message, ToolCall, ToolSpec } from './chat';

const asText = ({ name, input }: Omit<ToolCall, 'id'>): string =>
  `<tool_call>\n${JSON.stringify({ name, arguments: input })}\n</tool_call>`;

function toolGuide(tools: readonly ToolSpec[]): string {
  const example = asText({ name: 'NAME', input: { KEY: 'VALUE' } });
  return ['You have these tools:', ...tools.map((tool) => JSON.stringify(tool)), 'To use one, write:', example].join(
    '\n',
  );
}

function plainly(message: Message): { role: string; content: string } {
  if (message.role === 'tool') return { role: 'user', content: `<tool_response>\n${message.text}\n</tool_response>` };
  const calls = message.role === 'assistant' ? message.calls.map(asText) : [];
  return { role: message.role, content: [message.text, ...calls].filter(Boolean).join('\n') };
}

/** For a chat template that knows no tools, and perhaps no system message. No role speaks twice in a row. */
export function withToolsAsText(
  { messages, tools }: ChatRequest,
  systemRole: 'system' | 'user',
): { role: string; content: string }[] {
  const turns = messages.map(plainly);
  if (tools.length > 0)
    turns.splice(turns[0]?.role === 'system' ? 1 : 0, 0, { role: 'system', content: toolGuide(tools) });
  const joined: typeof turns = [];
  for (const turn of turns) {
    const [role, last] = [turn.role === 'system' ? systemRole : turn.role, joined.at(-1)];
    if (last?.role === role) last.content += `\n\n${turn.content}`;
    else joined.push({ ...turn, role });
  }
  return joined;
}

/** What `doctor` asks. The description is long so that the count of tokens shows whether it reached the model. */
export const CHECK_REQUEST: ChatRequest = {
  messages: [{ role: 'user', text: 'Call the tool report with the word ready.' }],
  tools: [
    {
      name: 'report',
      description:
        'Tells the person who is setting up this model that it can be reached and that it is able to call a tool. ' +
        'It takes one word, which is the word that the message asks for, and it does nothing else: it reads no file, ' +
        'it changes no file and it runs no command. Call it once, as the first thing that you do, and add no text ' +
        'before the call or after it.',
      parameters: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
    },
  ],
  // Room for a model that thinks first.
  maxTokens: 4096,
};
