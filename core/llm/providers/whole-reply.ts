import * as z from 'zod/mini';
import { faultOf, malformed, type Peer } from '../faults';
import { isRecord, parsedOrSame } from '../loose-json';

const MESSAGE = z.looseObject({ tool_calls: z.nullish(z.array(z.looseObject({}))) });
const COMPLETION = z.looseObject({
  choices: z.array(z.object({ message: MESSAGE, finish_reason: z.nullish(z.string()) })),
});

/** Some OpenAI-compatible servers answer in one piece though asked for a stream. This makes a stream of that piece. */
export function asEvent(peer: Peer, text: string): string {
  if (text.trimStart().startsWith('data:')) return text;
  const body = parsedOrSame(text);
  if (isRecord(body) && body.error) throw faultOf(peer, undefined, body);
  const completion = COMPLETION.safeParse(body).data;
  if (!completion?.choices.length) throw malformed(peer);
  const choices = completion.choices.map(({ message, finish_reason }) => ({
    delta: { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) },
    finish_reason: finish_reason ?? 'stop',
  }));
  return `data: ${JSON.stringify({ ...completion, choices })}\n\n`;
}
