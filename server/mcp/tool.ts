import type { Control } from '../../core';
import { z } from './mcp-sdk';
import type { Visit } from './scope';

export interface Tool<Input extends { repo?: string }, Output extends Record<string, unknown>> {
  name: string;
  title: string;
  description: string;
  input: z.ZodType<Input>;
  output: z.ZodType<Output>;
  run: (input: Input, call: Visit & { control: Control }) => Promise<NoInfer<Output>>;
}

/** Checks `run` against the schemas. */
export function tool<Input extends { repo?: string }, Output extends Record<string, unknown>>(
  definition: Tool<Input, Output>,
): Tool<Input, Output> {
  return definition;
}

export const repo = z
  .string()
  .optional()
  .describe(
    'The absolute path of the repository or worktree. Needed only if the server has several folders, or to work in another worktree.',
  );

export const base = z
  .string()
  .optional()
  .describe('The git revision that the changes are compared with. HEAD by default.');

const LONGEST_TEXT = 300;

export function clipped(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).toWellFormed()}…` : text;
}

export function rounded(probability: number): number {
  return Number(probability.toFixed(3));
}

/** An empty list is left out, since every word costs the agent context. */
export function some<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}
