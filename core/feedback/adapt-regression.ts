import type { Terms } from '../evidence/verifier/adaptation';
import { probabilityOf } from '../support/odds';

export interface Row {
  terms: Terms;
  label: boolean;
  weight: number;
  /** Log-odds that are added as they are. */
  offset?: number;
}

/** What a weight is without evidence, and how far from that it may be expected to lie. */
export interface Prior {
  mean: number;
  deviation: number;
}

const MOST_SWEEPS = 200;
const SETTLED = 1e-4;
const LONGEST_STEP = 0.5;

/** Logistic regression with a normal prior on each weight, by Newton steps on one weight at a time. */
export function regress(rows: readonly Row[], priorOf: (name: string) => Prior): Map<string, number> {
  const columns = new Map<string, { prior: Prior; weight: number; cells: Map<Row & { logOdds: number }, number> }>();
  for (const given of rows) {
    const row = { ...given, logOdds: given.offset ?? 0 };
    for (const [name, value] of row.terms) {
      const prior = priorOf(name);
      const column = columns.get(name) ?? { prior, weight: prior.mean, cells: new Map<typeof row, number>() };
      columns.set(name, column);
      column.cells.set(row, (column.cells.get(row) ?? 0) + value);
      row.logOdds += value * prior.mean;
    }
  }
  for (let sweep = 0, moved = Infinity; sweep < MOST_SWEEPS && moved > SETTLED; sweep++) {
    moved = 0;
    for (const column of columns.values()) {
      let curvature = column.prior.deviation ** -2;
      let gradient = (column.prior.mean - column.weight) * curvature;
      column.cells.forEach((value, { logOdds, label, weight }) => {
        const probability = probabilityOf(logOdds);
        gradient += weight * value * (Number(label) - probability);
        curvature += weight * value ** 2 * probability * (1 - probability);
      });
      const step = Math.max(-LONGEST_STEP, Math.min(LONGEST_STEP, gradient / curvature));
      column.weight += step;
      column.cells.forEach((value, row) => (row.logOdds += step * value));
      moved = Math.max(moved, Math.abs(step));
    }
  }
  return new Map([...columns].map(([name, { weight }]) => [name, weight]));
}
