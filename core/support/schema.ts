import * as z from 'zod/mini';
import { InputError } from './errors';

/** Checks data from outside, and names the field at fault. */
export function parseWith<T>(schema: z.ZodMiniType<T>, value: unknown, where: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const field = issue?.path.length ? `"${issue.path.join('.')}"` : 'the record';
  throw new InputError(`${where}: ${field} ${issue ? problemOf(issue) : 'is not valid'}`);
}

function problemOf(issue: z.core.$ZodIssue): string {
  if (issue.code === 'invalid_type') return `must be of type ${issue.expected}`;
  if (issue.code === 'invalid_value')
    return `must be ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}`;
  if (issue.code === 'unrecognized_keys') return `has the unknown field "${issue.keys[0] ?? ''}"`;
  if (issue.code === 'too_small' && issue.origin === 'number' && issue.inclusive)
    return `must be at least ${issue.minimum}`;
  if (issue.code === 'too_big' && issue.origin === 'number' && issue.inclusive)
    return `must be at most ${issue.maximum}`;
  return 'is not valid';
}

/** A field that may be left out, or be null, which is how Python leaves one out. */
export function optional<T>(schema: z.ZodMiniType<T>): z.ZodMiniOptional<z.ZodMiniType<T | undefined>> {
  return z.optional(
    z.pipe(
      z.nullable(schema),
      z.transform((value) => value ?? undefined),
    ),
  );
}
