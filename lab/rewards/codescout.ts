import { f1, keysOf, LEVELS } from '../../core/locate/levels';
import type { Location } from '../../core/locate/localization';
import { sum } from './numbers';

export interface Turns {
  taken?: number;
  /** Ending in exactly this many turns earns 1 more. */
  rewarded?: number;
}

/** F1 by file, plus F1 by module, plus F1 by function. A level with no gold scores 0. */
export function codescoutReward(predicted: readonly Location[], gold: readonly Location[], turns: Turns = {}): number {
  const bonus = turns.rewarded !== undefined && turns.taken === turns.rewarded;
  return sum(LEVELS.map((level) => f1(keysOf(predicted, level), keysOf(gold, level)))) + Number(bonus);
}

/** Fit for rejection-sampling fine-tuning: exactly the gold at every level, and so nothing at a level that has none. */
export function isPerfect(predicted: readonly Location[], gold: readonly Location[]): boolean {
  const matches = LEVELS.every((level) => {
    const [guesses, wanted] = [keysOf(predicted, level), keysOf(gold, level)];
    return guesses.length + wanted.length === 0 || f1(guesses, wanted) === 1;
  });
  return matches && gold.length > 0;
}
