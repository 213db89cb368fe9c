import * as z from 'zod/mini';
import { defineTool, type Tool } from '../../llm/episode';
import { asData } from '../../llm/template';
import type { Trace } from '../../llm/trace';
import { InputError } from '../../support/errors';
import { excerpt } from '../../support/text';
import type { TrialOptions } from '../../checkout/options';
import type { Difference } from '../distinction';
import { runTargeted, takesSelector, withSelector } from '../tests/targeted';
import type { CodeReader, Fitted } from './code-reader';
import type { Entrant } from './judgement';
import { numberedText } from './patch-text';
import { traceText } from './prompts';

/** All that the grader can look at. Its patches are numbered from 1. */
export interface GradingWorkspace {
  issue: string;
  entrants: readonly Entrant[];
  traces: ReadonlyMap<Entrant, Trace>;
  reader: CodeReader;
  /** What the user approved. Without a test command, nothing can be run. */
  trial?: TrialOptions;
  differences?: readonly Difference[];
  contextTokens?: number;
}

const MOST_TEST_RUNS = 8;
const LONGEST_LINE = 400;

const patchNumber = z.coerce.number();
const startLine = z.nullish(z.coerce.number());
const version = {
  patch: patchNumber,
  before: z
    .nullish(z.boolean())
    .register(z.globalRegistry, { description: 'true for the code as it was before this patch' }),
};

export function entrantAt({ entrants }: GradingWorkspace, patch: number): Entrant {
  const entrant = entrants[patch - 1];
  if (!entrant) throw new InputError(`There is no patch ${patch}. They are numbered from 1 to ${entrants.length}.`);
  return entrant;
}

/** The tools that gather evidence. One is offered only where it has something to work on. `room` is for one output. */
export function evidenceTools(workspace: GradingWorkspace, room: number): Tool<never>[] {
  const { entrants, traces, reader, trial } = workspace;
  const codeOf = ({ patch, before }: { patch: number; before?: boolean | null }): Fitted => {
    const { fitted } = entrantAt(workspace, patch);
    if (!fitted) throw new InputError(`Only the text of patch ${patch} is at hand.`);
    return before ? { ...fitted, changes: [] } : fitted;
  };
  const page = (
    label: string,
    lines: readonly string[],
    start?: number | null,
    end?: number | null,
  ): { output: string } => {
    const first = Math.max(1, Math.floor(start ?? 1));
    if (first > lines.length)
      return { output: lines.length ? `It has only ${lines.length} lines.` : 'Nothing was found.' };
    const shown: string[] = [];
    const last = Math.min(lines.length, end && end >= first ? end : Infinity);
    for (let size = 0; size < room && first + shown.length <= last; size += (shown.at(-1)?.length ?? 0) + 1) {
      const line = lines[first + shown.length - 1] ?? '';
      shown.push(line.length > LONGEST_LINE ? excerpt(line, LONGEST_LINE) : line);
    }
    const next = first + shown.length;
    const more = next <= last ? `\nThere are ${lines.length} lines. Go on with start_line ${next}.` : '';
    return { output: asData(label, shown.join('\n')) + more };
  };

  const readPatch: Tool<never> = defineTool(
    'read_patch',
    'Shows a patch.',
    z.object({ patch: patchNumber, start_line: startLine }),
    (input) => page('patch', numberedText(entrantAt(workspace, input.patch).patch).split('\n'), input.start_line),
  );
  const view: Tool<never> = defineTool(
    'view',
    'Shows a file of the repository as it is after a patch, or a range of its lines, or lists a folder.',
    z.object({ ...version, path: z.string(), start_line: startLine, end_line: startLine }),
    async (input) => {
      const code = codeOf(input);
      const folder = `${input.path.replace(/^\.(\/|$)|\/$/g, '')}/`.replace(/^\/$/, '');
      const below = [...(await reader.paths(code))].filter((path) => path.startsWith(folder));
      const names = new Set(below.map((path) => path.slice(folder.length).replace(/\/.*/s, '/')));
      if (names.size > 0) return page('folder', [...names], input.start_line);
      const source = await reader.text(code, input.path);
      const lines = Array.from({ length: source.lineCount }, (_, index) => `${index + 1} ${source.line(index + 1)}`);
      return page('file', lines, input.start_line, input.end_line);
    },
  );
  const search: Tool<never> = defineTool(
    'search',
    'Finds the lines that hold an exact text, in the repository as it is after a patch.',
    z.object({ ...version, text: z.string(), start_line: startLine }),
    async (input, { signal }) =>
      page('matches', await reader.search(codeOf(input), input.text, signal), input.start_line),
  );
  const readTrace: Tool<never> = defineTool(
    'read_trace',
    'Shows the steps by which a patch was written.',
    z.object({ patch: patchNumber, start_line: startLine }),
    (input) => {
      const trace = traces.get(entrantAt(workspace, input.patch));
      if (!trace) throw new InputError(`Patch ${input.patch} has no trace.`);
      return page('trace', traceText(trace).split('\n'), input.start_line);
    },
  );
  const testTool = (options: TrialOptions, test: string): Tool<never> => {
    let runs = 0;
    const selector = takesSelector(test)
      ? ' To run fewer, give a selector: the path of a test file, which ::name may follow.'
      : ' It takes no selector.';
    return defineTool(
      'run_tests',
      `Runs the project's test command on the code after a patch, at most ${MOST_TEST_RUNS} times in all.${selector}`,
      z.object({ ...version, selector: z.nullish(z.string()) }),
      async (input, control) => {
        const code = codeOf(input);
        const command = input.selector ? withSelector(test, input.selector, await reader.paths(code)) : test;
        if (++runs > MOST_TEST_RUNS)
          throw new InputError(`The tests have run ${MOST_TEST_RUNS} times, which is the limit.`);
        control.onProgress?.(
          `Testing ${input.before ? 'the base of ' : ''}${entrantAt(workspace, input.patch).ids[0] ?? ''} for the grader`,
        );
        const told = await runTargeted(
          code.base.origin,
          code.changes,
          { ...options, test: command },
          { ...control, room },
        );
        return { output: asData('test-output', told) };
      },
    );
  };

  const hasFiles = entrants.some(({ fitted }) => fitted);
  return [
    ...(hasFiles ? [view, search].map((tool) => ({ ...tool, onlyReads: true })) : []),
    readPatch,
    ...(traces.size > 0 ? [readTrace] : []),
    ...(hasFiles && trial?.test !== undefined ? [testTool(trial, trial.test)] : []),
  ];
}
