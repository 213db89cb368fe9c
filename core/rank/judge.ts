import { editFactsOf, type EditFacts } from '../verify/edit-facts';
import { featuresOf } from '../verify/features';
import { issueTermsOf } from '../verify/issue-terms';
import type { Score, Verifier } from '../verify/verifier';
import type { Examined } from './examine';
import { compareText } from './order';

export interface Judged {
  facts: EditFacts;
  score: Score;
}

/** Scores every readable candidate. One that does not apply still counts as a vote for its approach. */
export async function judge(
  issue: string,
  examined: readonly Examined[],
  verifier: Verifier,
  signal?: AbortSignal,
): Promise<Map<Examined, Judged>> {
  const terms = issueTermsOf(issue);
  const factsByHash = new Map<string, EditFacts>();
  // A fixed order makes the result independent of the order given, to the last bit.
  const ordered = examined.toSorted((a, b) => compareText(a.hash ?? '', b.hash ?? '') || compareText(a.id, b.id));
  const group = ordered.flatMap((candidate) => {
    const { patch, hash } = candidate;
    if (!patch || !hash) return [];
    const facts = factsByHash.get(hash) ?? editFactsOf(patch, terms);
    factsByHash.set(hash, facts);
    return [{ candidate, facts: { ...facts } }];
  });
  const scores = await verifier.score(
    featuresOf(
      group.map(({ facts }) => facts),
      terms,
    ),
    signal,
  );

  // Scores this close differ only by the order in which floats were added.
  const descending = scores.toSorted((a, b) => b.logit - a.logit);
  descending.forEach((score, index) => {
    const above = descending[index - 1];
    if (above && above.logit - score.logit < 1e-4) score.logit = above.logit;
  });
  return new Map(
    group.flatMap(({ candidate, facts }, index) =>
      scores[index] ? [[candidate, { facts, score: scores[index] }]] : [],
    ),
  );
}
