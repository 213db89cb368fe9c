import { redact, type ProbeOptions, type Question, type Ranking } from '../../core';
import { candidateFields, sourcesOf } from './candidates';
import { requireReadable } from './findings';
import { z } from './mcp-sdk';
import { base, clipped, repo, some, tool, type Tool } from './tool';

const MOST_GIVEN = 10;

export const question = z.object({
  code: z.string(),
  given: z.array(z.string()).optional().describe('The statements before it.'),
  before: z.string().describe('What the unpatched code does.'),
  options: z.array(z.object({ outcome: z.string(), candidates: z.array(z.string()) })),
});

export function questionOf({ code, given = [], baseShown, options }: Question): z.infer<typeof question> {
  return {
    code: clipped(redact(code)),
    given: some(given.slice(-MOST_GIVEN).map(redact).map(clipped)),
    before: baseShown,
    options: options.map(({ shown, candidates }) => ({ outcome: shown, candidates })),
  };
}

/** The latest ranking that this server made with probes, by the top of its repository. */
export type Searches = Map<string, Ranking>;

const questions = z
  .array(question)
  .describe('Most telling first. Ask the user which outcome they want, and take a candidate that gives it.');
const input = z.strictObject({
  issue: z.string().optional().describe('The text of the issue. Its examples are the first inputs.'),
  ...candidateFields,
  repo,
  base,
});
const output = z.object({
  inputsTried: z.int(),
  alike: z.array(z.array(z.string())).describe('The candidates, grouped by their behaviour on all those inputs.'),
  notRun: z.array(z.object({ id: z.string(), cause: z.string() })).optional(),
  questions,
  notes: z.array(z.string()).optional(),
});

export const differencesTool = (
  running: ProbeOptions,
  searches: Searches,
): Tool<z.infer<typeof input>, z.infer<typeof output>> =>
  tool({
    name: 'find_differences',
    title: 'Find where candidates behave differently',
    description:
      'Search for inputs on which several attempts behave differently, by running them in a sandbox. ' +
      'Call it before you choose among attempts that all look right. It takes up to a minute, and changes no file of the project.',
    input,
    output,
    async run({ issue, base, ...given }, visit) {
      const candidates = await sourcesOf(given, visit);
      const probe = { ...running, search: true };
      const ranking = await visit.jury.rank({ issue, candidates, base, probe, recall: true }, visit.control);
      requireReadable(ranking);
      searches.set((await visit.jury.describe()).root, ranking);
      const { tried = 0, alike = [], notRun = [], notes = [] } = ranking.behaviour ?? {};
      const asked = (ranking.questions ?? []).map(questionOf);
      return { inputsTried: tried, alike, notRun: some(notRun), questions: asked, notes: some(notes.map(clipped)) };
    },
  });

const asking = z.strictObject({ repo });
const open = z.object({
  from: z.enum(['this server', "the user's last ranking", 'nowhere']),
  questions,
});

export const questionsTool = (searches: Searches): Tool<z.infer<typeof asking>, z.infer<typeof open>> =>
  tool({
    name: 'questions',
    title: 'Read the open questions',
    description:
      'Read the questions that would settle which candidate is right: those of your last search here, or else of the ranking that the user made last. ' +
      'Only the user knows what they want, so put these to them and do not guess. It runs nothing.',
    input: asking,
    output: open,
    async run(_, { jury }) {
      const own = searches.get((await jury.describe()).root);
      const asked = own ? (own.questions ?? []) : await jury.list('questions');
      const from = own ? 'this server' : asked.length > 0 ? "the user's last ranking" : 'nowhere';
      return { from, questions: asked.map(questionOf) };
    },
  });
