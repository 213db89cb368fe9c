import type { Criterion } from '../evidence/review/finding';
import { accepts, type Decision, type Shown, type ShownCandidate } from './decision';

/** "partly": some of its hunks were applied. "passed-over": a rival was accepted, and nothing was said of this one. */
export type Outcome = 'accepted' | 'also-right' | 'partly' | 'rejected' | 'passed-over' | 'undecided';

export interface Contender {
  /** As it was last shown, with the latest test results that it had. */
  candidate: ShownCandidate;
  outcome: Outcome;
  criterion?: Criterion;
  /** What gave it the outcome. */
  decision?: Decision;
}

/** Where the decisions on one issue at one base stand. Identical candidates count once. */
export interface Round {
  /** The latest ranking. */
  shown: Shown;
  contenders: Contender[];
  decisions: Decision[];
}

/** In the order of their first decisions. The later word on a candidate holds. */
export function roundsOf(decisions: readonly Decision[]): Round[] {
  const rounds = new Map<string, { shown: Shown; decisions: Decision[]; byHash: Map<string, Contender> }>();
  for (const decision of decisions) {
    const { shown } = decision;
    if (!shown || decision.kind === 'dismiss') continue;
    const round = rounds.get(shown.round) ?? { shown, decisions: [], byHash: new Map<string, Contender>() };
    rounds.set(shown.round, { ...round, shown });
    round.decisions.push(decision);
    take(decision, shown, round.byHash);
  }
  return [...rounds.values()].map(({ byHash, ...round }) => ({ ...round, contenders: [...byHash.values()] }));
}

function take(decision: Decision, { candidates }: Shown, byHash: Map<string, Contender>): void {
  const { kind, subjects, criterion } = decision;
  const isAccepting = accepts(decision);
  for (const contender of byHash.values()) {
    // A choice that changed no file gives way to the next one.
    if (
      isAccepting &&
      kind !== 'apply-part' &&
      contender.outcome === 'accepted' &&
      contender.decision?.kind === 'choose'
    )
      Object.assign(contender, { outcome: 'passed-over', decision });
  }
  for (const candidate of candidates) {
    if (candidate.hash === undefined) continue;
    const contender = byHash.get(candidate.hash) ?? { candidate, outcome: 'undecided' };
    byHash.set(candidate.hash, contender);
    const { tests, outcomes, opened, edit } = contender.candidate;
    contender.candidate = {
      ...candidate,
      tests: candidate.tests ?? tests,
      outcomes: (outcomes ?? candidate.outcomes) && { ...outcomes, ...candidate.outcomes },
      opened: opened === true || (candidate.opened ?? opened),
      edit: edit?.files ? edit : candidate.edit,
    };
    if (kind === 'also-right') {
      if (subjects.includes(candidate.id) && contender.outcome !== 'accepted')
        Object.assign(contender, { outcome: kind, criterion: undefined, decision });
    } else if (subjects.includes(candidate.id)) {
      const outcome: Outcome = !isAccepting ? 'rejected' : kind === 'apply-part' ? 'partly' : 'accepted';
      const reason = isAccepting ? undefined : (criterion ?? contender.criterion);
      Object.assign(contender, { outcome, criterion: reason, decision });
    } else if (isAccepting && contender.outcome === 'undecided') {
      Object.assign(contender, { outcome: 'passed-over', decision });
    }
  }
}

/** What the tests say of whether it fixes the issue. Passing tests that passed before say nothing. */
export function testVerdict({ tests }: ShownCandidate): boolean | undefined {
  if (!tests || tests.checksOnly || tests.outcome === 'not-run') return undefined;
  // A standing of -1 or less: it breaks a test, or leaves one failing that a rival fixes.
  if (tests.standing <= -1 || tests.failsOwn > 0) return false;
  return tests.outcome === 'passed' && tests.fixed > 0 ? true : undefined;
}
