import type { Message } from '../../llm/chat';
import { asData, DATA_WARNING, roomFor, shortened } from '../../llm/template';
import { plural } from '../../support/text';
import { COMMAND_NAMES, ROOT } from '../../terminal/terminal';

export interface LocatorPrompt {
  issue: string;
  turns: number;
  callsPerTurn: number;
  contextTokens?: number;
  /** A coding agent searches with its own tools. */
  isAgent?: boolean;
}

export function locatorOpening({ issue, turns, callsPerTurn, contextTokens, isAgent }: LocatorPrompt): Message[] {
  const searching = `Look around with the terminal tool, then answer with the localization_finish tool. You have ${plural(turns, 'turn')}, the answer included, and may make up to ${callsPerTurn} calls in each. Search first, as in \`rg -n 'name' -t py\`, then read only the lines that matter, as in \`sed -n '40,120p' FILE\`.`;
  const system = `You find the code that must be edited to resolve an issue. You do not write the fix.

${isAgent ? 'Look around, then answer with localization_finish.' : searching}

Give one location for each place to edit:
- in a method: file, class_name and function_name
- in a function outside any class: file and function_name
- a new method or attribute of a class: file and class_name
- imports, globals, or a new function or class: the file alone

Name only what exists and must change, and leave out tests. Write paths from the top of the repository.

${DATA_WARNING}`;
  const data = asData('issue', shortened(issue, roomFor(0.25, contextTokens)));
  return [
    { role: 'system', text: system },
    {
      role: 'user',
      text: isAgent
        ? data
        : `${data}\n\nThe repository is at ${ROOT}. Call terminal to search it for the code behind this issue.`,
    },
  ];
}

export const TERMINAL_TOOL = `Runs a command line in the repository, read-only. It has pipes, && and globs, and only these commands: ${COMMAND_NAMES.join(', ')}.`;
export const FINISH_TOOL = 'Gives your answer, the places to edit, and ends the task.';
export const LAST_TURN = 'This is your last turn. Call localization_finish now, with the best locations that you have.';
export const CALL_A_TOOL = 'Call a tool: terminal to look around, or localization_finish to answer.';

export function nothingExists(notes: readonly string[]): string {
  return `None of these is in the repository. ${notes.slice(0, 3).join(' ')} Use paths that the terminal has shown.`;
}
