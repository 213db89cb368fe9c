import type { EditFacts } from './edit-facts';
import { featuresOf } from './features';
import type { Score, ScoreOptions, Verifier } from './verifier';
import type { Evidence } from './facts';
import type { Examined } from '../examine';

export interface Judged {
  facts: EditFacts;
  score: Score;
}

/** Scores every readable candidate. One that does not apply still counts as a vote for its approach. */
export async function judge(
  evidence: Evidence,
  verifier: Verifier,
  options: ScoreOptions,
): Promise<Map<Examined, Judged>> {
  const scores = await verifier.score(featuresOf([...evidence.facts.values()], evidence.terms), options);

  // Scores this close differ only by the order in which floats were added.
  const descending = scores.toSorted((a, b) => b.logit - a.logit);
  descending.forEach((score, index) => {
    const above = descending[index - 1];
    if (above && above.logit - score.logit < 1e-4) score.logit = above.logit;
  });
  return new Map(
    [...evidence.facts].flatMap(([candidate, facts], index) =>
      scores[index] ? [[candidate, { facts, score: scores[index] }]] : [],
    ),
  );
}
