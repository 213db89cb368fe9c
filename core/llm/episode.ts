import * as z from 'zod/mini';
import { InputError } from '../support/errors';
import type { Control } from '../support/progress';
import { parseWith } from '../support/schema';
import { listOf } from '../support/text';
import type { Ground, Message, ToolCall, ToolSpec } from './chat';

/** What the model is told, or the end of the episode. */
export type Step<Result> = { output: string } | { result: Result };

export interface Tool<Result> {
  spec: ToolSpec;
  /** It reads the repository, so a coding agent, which has tools of its own for that, is not offered it. */
  onlyReads?: boolean;
  /** An `InputError` goes back to the model, which can then do better. */
  run(input: unknown, control: Control): Promise<Step<Result>>;
}

/** One task for an agent. It knows no model, so that the editor and a trainer can both drive it. */
export interface Episode<Result> {
  /** Names the agent in traces. */
  agent: string;
  opening: Message[];
  ground?: Ground;
  tools: Tool<Result>[];
  /** Takes a reply that calls no tool. */
  onText(text: string, control: Control): Promise<Step<Result>>;
  /** Said before the last turn. */
  lastTurnReminder?: string;
  /** What can be kept of an episode that a limit or a fault ended. */
  salvage?(): Result | undefined;
}

export function defineTool<Input, Result>(
  name: string,
  description: string,
  schema: z.ZodMiniType<Input>,
  run: (input: Input, control: Control) => Step<Result> | Promise<Step<Result>>,
): Tool<Result> {
  const parameters: Record<string, unknown> = z.toJSONSchema(schema, { io: 'input' });
  delete parameters.$schema;
  const takes = Object.keys(parameters.properties ?? {}).join(', ');
  return {
    spec: { name, description, parameters },
    // Only the first fault is named, and a weak model that mixes its tools up needs to hear what this one takes.
    run: async (input, control) => run(parseWith(schema, input ?? {}, `The arguments of ${name} (${takes})`), control),
  };
}

export async function callTool<Result>(
  episode: Episode<Result>,
  call: ToolCall,
  control: Control,
): Promise<Step<Result>> {
  const tool = episode.tools.find(({ spec }) => spec.name === call.name);
  const names = episode.tools.map(({ spec }) => spec.name);
  if (!tool) return { output: `Error: there is no such tool. There are ${listOf(names, names.length)}.` };
  try {
    return await tool.run(call.input, control);
  } catch (error) {
    if (error instanceof InputError) return { output: `Error: ${error.message}` };
    throw error;
  }
}
