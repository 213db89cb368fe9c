import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import type { Collection, Store } from '../store/store';
import type { Message, Sampling, ToolSpec, Usage } from './chat';

export const ENDINGS = ['finished', 'turn-limit', 'token-limit', 'time-limit', 'stuck', 'cancelled', 'fault'] as const;
export type Ending = (typeof ENDINGS)[number];

/** Everything that was said in one run of an agent. It names the model, and never an endpoint or a key. */
export interface Trace {
  /** Sorts by time. */
  id: string;
  agent: string;
  model: string;
  started: string;
  milliseconds: number;
  sampling: Sampling;
  tools: ToolSpec[];
  messages: Message[];
  usage: Usage;
  ending: Ending;
  /** Why it did not finish, and what would mend that. */
  problem?: string;
  result?: unknown;
}

const message = z.union([
  z.object({ role: z.enum(['system', 'user']), text: z.string() }),
  z.object({
    role: z.literal('assistant'),
    text: z.string(),
    calls: z.array(z.object({ id: z.string(), name: z.string(), input: z.unknown() })),
    reasoning: z.optional(z.string()),
  }),
  z.object({ role: z.literal('tool'), callId: z.string(), name: z.string(), text: z.string() }),
]);
const optionalNumber = z.optional(z.number());

export const usageSchema = z.object({ inputTokens: z.number(), outputTokens: z.number(), cost: optionalNumber });

export const TRACES: Collection<Trace> = {
  name: 'traces',
  format: 1,
  schema: z.object({
    id: z.string(),
    agent: z.string(),
    model: z.string(),
    started: z.string(),
    milliseconds: z.number(),
    sampling: z.object({ temperature: optionalNumber, seed: optionalNumber, maxTokens: optionalNumber }),
    tools: z.array(
      z.object({ name: z.string(), description: z.string(), parameters: z.record(z.string(), z.unknown()) }),
    ),
    messages: z.array(message),
    usage: usageSchema,
    ending: z.enum(ENDINGS),
    problem: z.optional(z.string()),
    result: z.optional(z.unknown()),
  }),
};

export function newTraceId(started: Date): string {
  return `${started.toISOString().replace(/\D/g, '').slice(0, 14)}-${randomUUID().slice(0, 8)}`;
}

/** Where the traces of some work go. */
export type TraceSink = (trace: Trace) => Promise<void>;

export function tracesIn(store: Store | undefined): TraceSink | undefined {
  return store && ((trace) => store.write(TRACES, trace.id, trace));
}
