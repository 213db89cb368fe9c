import { probabilityOf } from '../support/odds';
import type { RankedFile } from './localization';

const CERTAINTY = 1e-9;
/** Similarities closer than this differ by noise, which must not be scaled up into an opinion. */
const LEAST_SPREAD = 0.02;

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const logOdds = (probability: number): number => Math.log((probability + CERTAINTY) / (1 - probability + CERTAINTY));

/** In standard deviations from the mean, as each encoder has a range of its own. */
function standardized(values: readonly number[]): number[] {
  const mean = sum(values) / values.length;
  const spread = Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / values.length);
  return values.map((value) => (value - mean) / Math.max(spread, LEAST_SPREAD));
}

/** The encoder says which of them is likelier, not that they are likelier together. */
function probabilitiesSummingTo(total: number, scores: readonly number[]): number[] {
  let [low, high] = [-50, 50];
  while (high - low > 1e-9) {
    const middle = (low + high) / 2;
    if (sum(scores.map((score) => probabilityOf(score + middle))) < total) low = middle;
    else high = middle;
  }
  return scores.map((score) => probabilityOf(score + low));
}

/** Reorders the head of a list, for which there are `similarities`. `weight` is in log-odds to a standard deviation. */
export function blend<T extends RankedFile>(
  ranked: readonly T[],
  similarities: readonly number[],
  weight: number,
): T[] {
  const head = ranked.slice(0, similarities.length);
  const evidence = standardized(similarities);
  const probabilities = probabilitiesSummingTo(
    sum(head.map(({ probability }) => probability)),
    head.map(({ probability }, index) => logOdds(probability) + weight * (evidence[index] ?? 0)),
  );
  return ranked
    .map((item, before) => ({ item: { ...item, probability: probabilities[before] ?? item.probability }, before }))
    .sort((a, b) => b.item.probability - a.item.probability)
    .map(({ item, before }, after) => {
      const isLifted = after < before && (evidence[before] ?? 0) > 0;
      return isLifted ? { ...item, reasons: [...item.reasons, 'close to the issue in meaning'] } : item;
    });
}
