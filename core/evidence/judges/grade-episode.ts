import * as z from 'zod/mini';
import { defineTool, type Episode } from '../../llm/episode';
import { roomFor, shortened } from '../../llm/template';
import type { Quality } from '../review/assessment';
import { CRITERIA, SEVERITIES, type Criterion, type Observation } from '../review/finding';
import { qualityFrom } from '../review/quality';
import { MODEL_RULE } from '../review/rules';
import { withoutSecrets } from '../review/rules/secret';
import { InputError } from '../../support/errors';
import { excerpt, listOf } from '../../support/text';
import { citedLines } from './citations';
import { differencesText, type Pick } from './differences';
import { entrantAt, evidenceTools, type GradingWorkspace } from './grade-tools';
import { numberedText } from './patch-text';
import { ASK_FOR_GRADES, gradePrompt, LAST_TURN } from './prompts';

export interface Grade {
  quality: Quality;
  reasoning: string;
  observations: Observation[];
  /** Why each of the other findings cites no real line. */
  miscited: string[];
  regresses: boolean;
}

export interface Grades {
  /** One for each patch, in order. */
  grades: Grade[];
  picks: Pick[];
}

// Shares of the window. The rest is for what the grader reads and says.
const ROOM = { issue: 0.15, patches: 0.35, output: 0.06 };
const MOST_FINDINGS = 20;
/** After this many, the grades count without the findings that still cite nothing. */
const MOST_CORRECTIONS = 1;
const KINDS = ['rewrite', 'workaround', 'regression'];

const score = z.coerce.number().check(z.gte(1), z.lte(5));
// A finding that is not quite in form must not cost the grades, so its words are checked afterwards.
const oneOf = (words: readonly string[]): z.ZodMiniType<string | null | undefined> =>
  z.nullish(z.string()).register(z.globalRegistry, { description: `One of: ${words.join(', ')}` });
const lineOrRange = z.nullish(z.union([z.number(), z.string()]));
const wanted = z.nullish(z.array(z.object({ input: z.coerce.number(), outcome: z.string() })));
const finding = z.object({
  file: z.nullish(z.string()),
  line: lineOrRange,
  end_line: lineOrRange,
  message: z.string(),
  criterion: oneOf(CRITERIA.map((criterion) => criterion.replace('-', '_'))),
  severity: oneOf(SEVERITIES),
  kind: oneOf(KINDS),
});
const grade = z.object({
  patch: z.coerce.number(),
  reason: z.nullish(z.string()),
  findings: z.nullish(z.array(finding)),
  approach: score,
  precision: score,
  minimality: score,
  side_effects: score,
  consistency: score,
});

const submission = z.object({ grades: z.array(grade) });

/** Gagar (arXiv 2609.32577): one agent grades all patches of an issue. */
export function gradeEpisode(workspace: GradingWorkspace): Episode<Grades> {
  const { issue, entrants, traces, contextTokens } = workspace;
  const exhibits = entrants.map((entrant) => {
    const text = numberedText(entrant.patch);
    const fits = text.length <= roomFor(ROOM.patches, contextTokens) / entrants.length;
    return { ...entrant, text: fits ? text : undefined, hasTrace: traces.has(entrant) };
  });
  const ids = entrants.map((one) => one.ids);
  const differences = differencesText(workspace.differences ?? [], ids);
  const submissions: Grades[] = [];
  const submit = defineTool(
    'submit_grades',
    'Ends the work, with one grade for every patch: a short reason, findings, and five scores from 1 to 5.',
    differences ? z.extend(submission, { wanted }) : submission,
    async ({ grades, wanted: picks }: z.infer<typeof submission> & { wanted?: Pick[] | null }) => {
      for (const { patch } of grades) entrantAt(workspace, patch);
      const amiss = entrants.flatMap((_, index) =>
        grades.filter(({ patch }) => patch === index + 1).length === 1 ? [] : String(index + 1),
      );
      if (amiss.length > 0)
        throw new InputError(
          `Submit all grades together, exactly one for each patch. Check patch ${listOf(amiss, 20)}.`,
        );
      const inOrder = grades.toSorted((a, b) => a.patch - b.patch);
      const all = await Promise.all(inOrder.map((one) => checked(one, workspace)));
      const result = { grades: withRegressionsBelow(all), picks: picks ?? [] };
      const miscited = all.flatMap((one, at) => one.miscited.map((why) => `Patch ${at + 1}, ${why}`));
      if (miscited.length === 0 || submissions.push(result) > MOST_CORRECTIONS) return { result };
      throw new InputError(`Mend these findings, and submit all grades again.\n${miscited.slice(0, 10).join('\n')}`);
    },
  );
  return {
    agent: 'grade',
    opening: gradePrompt(shortened(issue, roomFor(ROOM.issue, contextTokens)), exhibits, differences),
    ground: entrants[0]?.fitted?.base.origin,
    salvage: () => submissions.at(-1),
    tools: [...evidenceTools(workspace, roomFor(ROOM.output, contextTokens)), submit],
    onText: () => Promise.resolve({ output: ASK_FOR_GRADES }),
    lastTurnReminder: LAST_TURN,
  };
}

async function checked(given: z.infer<typeof grade>, workspace: GradingWorkspace): Promise<Grade> {
  const entrant = entrantAt(workspace, given.patch);
  const findings = given.findings?.slice(0, MOST_FINDINGS) ?? [];
  const observations: Observation[] = [];
  const kinds = new Set<string | null | undefined>();
  const miscited: string[] = [];
  for (const [at, { message, criterion, severity, kind, ...place }] of findings.entries()) {
    const cited = await citedLines(entrant, place, workspace.reader).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      miscited.push(`finding ${at + 1}: ${error.message}`);
    });
    if (!cited || message.trim() === '') continue;
    kinds.add(kind);
    observations.push({
      rule: MODEL_RULE.name,
      severity: SEVERITIES.find((known) => known === severity) ?? MODEL_RULE.severity,
      criterion: CRITERIA.find((known) => known === criterion?.replace(/[_ ]/, '-')) ?? MODEL_RULE.criterion,
      file: cited.file,
      line: cited.line,
      endLine: cited.endLine,
      message: tidied(message, 500),
      evidence: tidied(cited.text, 200) || cited.file,
    });
  }
  const all = { ...given, 'side-effects': given.side_effects };
  const scores = Object.fromEntries(CRITERIA.map((name) => [name, Math.round(all[name])])) as Record<Criterion, number>;
  const regresses = kinds.has('regression') || !!entrant.trial?.broken.length;
  return {
    quality: qualityFrom(scores, { isUnfit: kinds.has('rewrite') || kinds.has('workaround'), regresses }),
    reasoning: tidied(given.reason ?? '', 2000),
    observations,
    miscited,
    regresses,
  };
}

/** Ruling out the first tier is not enough, as a correct rival with one blemish is in the second too. */
function withRegressionsBelow(grades: readonly Grade[]): Grade[] {
  const hasSecondTier = grades.some(({ regresses, quality }) => !regresses && quality.tier === 2);
  return grades.map((one) => (one.regresses && hasSecondTier ? { ...one, quality: { ...one.quality, tier: 3 } } : one));
}

function tidied(text: string, most: number): string {
  return excerpt(withoutSecrets(text.slice(0, 2 * most + 1000)).replace(/\s+/g, ' '), most);
}
