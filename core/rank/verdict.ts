import { listOf } from '../support/text';
import type { RankedCandidate, Ranking } from './ranking';

export const TOSS_UP_MARGIN = 0.05;
export const LOOKS_WRONG_BELOW = 0.3;

export function percent(probability: number): string {
  return `${Math.round(probability * 100)}%`;
}

/** What the order amounts to, said no more firmly than the probabilities allow. */
export function verdictOf(
  candidates: readonly RankedCandidate[],
): Pick<Ranking, 'summary' | 'tossUp' | 'noneLooksRight'> {
  const usable = candidates.filter((candidate) => candidate.status === 'ranked');
  const [best] = usable;
  if (!best) return { summary: 'No candidate can be used as it is.', tossUp: false, noneLooksRight: true };

  const others = usable.filter((candidate) => candidate.hash !== best.hash);
  const close = others.filter((candidate) => best.probability - candidate.probability < TOSS_UP_MARGIN);
  const noneLooksRight = best.probability < LOOKS_WRONG_BELOW;
  const sentences: string[] = [];
  if (noneLooksRight) sentences.push(`None looks right: the best has ${percent(best.probability)}.`);
  if (close.length) {
    const contenders = [best, ...close];
    const alike = contenders.every((candidate) => candidate.approach === best.approach);
    const names = listOf(contenders.map((candidate) => candidate.id));
    sentences.push(`The top is a toss-up between ${names}${alike ? ', which take the same approach' : ''}.`);
  } else if (others.length === 0) {
    const kind = candidates.length > usable.length ? 'usable candidate' : 'candidate';
    sentences.push(
      usable.length > 1 ? `All ${usable.length} ${kind}s are identical.` : `${best.id} is the only ${kind}.`,
    );
  } else if (!noneLooksRight) {
    sentences.push(`${best.id} is the most likely to be right.`);
  }
  return { summary: sentences.join(' '), tossUp: close.length > 0, noneLooksRight };
}
