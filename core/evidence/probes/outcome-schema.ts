import * as z from 'zod/mini';
import type { Outcome } from './script';

const text = z.optional(z.string());

/** For an outcome that a runner reports, or that was stored. */
export const outcomeSchema: z.ZodMiniType<Outcome> = z.object({
  value: text,
  printed: text,
  raises: z.optional(z.object({ type: z.string(), message: z.string() })),
  changes: text,
  ends: text,
  notRun: text,
});
