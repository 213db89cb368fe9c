import { gradeEffects, type Judged, type Sittings } from '../evidence/judges/kind';
import type { Finding } from '../evidence/review/finding';
import type { Reviewed } from '../evidence/review/kind';
import { CHECK_RULE } from '../evidence/review/rules';
import type { Tested } from '../evidence/tests/kind';
import { logOddsOf } from '../evidence/verifier/adaptation';
import type { Scored, ScoredGroup } from '../evidence/verifier/kind';
import { sha256 } from '../support/hash';
import { decide } from '../verdict/decide';
import type { RankedCandidate, Ranking } from '../verdict/ranking';
import { basisOf, NO_WORD, type Entry, type Statement, type Testimony } from '../verdict/testimony';

interface FirstCase {
  issue: string;
  result?: { ranking: Ranking; patches: { id: string; baseCommit?: string; rankedOn?: string }[] };
}

const EARLIER_FIGURE = 'the figures are those of an earlier version, until you rank again';

/** Format 1 held only the ranking. This takes it apart into its evidence, so that tests and judgements stay. */
export function fromFirstFormat(data: unknown): unknown {
  try {
    const { issue, result } = data as FirstCase;
    if (!result) return data;
    const testimony = testimonyOf(issue, result);
    return { ...(data as FirstCase), result: { ...result, testimony, ranking: decide(testimony, NO_WORD) } };
  } catch (error) {
    // The schema then names the record as damaged.
    if (error instanceof TypeError) return undefined;
    throw error;
  }
}

function testimonyOf(issue: string, { ranking, patches }: NonNullable<FirstCase['result']>): Testimony {
  const { candidates, approaches, adapted, verifier, device, trial, judge } = ranking;
  const statement = (
    kind: string,
    ofGroup: unknown,
    valueOf: (candidate: RankedCandidate, index: number) => unknown,
    restsOn?: string,
  ): Statement => ({
    kind,
    ofGroup,
    of: candidates.flatMap((candidate, index) => {
      const { id, hash, notes, checked } = candidate;
      const value = hash === undefined ? undefined : valueOf(candidate, index);
      const patch = patches.find((one) => one.id === id);
      const isOnDisk = notes.some((note) => note.includes('uncommitted changes'));
      const base = checked ? (patch?.baseCommit ?? patch?.rankedOn) : '';
      const isKnown = hash !== undefined && restsOn !== undefined && base !== undefined && !isOnDisk;
      return value === undefined ? [] : { id, basis: isKnown ? basisOf(hash, base, restsOn) : undefined, value };
    }),
  });
  const findingsBy = (source: string, { findings }: RankedCandidate): Finding[] =>
    findings.filter(({ rule, model }) => source === (model ? 'judge' : rule === CHECK_RULE.name ? 'check' : 'rule'));

  const scored: ScoredGroup = { places: approaches.map(({ places }) => places), notes: [], adapted, verifier, device };
  const statements = [
    statement('review', null, (one): Reviewed => ({
      findings: findingsBy('rule', one),
      impact: one.impact ?? [],
      notes: [],
    })),
    statement('verifier', scored, (one): Scored => scoredOf(one, ranking)),
  ];
  if (trial) {
    const tested = (one: RankedCandidate): Tested | undefined =>
      one.trial && { ranAs: one.id, trial: one.trial, findings: findingsBy('check', one) };
    // That release left uncommitted tests out.
    statements.push(statement('tests', trial, tested, ''));
  }
  if (judge) {
    const effects = gradeEffects(candidates.map(({ judgement }) => judgement ?? {}));
    const judged = (one: RankedCandidate, index: number): Judged | undefined =>
      one.judgement && {
        [judge.kind]: { effect: effects[index], ...one.judgement },
        findings: findingsBy('judge', one),
      };
    const sittings: Sittings = judge.ran ? { reports: [judge] } : { reports: [], failure: judge };
    statements.push(statement('judges', sittings, judged, sha256(issue)));
  }
  return { entries: candidates.map(entryOf), statements, notes: ranking.notes };
}

function entryOf(candidate: RankedCandidate): Entry {
  const { id, hash, status, error, errorLine, checked, recovered, maker, notes, files, dismissed } = candidate;
  return { id, hash, status, error, errorLine, checked, recovered, maker, notes, files, dismissed };
}

function scoredOf(candidate: RankedCandidate, { approaches }: Ranking): Scored {
  const {
    probability,
    verifierProbability = probability,
    reasons,
    judgement,
  } = candidate as Omit<RankedCandidate, 'verifierProbability'> & { verifierProbability?: number };
  return {
    logOdds: logOddsOf(probability) - (judgement?.effect ?? 0),
    probability: verifierProbability,
    reasons,
    uncalibratedBecause: EARLIER_FIGURE,
    approach: approaches.findIndex(({ label }) => label === candidate.approach),
  };
}
