import { betterQualityFirst } from '../evidence/review/quality';
import { listOf } from '../support/text';
import { byQuality } from './order';
import type { RankedCandidate, Ranking } from './ranking';

export const TOSS_UP_MARGIN = 0.05;
export const LOOKS_WRONG_BELOW = 0.3;

export function percent(probability: number): string {
  return `${Math.round(probability * 100)}%`;
}

/** What the order amounts to, said no more firmly than the probabilities allow. */
export function verdictOf(
  candidates: readonly RankedCandidate[],
  followsTaste = false,
): Pick<Ranking, 'summary' | 'tossUp' | 'noneLooksRight'> {
  const usable = candidates.filter((candidate) => candidate.status === 'ranked');
  const [best] = usable;
  if (!best) return { summary: 'No candidate can be used as it is.', tossUp: false, noneLooksRight: true };

  const others = usable.filter((candidate) => candidate.hash !== best.hash);
  const level = others.filter((candidate) => candidate.trial?.standing === best.trial?.standing);
  const grade = best.judgement?.grade;
  const peers = level.filter(
    ({ judgement }) =>
      !grade || (judgement?.note === best.judgement?.note && betterQualityFirst(grade, judgement?.grade) === 0),
  );
  const close = peers.filter((candidate) => best.probability - candidate.probability < TOSS_UP_MARGIN);
  const failsTests = best.trial?.outcome === 'failed';
  // A grade can put an unlikely candidate above a likely one.
  const isUnlikely =
    [best, ...level].every(({ probability }) => probability < LOOKS_WRONG_BELOW) && !best.trial?.fixed.length;
  const noneLooksRight = failsTests || isUnlikely;
  const sentences: string[] = [];
  if (failsTests) sentences.push('None looks right: even the best fails the trial.');
  else if (isUnlikely)
    sentences.push(`None looks right: the best${grade ? ' graded' : ''} has ${percent(best.probability)}.`);
  if (close.length) {
    const contenders = [best, ...close];
    const alike = contenders.every((candidate) => candidate.approach === best.approach);
    const names = listOf(contenders.map((candidate) => candidate.id));
    sentences.push(`The top is a toss-up between ${names}${alike ? ', which take the same approach' : ''}.`);
    if (close.every((candidate) => byQuality(best, candidate) < 0)) sentences.push(`${best.id} is the cleanest.`);
  } else if (others.length === 0) {
    const kind = candidates.length > usable.length ? 'usable candidate' : 'candidate';
    sentences.push(
      usable.length > 1 ? `All ${usable.length} ${kind}s are identical.` : `${best.id} is the only ${kind}.`,
    );
  } else if (!noneLooksRight) {
    const first = followsTaste ? 'best suits your earlier decisions' : 'is the most likely to be right';
    const likeliest = peers.length === level.length ? first : 'is the likeliest of those with the best grade';
    const merit = level.length === 0 ? 'does best in the trial' : peers.length === 0 ? 'has the best grade' : likeliest;
    sentences.push(`${best.id} ${merit}.`);
  }
  return { summary: sentences.join(' '), tossUp: close.length > 0, noneLooksRight };
}
