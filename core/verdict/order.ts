import { compareText } from '../support/text';
import type { Quality } from '../evidence/review/assessment';
import { betterQualityFirst, type Mark } from '../evidence/review/quality';
import { STATUSES, type Status } from '../evidence/examine';

/** All that decides a candidate's place. */
export interface Merits {
  id: string;
  status: Status;
  /** From the trial. 0 without one. */
  standing: number;
  /** From the grader. Either all usable candidates have one, or none. */
  grade?: Mark;
  logOdds: number;
  quality?: Quality;
}

/**
 * Within this of the likeliest, in log-odds, quality decides. Tidiness says little of whether a patch is right,
 * so a wider margin makes the first pick worse.
 */
const EQUALLY_LIKELY = 0.02;

export function byQuality(
  { quality: first }: Pick<Merits, 'quality'>,
  { quality: second }: Pick<Merits, 'quality'>,
): number {
  return betterQualityFirst(first, second);
}

/** The one rule: applying, then tests, then grades, then probability, then quality among those about equally likely. */
export function inRankOrder<T extends Merits>(candidates: readonly T[]): (T & { rank: number })[] {
  const byEvidence = (a: T, b: T): number =>
    STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status) ||
    b.standing - a.standing ||
    betterQualityFirst(a.grade, b.grade);
  const byProbability = (a: T, b: T): number => b.logOdds - a.logOdds;
  const waiting = candidates.toSorted((a, b) => byEvidence(a, b) || byProbability(a, b) || compareText(a.id, b.id));

  const ranked: (T & { rank: number })[] = [];
  for (let leader = waiting[0]; leader; leader = waiting[0]) {
    const top = leader;
    const peers = waiting.filter(
      (other) => byEvidence(top, other) === 0 && top.logOdds - other.logOdds < EQUALLY_LIKELY,
    );
    waiting.splice(0, peers.length);
    peers.sort(byQuality).forEach((peer, index) => {
      const previous = index > 0 ? ranked.at(-1) : undefined;
      const isTied = previous && byQuality(previous, peer) === 0 && byProbability(previous, peer) === 0;
      ranked.push({ ...peer, rank: isTied ? previous.rank : ranked.length + 1 });
    });
  }
  return ranked;
}
