import type * as z from 'zod/mini';
import { InputError } from './errors';

/** Checks data from outside, and names the field at fault. */
export function parseWith<T>(schema: z.ZodMiniType<T>, value: unknown, where: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const field = issue?.path.length ? `"${issue.path.join('.')}"` : 'the record';
  const problem = issue?.code === 'invalid_type' ? `must be of type ${issue.expected}` : 'is not valid';
  throw new InputError(`${where}: ${field} ${problem}`);
}
