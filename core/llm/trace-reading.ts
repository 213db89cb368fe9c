import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { listOf } from '../support/text';
import type { Message } from './chat';
import { TRACES, type Trace } from './trace';
import { outgoingTrace } from './trace-secrets';

/** A trace's heading and text for one message, or for one call in it. The headings are ours, and the texts are not. */
export interface TracePart {
  heading: string;
  text: string;
}

export const TRACE_FORMAT = TRACES.format;
const SPEAKERS = { system: 'Instructions', user: 'To the model' };

/** Oldest first, and without secrets. One that cannot be read is given as its error, so that it hides no other. */
export async function* tracesOf(store: Store | undefined, latest = Infinity): AsyncGenerator<Trace | InputError> {
  for (const id of ((await store?.ids(TRACES)) ?? []).slice(-latest)) {
    try {
      const trace = await store?.read(TRACES, id);
      if (trace) yield outgoingTrace(trace);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      yield error;
    }
  }
}

/** By its id, or by a start or an end of the id that only it has. */
export async function readTrace(store: Store | undefined, id: string): Promise<Trace> {
  const ids = ((await store?.ids(TRACES)) ?? []).filter((one) => one.startsWith(id) || one.endsWith(id));
  if (ids.length > 1) throw new InputError(`Several traces match "${id}": ${listOf(ids)}.`);
  const trace = ids[0] === undefined ? undefined : await store?.read(TRACES, ids[0]);
  if (!trace) throw new InputError(`This repository has no trace "${id}".`);
  return outgoingTrace(trace);
}

export function partsOf(trace: Trace): TracePart[] {
  const { id, agent, model, started, milliseconds, sampling, usage, ending, problem } = trace;
  const summary = [
    `${id}: ${agent}, by ${model}${sampling.temperature === undefined ? '' : ` at temperature ${sampling.temperature}`}`,
    `Started ${started}, and took ${(milliseconds / 1000).toFixed(1)} s`,
    `${usage.inputTokens} tokens sent, ${usage.outputTokens} received`,
    `Ending: ${ending}${problem ? `. ${problem}` : ''}`,
  ];
  return [{ heading: 'Trace', text: summary.join('\n') }, ...trace.messages.flatMap(partsOfMessage)];
}

function partsOfMessage(message: Message): TracePart[] {
  if (message.role === 'tool') return [{ heading: 'Tool output', text: message.text }];
  if (message.role !== 'assistant') return [{ heading: SPEAKERS[message.role], text: message.text }];
  const { reasoning, text, calls } = message;
  return [
    ...(reasoning ? [{ heading: 'The model thinks', text: reasoning }] : []),
    ...(text || calls.length === 0 ? [{ heading: 'The model says', text }] : []),
    ...calls.map(({ name, input }) => ({ heading: 'The model calls', text: [name, ...argumentsOf(input)].join('\n') })),
  ];
}

function argumentsOf(input: unknown): string[] {
  const entries: [string, unknown][] =
    typeof input === 'object' && input ? Object.entries(input) : [['input', input ?? null]];
  return entries.map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return `${name}:${text.includes('\n') ? '\n' : ' '}${text}`;
  });
}

/** All that came from a model or a repository is fenced, so none of it can become a link, an image or markup. */
export function traceMarkdown(trace: Trace): string {
  const sections = partsOf(trace).map(({ heading, text }, index) => {
    const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1);
    return `${index === 0 ? '#' : '##'} ${heading}\n\n${fence}text\n${text}\n${fence}\n`;
  });
  return sections.join('\n');
}
