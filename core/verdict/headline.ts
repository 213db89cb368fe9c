import { betterQualityFirst } from '../evidence/review/quality';
import { BY_TASTE } from '../evidence/verifier/kind';
import { listOf } from '../support/text';
import type { RankedCandidate, Ranking } from './ranking';

type Headline = Pick<Ranking, 'summary' | 'tossUp' | 'noneLooksRight'>;

const EQUALLY_LIKELY = 0.01;

/** What the order amounts to, said no more firmly than the evidence allows. */
export function headlineOf(candidates: readonly RankedCandidate[]): Headline {
  const usable = candidates.filter(({ status }) => status === 'ranked');
  const contenders = usable.filter(({ contends }) => contends);
  const [best] = contenders;
  const none = (summary: string): Headline => ({ summary, tossUp: false, noneLooksRight: true });
  if (usable.length === 0) return none('No candidate can be used as it is.');
  if (!best && !usable.some(({ refuted }) => refuted))
    return { ...none('No usable candidate changes any code, so none is recommended.'), noneLooksRight: false };
  if (!best) return none('None looks right: you rejected every candidate that could fix the issue.');
  if (contenders.every(({ answers }) => answers?.fails))
    return none('None looks right: no candidate satisfies all your answers. Refining one hands them to a model.');
  if (contenders.every(({ refuted }) => refuted))
    return none(`None looks right: the evidence is against ${contenders.length > 1 ? 'every contender' : best.id}.`);

  const rivals = contenders.filter(({ hash }) => hash !== best.hash);
  const tied = rivals.filter(({ rank }) => rank === best.rank);
  const headline = (summary: string): Headline => ({ summary, tossUp: tied.length > 0, noneLooksRight: false });
  if (rivals.length === 0) {
    const kind = contenders.length < candidates.length ? 'contender' : 'candidate';
    const count = contenders.length;
    return headline(count > 1 ? `All ${count} ${kind}s are identical.` : `${best.id} is the only ${kind}.`);
  }
  if (tied.length > 0) return headline(`Nothing tells ${listOf([best, ...tied].map(({ id }) => id))} apart.`);
  if (best.refuted) return headline(`${best.id} comes first, although there is evidence against it.`);
  if (best.answers?.fits && rivals.every(({ answers }) => answers?.fails))
    return headline(`${best.id} is the only one that fits your answers.`);
  if (rivals.every(({ refuted }) => refuted))
    return headline(`${best.id} is the only one with no evidence against it.`);
  const level = rivals.filter(({ probability }) => best.probability - probability < EQUALLY_LIKELY * best.probability);
  if (level.length > 0 && level.every(({ quality }) => betterQualityFirst(best.quality, quality) < 0))
    return headline(`${best.id} is the cleanest of ${level.length + 1} that are equally likely to be right.`);
  const merit =
    best.uncalibratedBecause === BY_TASTE ? 'best suits your earlier decisions' : 'is the most likely to be right';
  return headline(`${best.id} ${merit}.`);
}
