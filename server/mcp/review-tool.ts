import { CRITERIA, InputError, type Reference, type SymbolImpact } from '../../core';
import { fullFinding, fullOf, requireReadable, status, tier } from './findings';
import { z } from './mcp-sdk';
import { base, clipped, repo, some, tool } from './tool';

const MOST_FINDINGS = 30;
const MOST_SYMBOLS = 15;

const reach = z.object({ count: z.int(), first: z.array(z.string()) }).optional();
const symbol = z.object({
  symbol: z.string(),
  change: z.enum(['added', 'removed', 'modified']),
  at: z.string(),
  callers: reach.describe('Absent if not searched, which is not the same as none.'),
  tests: reach.describe('The tests that reach it. They were not run.'),
});

function reachOf(references: Reference[] | undefined, count = 0): z.infer<typeof reach> {
  return references && { count, first: references.slice(0, 3).map(({ file, line }) => `${file}:${line}`) };
}

function symbolOf(impact: SymbolImpact): z.infer<typeof symbol> {
  return {
    symbol: clipped(impact.symbol),
    change: impact.change,
    at: `${impact.file}:${impact.line}`,
    callers: reachOf(impact.callers, impact.callerCount),
    tests: reachOf(impact.tests, impact.testCount),
  };
}

export const reviewTool = tool({
  name: 'review',
  title: 'Review a change',
  description:
    'Check one change for what it does beyond its job: weakened or skipped tests, callers broken by a new signature, swallowed errors, leftover debugging, stray files and the like. ' +
    'It also lists the definitions changed, with their callers and the tests that reach them. ' +
    'Call it with no arguments before you report your work as done: it then reviews the uncommitted changes or, if there are none, the current branch. ' +
    'Mend errors and warnings, and call it again. It runs no tests, and having no findings does not show that the change is right.',
  input: z.strictObject({
    issue: z.string().optional().describe('The text of the issue that the change tries to fix.'),
    candidate: z
      .string()
      .min(1)
      .optional()
      .describe('A patch file, worktree, branch, commit or range to review instead. No URLs.'),
    patch: z.string().optional().describe('A patch as text, to review instead.'),
    repo,
    base,
  }),
  output: z.object({
    status: status.describe('"ranked" means that it could be read, and was not found to fail to apply or parse.'),
    error: z.string().optional(),
    tier,
    scores: z
      .partialRecord(z.enum(CRITERIA), z.number())
      .optional()
      .describe('Each from 1 to 5, where 5 is best. One that was not examined is left out.'),
    findingCount: z.int(),
    findings: z.array(fullFinding).describe(`Gravest first, at most ${MOST_FINDINGS}.`),
    symbolCount: z.int(),
    symbols: z.array(symbol).describe(`The changed definitions, at most ${MOST_SYMBOLS}.`),
    notes: z.array(z.string()).optional(),
  }),
  async run({ issue, candidate, patch, base }, { jury, sourceOf, control }) {
    const { root, canApply } = await jury.describe();
    if (candidate !== undefined && patch !== undefined) throw new InputError('Give "candidate" or "patch", not both.');
    if ((candidate ?? patch) === undefined && !canApply)
      throw new InputError('This is no working tree of a git repository, so give "candidate" or "patch".');
    const own = patch === undefined ? { id: '.', location: root } : { id: 'patch', text: patch };
    const source = candidate === undefined ? own : await sourceOf(candidate);
    const ranking = await jury.rank({ issue, candidates: [source], base }, control);
    requireReadable(ranking);
    const [only, ...others] = ranking.candidates;
    if (!only || others.length > 0) throw new InputError(`${source.id} holds several patches. Name one, or call rank.`);
    const { error, quality, findings, impact = [] } = only;
    return {
      status: only.status,
      error: error && clipped(error),
      tier: quality?.tier,
      scores: quality?.scores,
      findingCount: findings.length,
      findings: findings.slice(0, MOST_FINDINGS).map(fullOf),
      symbolCount: impact.length,
      symbols: impact.slice(0, MOST_SYMBOLS).map(symbolOf),
      notes: some([...only.notes, ...ranking.notes].slice(0, 10).map(clipped)),
    };
  },
});
