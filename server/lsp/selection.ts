import * as z from 'zod/mini';
import { InputError, type Selection } from '../../core';
import type { SelectionParams } from '../protocol';

const names = z.optional(z.array(z.string()));
const schema = z.object({
  picks: z.array(z.object({ candidate: z.string(), files: names, hunks: names })),
  branch: z.optional(z.string()),
  message: z.optional(z.string()),
});

export function selectionOf({ selection }: SelectionParams): Selection {
  const { data } = schema.safeParse(selection);
  if (!data) throw new InputError('The request needs a selection with picks, each naming a candidate.');
  return data;
}
