import * as z from 'zod/mini';
import type { FailedAttempt, GeneratedCandidate } from '../authors/generate';
import type { JudgeReport } from '../evidence/judges/judgement';
import { usageSchema } from '../llm/trace';
import type { LocatorRun } from '../locate/localization';

export const modelRunSchema = z.object({
  role: z.enum(['locator', 'generator', 'judge']),
  model: z.string(),
  usage: usageSchema,
  milliseconds: z.optional(z.number()),
  traces: z.array(z.string()),
  /** Shared by the attempts that were asked for together. */
  batch: z.optional(z.string()),
  /** The id of the candidate that it wrote. */
  candidate: z.optional(z.string()),
  diagnosis: z.optional(z.string()),
  /** The id of the candidate that it improved on. */
  refines: z.optional(z.string()),
  /** Why it did not finish, and what would mend that. */
  problem: z.optional(z.string()),
  isCancelled: z.optional(z.boolean()),
});

/** Some work that a language model did for a case. */
export type ModelRun = z.infer<typeof modelRunSchema>;

export function generatorRun(attempt: GeneratedCandidate | FailedAttempt, batch: string, refines?: string): ModelRun {
  const { model, usage, milliseconds, traceId, problem, ending } = attempt;
  const written = 'id' in attempt ? { candidate: attempt.id, diagnosis: attempt.diagnosis } : {};
  const isCancelled = ending === 'cancelled' || undefined;
  return {
    role: 'generator',
    model,
    usage,
    milliseconds,
    traces: [traceId],
    batch,
    refines,
    problem,
    isCancelled,
    ...written,
  };
}

export function locatorRun({ model, usage, trace, problem }: LocatorRun): ModelRun {
  return { role: 'locator', model, usage, traces: trace === undefined ? [] : [trace], problem };
}

export function judgeRun({ model, usage, traces, problem }: JudgeReport): ModelRun {
  return { role: 'judge', model, usage, traces, problem };
}
