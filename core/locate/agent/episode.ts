import * as z from 'zod/mini';
import { defineTool, type Episode, type Tool } from '../../llm/episode';
import type { SyntaxReader } from '../../repo/syntax';
import { InputError } from '../../support/errors';
import type { Location } from '../localization';
import type { Terminal } from '../../terminal/terminal';
import { checkAnswer, type CheckedAnswer } from './answer';
import {
  CALL_A_TOOL,
  FINISH_TOOL,
  LAST_TURN,
  locatorOpening,
  nothingExists,
  TERMINAL_TOOL,
  type LocatorPrompt,
} from './prompts';

export interface LocatorAnswer extends CheckedAnswer {
  /** As the model gave them. A reward is for these, and not for what they were corrected to. */
  submitted: Location[];
}

// The names and types of both tools are CodeScout's, which its released models were trained on.
export const FINISH = 'localization_finish';
const command = z.object({ command: z.string() });
const finish = z.object({
  locations: z.array(
    z.object({ file: z.string(), class_name: z.nullish(z.string()), function_name: z.nullish(z.string()) }),
  ),
});

/** The caller opens the terminal, and closes it. */
export function locatorEpisode(
  prompt: LocatorPrompt,
  terminal: Terminal,
  syntax: SyntaxReader,
): Episode<LocatorAnswer> {
  const run: Tool<LocatorAnswer> = defineTool('terminal', TERMINAL_TOOL, command, async (input, control) => ({
    output: await terminal.run(input.command, control),
  }));
  const answer: Tool<LocatorAnswer> = defineTool(FINISH, FINISH_TOOL, finish, async ({ locations }) => {
    const submitted = locations.map(({ file, class_name, function_name }) => ({
      file,
      class_name: class_name ?? undefined,
      function_name: function_name ?? undefined,
    }));
    const checked = await checkAnswer(submitted, terminal, syntax);
    if (submitted.length > 0 && checked.locations.length === 0) throw new InputError(nothingExists(checked.notes));
    return { result: { ...checked, submitted } };
  });
  return {
    agent: 'locator',
    opening: locatorOpening(prompt),
    tools: [
      { ...run, onlyReads: true },
      { spec: answer.spec, run: (input, control) => answer.run(withParsedList(input), control) },
    ],
    onText: () => Promise.resolve({ output: CALL_A_TOOL }),
    lastTurnReminder: LAST_TURN,
  };
}

/** Some servers hand over a nested list as JSON text. On the last turn, an error would lose the answer. */
function withParsedList(input: unknown): unknown {
  const written = z.object({ locations: z.string() }).safeParse(input).data?.locations;
  try {
    return written === undefined ? input : { locations: JSON.parse(written) as unknown };
  } catch {
    return input;
  }
}
