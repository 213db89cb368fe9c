/** One group as a ranker saw it. */
export interface Outcome {
  resolved: boolean[];
  /** Higher is better. Tied tops share the pick. */
  scores: number[];
  probabilities?: number[];
}

/** A figure and its 95% interval. NaN where the figure is undefined, as with no group to get right or wrong. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** The candidates whose probabilities fall in one tenth of the range. */
export interface CalibrationBin {
  candidates: number;
  meanProbability: number;
  shareResolved: number;
}

const BINS = 10;
const RESAMPLES = 1000;

const binOf = (probability: number): number => Math.min(BINS - 1, Math.floor(probability * BINS));

/** The sums that every metric is a ratio of. They add up over groups, which makes resampling cheap. */
export class Tally {
  groups = 0;
  picked = 0;
  random = 0;
  oracle = 0;
  candidates = 0;
  correct = 0;
  /** For each bin of probability, the summed probabilities less the number resolved. */
  readonly excess = new Float64Array(BINS);

  static of(outcomes: readonly Outcome[]): Tally {
    const tally = new Tally();
    for (const { resolved, scores, probabilities = [] } of outcomes) {
      const best = Math.max(...scores);
      const tops = resolved.filter((_, index) => scores[index] === best);
      tally.groups++;
      tally.picked += tops.filter(Boolean).length / tops.length;
      tally.random += resolved.filter(Boolean).length / resolved.length;
      tally.oracle += Number(resolved.includes(true));
      probabilities.forEach((probability, index) => {
        const bin = binOf(probability);
        tally.candidates++;
        tally.correct += Number(probability > 0.5 === resolved[index]);
        tally.excess[bin] = (tally.excess[bin] ?? 0) + probability - Number(resolved[index]);
      });
    }
    return tally;
  }

  static sum(parts: readonly Tally[]): Tally {
    const total = new Tally();
    for (const part of parts) {
      for (const key of ['groups', 'picked', 'random', 'oracle', 'candidates', 'correct'] as const)
        total[key] += part[key];
      part.excess.forEach((excess, bin) => (total.excess[bin] = (total.excess[bin] ?? 0) + excess));
    }
    return total;
  }

  get gapClosed(): number {
    return (this.picked - this.random) / (this.oracle - this.random);
  }

  get accuracy(): number {
    return this.correct / this.candidates;
  }

  get calibrationError(): number {
    return this.excess.reduce((sum, excess) => sum + Math.abs(excess), 0) / this.candidates;
  }
}

/** From the lowest probabilities to the highest. Empty bins are left out. */
export function calibrationBins(outcomes: readonly Outcome[]): CalibrationBin[] {
  const all = outcomes.flatMap(({ resolved, probabilities = [] }) =>
    probabilities.map((probability, index) => ({ probability, isResolved: resolved[index] })),
  );
  return Array.from({ length: BINS }, (_, bin) => all.filter(({ probability }) => binOf(probability) === bin))
    .filter((inBin) => inBin.length > 0)
    .map((inBin) => ({
      candidates: inBin.length,
      meanProbability: inBin.reduce((sum, { probability }) => sum + probability, 0) / inBin.length,
      shareResolved: inBin.filter(({ isResolved }) => isResolved).length / inBin.length,
    }));
}

/**
 * The same resamples of `count` issues on every call, so that two rankers can be compared resample by resample.
 * The first is the data as it is.
 */
export function resamples(count: number): number[][] {
  let state = 1;
  const draw = (): number => {
    state = (state * 48271) % 2147483647; // the Lehmer generator
    return Math.floor((state / 2147483647) * count);
  };
  const identity = Array.from({ length: count }, (_, index) => index);
  return [identity, ...Array.from({ length: RESAMPLES }, () => identity.map(draw))];
}

/** Takes a figure for each of `resamples`. */
export function estimate([value = NaN, ...resampled]: readonly number[]): Estimate {
  const sorted = resampled.filter(Number.isFinite).sort((a, b) => a - b);
  const at = (share: number): number => sorted[Math.floor(share * (sorted.length - 1))] ?? NaN;
  return { value, low: at(0.025), high: at(0.975) };
}
