import { consult, type JudgeContext } from '../evidence/judges/consult';
import type { Entrant, Judgement, JudgeReport, JudgeRequest } from '../evidence/judges/judgement';
import type { Assessment } from '../evidence/review/assessment';
import { readRuleSettings, type RuleSettings } from '../evidence/review/config';
import type { Observation } from '../evidence/review/finding';
import { assess, inFindingOrder } from '../evidence/review/review';
import { reviewerDirectedText } from '../evidence/review/rules/reviewer-directed-text';
import type { CandidateTrial } from '../evidence/tests/report';
import type { Examined } from '../evidence/examine';
import { inRankOrder, type Merits } from './order';

/** A candidate with all the evidence on it. */
export interface Entry extends Merits {
  own: Examined;
  assessment?: Assessment;
  tried?: CandidateTrial;
  judgement?: Judgement;
}

const UNGRADED = { tier: 3, score: 0 } as const;
const ADDRESSES_THE_JUDGE = 'It holds text that is addressed to a reviewer, so the judge cannot lift it above a rival.';

/** Has a language model judge the embedded ranking's candidates, and orders them again. */
export async function withSecondOpinion<T extends Entry>(
  issue: string,
  entries: readonly T[],
  request: JudgeRequest,
  context: JudgeContext & { dismissed: ReadonlySet<string> },
): Promise<{ entries: (T & { rank: number })[]; report: JudgeReport }> {
  const entrants = entrantsOf(entries);
  const { report, judgements, observations } = await consult(issue, [...entrants.values()], request, context);
  const worstEffect = Math.min(0, ...[...judgements.values()].map(({ effect = 0 }) => effect));

  const judged: T[] = [];
  for (const entry of entries) {
    const entrant = entry.status === 'ranked' ? entrants.get(entry.own.hash) : undefined;
    let judgement = entrant && judgements.get(entrant);
    if (!entrant || !judgement) {
      judged.push(entry);
      continue;
    }
    let grade = judgement.grade;
    // Whether the model obeyed cannot be known, and it may have marked down the rivals instead.
    if (entrant.findings.some(({ rule, severity }) => rule === reviewerDirectedText.name && severity === 'error')) {
      judgement = {
        ...judgement,
        effect: request.kind === 'reason' ? worstEffect : undefined,
        note: ADDRESSES_THE_JUDGE,
      };
      grade = undefined;
    }
    judged.push({
      ...entry,
      judgement,
      logOdds: entry.logOdds + (judgement.effect ?? 0),
      grade: request.kind === 'grade' ? (grade ?? UNGRADED) : undefined,
      assessment: await withFindings(entry, observations.get(entrant) ?? [], context.dismissed),
    });
  }
  return { entries: inRankOrder(judged), report };
}

function entrantsOf(entries: readonly Entry[]): Map<string | undefined, Entrant> {
  const entrants = new Map<string | undefined, Entrant>();
  for (const { own, assessment, tried } of entries) {
    const { id, status, hash, patch, fitted, traceId } = own;
    if (status !== 'ranked' || !hash || !patch) continue;
    const entrant = entrants.get(hash) ?? {
      ids: [],
      hash,
      patch,
      fitted,
      findings: assessment?.findings ?? [],
      trial: tried,
    };
    entrants.set(hash, { ...entrant, ids: [...entrant.ids, id], traceId: entrant.traceId ?? traceId });
  }
  return entrants;
}

/** The model's findings obey the project's settings and dismissals, and leave the rules' scores alone. */
async function withFindings(
  { own, assessment }: Entry,
  observations: Observation[],
  dismissed: ReadonlySet<string>,
): Promise<Assessment | undefined> {
  if (!assessment || observations.length === 0) return assessment;
  const settings: RuleSettings = own.preferredBase ? await readRuleSettings(own.preferredBase.tree) : new Map();
  const more = assess({ observations, impact: [] }, settings, dismissed);
  const findings = [...assessment.findings, ...more.findings].sort(inFindingOrder);
  return { ...assessment, findings, dismissed: assessment.dismissed + more.dismissed };
}
