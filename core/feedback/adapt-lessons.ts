import { logOddsOf } from '../evidence/verifier/adaptation';
import { sha256 } from '../support/hash';
import type { Lesson, Tried } from './adapt-evidence';
import { accepts, type ShownCandidate } from './decision';
import { testVerdict, type Round } from './rounds';

const NO_ISSUE = sha256('');

/** Scores mean something only within one ranking, so a round is taken as it stood when the user last accepted a patch. */
export function lessonOf({ shown: latest, contenders, decisions }: Round): Lesson {
  const shown = decisions.findLast(accepts)?.shown ?? latest;
  const candidates = shown.candidates.flatMap((own): Tried | [] => {
    const contender = contenders.find(({ candidate }) => candidate.hash === own.hash);
    if (own.status !== 'ranked' || !contender) return [];
    const { outcome, candidate } = contender;
    return {
      hash: own.hash,
      logOdds: logOddsOf(own.verifierProbability),
      quality: own.quality?.score,
      lines: own.added + own.removed,
      maker: own.maker,
      chosen: outcome === 'accepted' || outcome === 'also-right' || outcome === 'partly',
      inPart: outcome === 'partly',
      rejected: outcome === 'rejected',
      opened: candidate.opened ?? true,
      tests: testsOf(candidate),
    };
  });
  return { issue: shown.issue === NO_ISSUE ? shown.round : shown.issue, candidates };
}

function testsOf(candidate: ShownCandidate): Tried['tests'] {
  const { tests } = candidate;
  if (!tests || tests.checksOnly || tests.outcome === 'not-run') return undefined;
  const failed = testVerdict(candidate) === false;
  // To fail only a rival's test settles nothing.
  if (!failed && tests.outcome === 'failed') return undefined;
  return { passed: !failed, fixes: tests.fixed > 0 };
}
