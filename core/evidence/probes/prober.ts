import * as z from 'zod/mini';
import type { Ground, Message } from '../../llm/chat';
import { defineTool, type Episode, type Step } from '../../llm/episode';
import { asData, DATA_WARNING, roomFor, shortened } from '../../llm/template';
import { InputError } from '../../support/errors';
import { excerpt } from '../../support/text';
import { abridged } from './abridge';
import { codeOf, type Input } from './input';
import type { LanguageName } from './script';
import { sourceOf, textOf } from './script';

/** What a prober works with. Its patches are numbered from 1. */
export interface ProberBench {
  issue: string;
  language: LanguageName;
  /** The source edit of each candidate. */
  patches: readonly string[];
  /** An input that is known to run, which shows how the project is imported. */
  example?: Input;
  ground?: Ground;
  /** The places of the candidates that still behave alike, in groups of two or more. */
  alike(): number[][];
  split(text: string): Promise<string[]>;
  /** Keeps the statements on which the candidates differ for good. */
  run(statements: string[]): Promise<{ inputs: Input[]; problem?: string }>;
}

export const PROBER_TURNS = 6;
const MOST_STATEMENTS = 40;
const ROOM = { issue: 0.15, patches: 0.35, output: 0.06 };
const NAMES: Record<LanguageName, string> = {
  python: 'Python',
  javascript: 'JavaScript or TypeScript',
  go: 'Go',
  shell: 'shell',
};
const ASSERTION = /^\s*(assert\b|self\.assert|(await )?expect\(|console\.assert)/m;
const READS_SOURCE =
  /\bgetsource|__code__|\bdis\.|\b(open|readFileSync|ReadFile)\([^)]*(__file__|\.(py|[cm]?[jt]s|go)\b)/;
const FENCED = /```[\w+-]*\n([^]*?)```/g;
const GO_ON = 'Call run_probe with a script, or finish if you can think of no input on which they differ.';

/** A model looks for inputs on which patches differ. It supplies inputs, and never the values that are wanted. */
export function proberEpisode(bench: ProberBench, contextTokens?: number): Episode<true> {
  const probe = async (code: string): Promise<Step<true>> => {
    const statements = await bench.split(code);
    if (statements.length > MOST_STATEMENTS)
      throw new InputError(`A script has at most ${MOST_STATEMENTS} statements.`);
    if (READS_SOURCE.test(code))
      throw new InputError('Call the code. How it is written is no difference of behaviour.');
    if (statements.some((one) => ASSERTION.test(one)))
      throw new InputError('Write each call as a bare expression, without assertions. The user says what is right.');
    const { inputs, problem } = await bench.run(statements);
    const alike = bench.alike();
    if (alike.length === 0) return { result: true };
    const seen = inputs.map(rowText).join('\n') || (problem ?? 'No statement had a value. End with bare expressions.');
    return {
      output: `${asData('outcomes', shortened(seen, roomFor(ROOM.output, contextTokens)))}\n${alikeText(alike)}`,
    };
  };
  const help = 'Runs a script on the unpatched code and on every patch, and shows what each statement does.';
  return {
    agent: 'prober',
    opening: openingOf(bench, contextTokens),
    ground: bench.ground,
    tools: [
      defineTool('finish', 'Ends the work.', z.object({}), (): Step<true> => ({ result: true })),
      defineTool('run_probe', help, z.object({ code: z.string() }), ({ code }) => probe(code)),
    ],
    // A model that calls no tools still writes code.
    async onText(text) {
      const code = [...text.matchAll(FENCED)].map(([, block]) => block).join('\n');
      if (code.trim() === '') return { output: GO_ON };
      return probe(code).catch((error: unknown) => {
        if (error instanceof InputError) return { output: `Error: ${error.message}` };
        throw error;
      });
    },
  };
}

function openingOf(bench: ProberBench, contextTokens: number | undefined): Message[] {
  const { issue, language, patches, example } = bench;
  const system = [
    'You find inputs on which rival patches for one issue behave differently. Compare their code, and aim at the cases that one handles and another does not.',
    `Write short ${NAMES[language]} scripts that run at the top of the project: imports, then one bare call on each line. Prefer plain inputs that a user could meet. Write no assertions and no expected values.`,
    DATA_WARNING,
  ];
  const room = roomFor(ROOM.patches, contextTokens) / patches.length;
  const user = [
    issue.trim() && `The issue:\n${asData('issue', shortened(issue.trim(), roomFor(ROOM.issue, contextTokens)))}`,
    ...patches.map((patch, at) => `Patch ${at + 1}:\n${asData('patch', shortened(patch, Math.floor(room)))}`),
    example && `This script is known to run:\n${asData('script', excerpt(sourceOf(example.script), 1200))}`,
    `${alikeText(bench.alike())} Call run_probe with a script that tells them apart.`,
  ];
  return [
    { role: 'system', text: system.join('\n') },
    { role: 'user', text: user.filter(Boolean).join('\n\n') },
  ];
}

function alikeText(groups: readonly number[][]): string {
  const named = groups.map((group) => `patches ${group.map((at) => at + 1).join(', ')}`);
  return `These behave alike so far: ${named.join('; ')}.`;
}

function rowText(input: Input): string {
  const all = [input.base, ...input.outcomes];
  const [before, ...texts] = abridged(all.map(textOf)).map((text, at) => {
    const message = all[at]?.raises?.message;
    return message ? `${text} (${excerpt(message, 160)})` : text;
  });
  const sides = [...new Set(texts)].map((text) => {
    const places = texts.flatMap((one, at) => (one === text ? at + 1 : []));
    return `  ${places.length === texts.length ? 'all patches' : `patch ${places.join(', ')}`}: ${text}`;
  });
  return [excerpt(codeOf(input), 200), `  before: ${before ?? ''}`, ...sides].join('\n');
}
