import { type Fact, type ProbeOptions, type RankedCandidate, type Ranking, type Section } from '../../core';
import { cellWords, factsOn, firstCells, grouped, outcomesOf, rowRemark, standingOf } from '../protocol/evidence';
import { candidateFields, sourcesOf } from './candidates';
import { briefFinding, briefOf, requireReadable, status, tier } from './findings';
import { z } from './mcp-sdk';
import { probeFile } from './probe-tool';
import { question, questionOf, type Searches } from './question-tools';
import { base, clipped, repo, rounded, some, tool, type Tool } from './tool';

const MOST_DETAILED = 10;
const MOST_OF_EACH = 3;
const MOST_ROWS = 10;

const candidate = z.object({
  id: z.string(),
  rank: z.int().describe('Tied and identical candidates share one.'),
  chance: z.string().describe('What to tell the user: a percentage, or words where none is calibrated.'),
  probability: z.number().describe('That it fixes the issue.'),
  calibrated: z.boolean().describe('If false, trust the order more than the probability.'),
  status,
  error: z.string().optional(),
  tier,
  identicalTo: z.array(z.string()).optional(),
  findingCount: z.int(),
  does: z.string().optional().describe(`This and the rest are given for the first ${MOST_DETAILED}.`),
  reasons: z.array(z.string()).optional().describe('What each kind of evidence says of it.'),
  findings: z.array(briefFinding).optional().describe('The gravest. The review tool gives the others.'),
  notes: z.array(z.string()).optional(),
});

const section = z.object({
  title: z.string(),
  says: z.array(z.string()),
  table: z.array(z.object({ subject: z.string(), outcomes: z.array(z.string()) })).optional(),
});

function factLines(facts: readonly Fact[]): string[] {
  return facts.flatMap(({ label, level, cells }) =>
    level === 'detail' ? [] : firstCells(cells, MOST_OF_EACH).map((cell) => clipped(`${label}: ${cellWords(cell)}`)),
  );
}

function sectionOf({ title, summary, facts = [], table, notes }: Section, ranking: Ranking): z.infer<typeof section>[] {
  const { caption, rows = [] } = table ?? {};
  const shown = rows.slice(0, MOST_ROWS).map((row) => ({
    subject: clipped(cellWords({ ...row.subject, aside: rowRemark(row) })),
    outcomes: grouped(outcomesOf(row, ranking)).map(
      ({ names, cell }) => `${names.join(', ')}: ${clipped(cellWords(cell))}`,
    ),
  }));
  const about = caption && `${caption}: ${shown.length} of ${rows.length} are in the table.`;
  const says = [summary, ...factLines(facts.slice(0, MOST_DETAILED)), about, ...notes].flatMap((text) =>
    text ? clipped(text) : [],
  );
  return says.length ? [{ title, says, table: some(shown) }] : [];
}

function candidateOf(one: RankedCandidate, index: number, ranking: Ranking): z.infer<typeof candidate> {
  const { id, rank, calibrated, error, quality, findings } = one;
  const few = <T>(items: T[]): T[] => items.slice(0, index < MOST_DETAILED ? MOST_OF_EACH : 0);
  return {
    id,
    rank,
    chance: standingOf(one),
    probability: rounded(one.probability),
    calibrated,
    status: one.status,
    error: error && clipped(error),
    tier: quality?.tier,
    identicalTo: some(few(one.identicalTo)),
    findingCount: findings.length,
    does: index < MOST_DETAILED ? one.does && clipped(one.does) : undefined,
    reasons: index < MOST_DETAILED ? some(factLines(factsOn(ranking, one))) : undefined,
    findings: some(few(findings).map(briefOf)),
    notes: some(few(one.notes).map(clipped)),
  };
}

const answer = z.object({
  summary: z.string(),
  tossUp: z.boolean().describe('The best is not clearly ahead.'),
  noneLooksRight: z.boolean(),
  candidates: z.array(candidate),
  evidence: z.array(section).optional().describe('What each kind of evidence says of the group.'),
  questions: z
    .array(question)
    .optional()
    .describe(
      'Inputs on which they differ, most telling first. Ask the user which outcome they want, and take a candidate that gives it.',
    ),
  notes: z.array(z.string()).optional(),
});

export function answerOf(ranking: Ranking): z.infer<typeof answer> {
  const { summary, tossUp, noneLooksRight, notes } = ranking;
  const candidates = ranking.candidates.map((one, index) => candidateOf(one, index, ranking));
  const evidence = some(ranking.evidence.flatMap((one) => sectionOf(one, ranking)));
  const questions = some((ranking.questions ?? []).slice(0, MOST_OF_EACH).map(questionOf));
  return { summary, tossUp, noneLooksRight, candidates, evidence, questions, notes: some(notes) };
}

const input = z.strictObject({
  issue: z.string().optional().describe('The text of the issue that they all try to fix. It improves the order.'),
  ...candidateFields,
  repo,
  base,
});
const probingInput = input.extend({
  probe: z
    .boolean()
    .optional()
    .describe('Find inputs on which they behave differently, by running them. It takes up to a minute.'),
  probeFiles: z.array(probeFile).max(MOST_ROWS).optional().describe('Scripts of your own to run on each.'),
});

/** Only with `running`, the user's choices of how code may run, can a call ask for probes. */
export const rankTool = (
  running: ProbeOptions | undefined,
  searches: Searches,
): Tool<z.infer<typeof probingInput>, z.infer<typeof answer>> =>
  tool<z.infer<typeof probingInput>, z.infer<typeof answer>>({
    name: 'rank',
    title: 'Rank candidate patches',
    description:
      'Order several attempts at the same issue, best first, with the probability that each is right, the reasons and its gravest findings. ' +
      'Call it when you have two or more patches, branches or worktrees and must pick one. For a single change, call review. ' +
      'It compares the attempts with each other and checks that they apply and parse. It runs no tests and cannot spot a mistake that all share, so test the winner. It applies nothing.',
    input: running ? probingInput : input,
    output: answer,
    async run({ issue, base, probe: search, probeFiles: files = [], ...given }, visit) {
      const candidates = await sourcesOf(given, visit);
      const probe = running && (search === true || files.length > 0) ? { ...running, search, files } : undefined;
      // This leaves alone the user's last ranking, which their next apply and choice refer to.
      const ranking = await visit.jury.rank({ issue, candidates, base, probe, recall: true }, visit.control);
      requireReadable(ranking);
      if (probe) searches.set((await visit.jury.describe()).root, ranking);
      return answerOf(ranking);
    },
  });
