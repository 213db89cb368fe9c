import * as z from 'zod/mini';
import { InputError } from '../../core';
import * as protocol from '../protocol';
import type { Handle } from './requests';

const [text, flag, number] = [z.optional(z.string()), z.optional(z.boolean()), z.optional(z.number())];
const choices = z.object({
  ...{ expression: text, setup: text, wrapper: text, seconds: number, timeoutSeconds: number },
  ...{ sandbox: flag, allowNetwork: flag, serial: flag, allowRead: z.optional(z.array(z.string())) },
  prober: z.optional(
    z.object({ model: z.object({ model: z.string(), endpoint: text, apiKey: text, contextTokens: number }) }),
  ),
});
const answer = z.object({ question: z.string(), option: z.nullable(z.string()) });

/** The requests that run probes on a case, and answer its questions. */
export function serveProbes(handle: Handle): void {
  handle(protocol.ProbeRequest, ({ jury, control, show }, params) => {
    const { data, error } = choices.safeParse(params.probe);
    if (!data)
      throw new InputError(`The request has no usable ${['probe', ...(error.issues[0]?.path ?? [])].join('.')}.`);
    return jury.rankCase({ probe: { ...data, search: data.expression === undefined } }, control).then(show);
  });
  handle(protocol.AnswerRequest, async ({ jury }, params) => {
    const { data } = answer.safeParse(params);
    if (!data) throw new InputError('The request needs a question, and an option or null.');
    const { notes } = await jury.answer(data.question, data.option, { inCase: true });
    const { ranking } = await jury.viewCase();
    return { notes: notes.filter((note) => !ranking?.notes.includes(note)) };
  });
}
