import { leadsOf, levelOf, mean, termsOf, type Layer, type Terms } from '../evidence/verifier/adaptation';
import { preferencesOf, truthsOf, type Lesson } from './adapt-evidence';
import { regress, type Prior, type Row } from './adapt-regression';

/** Chosen with test/benchmarks/adapt.ts, on other repositories than the one that docs/figures.md reports. */
export const TUNING = {
  /** How far each kind of weight is expected to lie from the verifier's own behaviour. */
  deviations: { verifier: 0.5, trait: 0.15, maker: 0.8, shift: 0.7, slope: 0.3, spread: 0.3 },
  /** The candidates of one issue tend to be right together. All their pairs, or labels, count as this many. */
  perIssue: 2,
  /** The log-odds that any of n candidates is right lie this times ln(n) above those of a typical one. */
  anyRight: 0.68,
  /** In standard errors, how far the layer must be ahead on held-back issues. */
  margin: { order: 1.64, calibration: 1.28 },
  /** The calibration that holds without a layer. A fit starts from it, and must beat it. */
  usual: { shift: 0, slope: 1, spread: 1 },
};
export type Tuning = typeof TUNING;

// Calibration may flatten the order, and never turn it round.
const LEAST_SCALE = 0.25;
// For one issue. Pairs grow with the square of a group, and add little but time.
const MOST_ROWS = 24;

export function orderRows(lesson: Lesson): Row[] {
  const terms = termsOf(lesson.candidates);
  return preferencesOf(lesson).map(({ better, worse, weight }) => ({
    terms: [...(terms[better] ?? []), ...(terms[worse] ?? []).map(([name, value]): Terms[number] => [name, -value])],
    label: true,
    weight,
  }));
}

export function calibrationRows(lesson: Lesson, order: Terms | undefined, { anyRight, usual }: Tuning): Row[] {
  const { candidates } = lesson;
  const [level, leads] = [levelOf(candidates), leadsOf(candidates, order)];
  return truthsOf(lesson).map(({ candidate, right }): Row => {
    const row = { label: right, weight: 1 };
    if (candidate === undefined)
      return { ...row, terms: [['shift', 1]], offset: usual.slope * level + anyRight * Math.log(candidates.length) };
    return { ...row, terms: Object.entries({ shift: 1, slope: level, spread: leads[candidate] ?? 0 }) };
  });
}

/** No issue outweighs the others by having many candidates, or by being decided again and again. */
function pooled(issues: readonly Lesson[][], rowsOf: (lesson: Lesson) => Row[], { perIssue }: Tuning): Row[] {
  return issues.flatMap((lessons) => {
    const all = lessons.flatMap(rowsOf);
    const rows = all.filter((_, index) => index % Math.ceil(all.length / MOST_ROWS) === 0);
    const share = Math.min(1, perIssue / rows.length);
    return rows.map((row) => ({ ...row, weight: row.weight * share }));
  });
}

export function fitOrder(issues: readonly Lesson[][], tuning: Tuning): Terms {
  const { verifier, maker, trait } = tuning.deviations;
  const priorOf = (name: string): Prior =>
    name === 'verifier'
      ? { mean: 1, deviation: verifier }
      : { mean: 0, deviation: name.startsWith('maker ') ? maker : trait };
  const weights: Terms = [...new Map([['verifier', 1], ...regress(pooled(issues, orderRows, tuning), priorOf)])];

  // A steady taste gives large weights. It may change who leads, but it is no reason to be surer than the verifier.
  const width = (order?: Terms): number =>
    mean(issues.flat().flatMap(({ candidates }) => leadsOf(candidates, order).map(Math.abs)));
  const scale = Math.min(1, Math.max(width(), LEAST_SCALE) / width(weights));
  return weights.map(([name, weight]) => [name, weight * scale]);
}

export function fitCalibration(
  issues: readonly Lesson[][],
  order: Terms | undefined,
  tuning: Tuning,
): Layer['calibration'] {
  const { usual, deviations } = tuning;
  const weights = regress(
    pooled(issues, (lesson) => calibrationRows(lesson, order, tuning), tuning),
    (name) => ({ mean: usual[name as keyof typeof usual], deviation: deviations[name as keyof typeof usual] }),
  );
  const scale = (name: 'slope' | 'spread'): number => Math.max(LEAST_SCALE, weights.get(name) ?? usual[name]);
  return {
    shift: weights.get('shift') ?? usual.shift,
    slope: scale('slope'),
    spread: weights.has('spread') ? scale('spread') : undefined,
  };
}
