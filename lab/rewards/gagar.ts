import type { Mark } from '../../core/evidence/review/quality';
import { InputError } from '../../core/support/errors';
import { centred, checkNumbers, checkSameLength, sum } from './numbers';

// The constants are Gagar's (arXiv 2609.32577), as others have reported them.
const FACTORS = { best: 1, otherTier1: 0.9, topOfTier2: 0.85, bottomOfTier2: 0.4, tier3: 0.2 };
const DEFAULT_CAP = 1.5;

export interface Redistribution {
  /** The most by which the passes are scaled up again. */
  cap?: number;
  /** False is the ablation: passes are only discounted. */
  rescale?: boolean;
}

/** Dynamic sampling: a group teaches something only if it has both passes and failures. */
export function isMixed(rewards: readonly number[]): boolean {
  checkNumbers('rewards', rewards);
  return rewards.some((reward) => reward !== rewards[0]);
}

/** A factor for each pass's grade. Equal grades share one. Null stays null. */
export function factorsOf(grades: readonly (Mark | null)[]): (number | null)[] {
  const levelsOf = (tier: number): number[] =>
    [...new Set(grades.flatMap((grade) => (grade?.tier === tier ? grade.score : [])))].sort((a, b) => b - a);
  const [[best], levels] = [levelsOf(1), levelsOf(2)];
  const step = (FACTORS.topOfTier2 - FACTORS.bottomOfTier2) / Math.max(1, levels.length - 1);
  return grades.map((grade) => {
    if (!grade) return null;
    if (grade.tier === 1) return grade.score === best ? FACTORS.best : FACTORS.otherTier1;
    if (grade.tier === 3) return FACTORS.tier3;
    return Number((FACTORS.topOfTier2 - step * levels.indexOf(grade.score)).toFixed(12));
  });
}

/** Moves credit among the passes by their factors, and keeps its sum. A pass with no factor leaves the plain advantages. */
export function gagarAdvantages(
  rewards: readonly number[],
  factors: readonly (number | null)[],
  { cap = DEFAULT_CAP, rescale = true }: Redistribution = {},
): number[] {
  checkNumbers('rewards', rewards);
  checkSameLength({ rewards, factors });
  const stray = factors.find((factor) => factor !== null && !(factor >= 0 && factor <= 1));
  if (stray !== undefined) throw new InputError(`a factor must be from 0 to 1, or null for a failure, not ${stray}`);
  if (!(cap >= 1)) throw new InputError('"cap" must be at least 1');
  if (!isMixed(rewards)) return rewards.map(() => 0);

  const plain = centred(rewards);
  const best = rewards.reduce((most, reward) => Math.max(most, reward));
  if (rewards.some((reward, index) => reward === best && factors[index] === null)) return plain;
  // To discount a negative advantage would reward the worse grade.
  const discounted = plain.map((advantage, index) => {
    const factor = factors[index];
    return typeof factor === 'number' && advantage > 0 ? factor * advantage : undefined;
  });
  const credit = sum(plain.filter((_, index) => discounted[index] !== undefined));
  const left = sum(discounted.map((advantage) => advantage ?? 0));
  const scale = rescale && left > 0 ? Math.min(credit / left, cap) : 1;
  const moved = discounted.map((advantage, index) =>
    advantage === undefined ? (plain[index] ?? 0) : scale * advantage,
  );
  return rescale ? centred(moved) : moved;
}
