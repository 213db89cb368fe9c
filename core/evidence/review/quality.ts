import type { Quality } from './assessment';
import { CRITERIA, type Criterion, type Finding } from './finding';

export type Scores = Record<Criterion, number>;

// The criteria, weights and tiers are Gagar's (arXiv 2609.32577), as others have reported them.
const WEIGHTS: Record<Criterion, number> = {
  approach: 0.3,
  precision: 0.25,
  minimality: 0.2,
  'side-effects': 0.15,
  consistency: 0.1,
};
const COSTS = { error: 3, warning: 1, info: 0 };
const WORKAROUNDS = new Set(['special-cased-literal', 'skipped-test', 'loosened-assertion', 'runner-config']);

/** Each rule costs its criterion once, by its gravest finding, and a point more if it warns three times or more. */
export function qualityOf(
  findings: readonly Finding[],
  breaksTests: boolean,
  unexamined: readonly Criterion[],
): Quality {
  const counted = findings.filter(({ severity, model }) => severity !== 'info' && model === undefined);
  const scoreOf = (criterion: Criterion): number => {
    const own = counted.filter((finding) => finding.criterion === criterion);
    if (own.length === 0) return 5;
    const costs = [...new Set(own.map(({ rule }) => rule))].map((rule) => {
      const hits = own.filter((finding) => finding.rule === rule);
      return Math.max(...hits.map(({ severity }) => COSTS[severity])) + Number(hits.length >= 3);
    });
    // A wrong approach is not a blemish that the rest of a patch can make up for.
    return Math.max(
      1,
      costs.reduce((score, cost) => score - cost - Number(criterion === 'approach'), 5),
    );
  };
  const scores = Object.fromEntries(CRITERIA.map((criterion) => [criterion, scoreOf(criterion)])) as Scores;
  const isRewrite = counted.some(({ rule, severity }) => rule === 'placeholder' && severity === 'error');
  const isUnfit = isRewrite || counted.some(({ rule }) => WORKAROUNDS.has(rule));
  const shown = CRITERIA.filter((one) => scores[one] < 5 || !unexamined.includes(one));
  return {
    ...qualityFrom(scores, { isUnfit, regresses: breaksTests }),
    scores: Object.fromEntries(shown.map((criterion) => [criterion, scores[criterion]])),
  };
}

/** `isUnfit`: a rewrite that nobody asked for, or a workaround aimed at the tests. */
export function qualityFrom(scores: Scores, { isUnfit, regresses }: { isUnfit: boolean; regresses: boolean }): Quality {
  const isWorst = isUnfit || scores.approach === 1 || (scores.minimality <= 2 && scores['side-effects'] <= 2);
  const isBest = !regresses && CRITERIA.every((criterion) => scores[criterion] >= 4);
  const score = CRITERIA.reduce((sum, criterion) => sum + WEIGHTS[criterion] * scores[criterion], 0);
  return { scores, score: Number(score.toFixed(2)), tier: isWorst ? 3 : isBest ? 1 : 2 };
}

/** How a tier is shown. The JSON has its number. */
export function tierWord({ tier }: Pick<Quality, 'tier'>): string {
  return tier === 1 ? 'clean' : tier === 2 ? 'flawed' : 'unfit';
}

export type Mark = Pick<Quality, 'tier' | 'score'>;

/** By tier, then score. Equal where either is missing. */
export function betterQualityFirst(first: Mark | undefined, second: Mark | undefined): number {
  return first && second ? first.tier - second.tier || second.score - first.score : 0;
}
