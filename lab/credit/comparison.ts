import { estimate, resamples, type Estimate } from '../eval/metrics';

/** What each method scored on one issue or patch. The first is the one under test. */
export interface Trial {
  issue: string;
  figures: Record<string, number>;
}

export interface Comparison {
  name: string;
  trials: number;
  issues: number;
  /** Empty without trials. `lead` is the first method's mean less this one's, with the paired interval. */
  methods: { method: string; mean: Estimate; lead?: Estimate }[];
}

/** Means over trials. Those of one issue are correlated, so issues are what is resampled. */
export function compare(name: string, trials: readonly Trial[]): Comparison {
  const issues = new Map([...new Set(trials.map(({ issue }) => issue))].map((issue, index) => [issue, index]));
  const draws = resamples(issues.size);
  const resampledSums = (valueOf: (trial: Trial) => number): number[] => {
    const sums = new Float64Array(issues.size);
    for (const trial of trials) {
      const at = issues.get(trial.issue) ?? 0;
      sums[at] = (sums[at] ?? 0) + valueOf(trial);
    }
    return draws.map((draw) => draw.reduce((total, index) => total + (sums[index] ?? 0), 0));
  };
  const counts = resampledSums(() => 1);
  const meanOf = (valueOf: (trial: Trial) => number): Estimate =>
    estimate(resampledSums(valueOf).map((sum, draw) => sum / (counts[draw] ?? NaN)));

  const names = Object.keys(trials[0]?.figures ?? {});
  const [first = ''] = names;
  const methods = names.map((method) => ({
    method,
    mean: meanOf(({ figures }) => figures[method] ?? NaN),
    lead: method === first ? undefined : meanOf(({ figures }) => (figures[first] ?? NaN) - (figures[method] ?? NaN)),
  }));
  return { name, trials: trials.length, issues: issues.size, methods };
}

/** The chance that a positive scores above a negative. A tie counts half. */
export function areaUnderCurve(scores: readonly number[], isPositive: readonly boolean[]): number {
  const positives = scores.filter((_, index) => isPositive[index]);
  const negatives = scores.filter((_, index) => !isPositive[index]);
  let wins = 0;
  for (const positive of positives) for (const negative of negatives) wins += (Math.sign(positive - negative) + 1) / 2;
  return wins / (positives.length * negatives.length);
}
