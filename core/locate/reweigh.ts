import { probabilityOf } from '../support/odds';

/** Evidence that the models do not read. */
export interface Addition {
  /** In log-odds. */
  weight: number;
  /** The chance that it alone points to this place, whatever the words say. */
  share: number;
  reasons: string[];
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export function joined(...parts: readonly (Addition | undefined)[]): Addition {
  const given = parts.filter((part) => part !== undefined);
  return {
    weight: sum(given.map(({ weight }) => weight)),
    share: sum(given.map(({ share }) => share)),
    reasons: given.flatMap(({ reasons }) => reasons),
  };
}

/**
 * Chances from the models' log-odds and the additions. Those say which of the places is meant, and not how many are,
 * so the log-odds are shifted back until the chances add up to what they did.
 */
export function reweighed(odds: readonly number[], additions: readonly Omit<Addition, 'reasons'>[]): number[] {
  const shifted = (shift: number): number[] =>
    odds.map((one, at) => probabilityOf(one + (additions[at]?.weight ?? 0) - shift));
  const wanted = sum(odds.map((one) => probabilityOf(one)));
  let [low, high] = [0, Math.max(0, ...additions.map(({ weight }) => weight))];
  while (high - low > 1e-3) {
    const middle = (low + high) / 2;
    [low, high] = sum(shifted(middle)) > wanted ? [middle, high] : [low, middle];
  }
  // No weight lifts a place that shares no word with the issue, as the models give it next to nothing.
  const rest = Math.max(0, 1 - sum(additions.map(({ share }) => share)));
  return shifted(high).map((chance, at) => rest * chance + (additions[at]?.share ?? 0));
}
