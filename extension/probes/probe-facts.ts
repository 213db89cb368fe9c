import type { RankedCandidate, Ranking } from '../../server/protocol';

/** The usable candidates that have no behaviour to show: the probes have not run, ran before them, or could not run. */
export function unprobedIn({ candidates, behaviour }: Ranking): RankedCandidate[] {
  return candidates.filter(({ id, status }) => status === 'ranked' && !behaviour?.alike.flat().includes(id));
}

/** If every contender goes against an answer, the one that comes nearest. */
export function candidateToMend({ candidates }: Ranking): RankedCandidate | undefined {
  const contenders = candidates.filter(({ contends }) => contends);
  return contenders.every(({ answers }) => answers?.fails) ? contenders[0] : undefined;
}
