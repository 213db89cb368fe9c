import { testVerdict, type Contender } from './rounds';
import type { Survival } from './survival';

export const LABEL_SOURCES = ['choice', 'tests', 'survival', 'answer'] as const;

export interface Label {
  isGood: boolean;
  source: (typeof LABEL_SOURCES)[number];
  /** What exactly was seen, such as `apply`, `reject:minimality` or `removed`. */
  basis: string;
  /** The input or the tests that show it to be wrong. */
  reason?: string;
}

export interface Judged extends Contender {
  survival?: Survival;
  /** When the latest answer that it goes against was given. */
  refutedAt?: string;
  /** That answer in words. */
  refutation?: string;
  fitsAnswers?: boolean;
}

/** Only ever relative: a rival was accepted. */
export const PASSED_OVER: Label = { isGood: false, source: 'choice', basis: 'passed-over' };

/** Only ever relative: a few inputs do not show that a patch is right, only that it beats those that fail on them. */
export const FITS_ANSWERS: Label = { isGood: true, source: 'answer', basis: 'fits-answers' };

const MOSTLY = 0.8;
/** Code that goes after this long was outgrown, not wrong. */
const SETTLED_DAYS = 30;

/** Whether the user wants such a patch. What they said counts for more than the tests, which they saw. */
export function wanted(one: Judged): Label | undefined {
  // To take a patch after answering against it is the later word, and so is to answer after taking it.
  const isOverruled = isEndorsed(one) && (one.refutedAt ?? '') > (one.decision?.time ?? '');
  return isOverruled ? byAnswer(one) : (bySurvival(one) ?? byChoice(one) ?? byAnswer(one) ?? byTests(one));
}

/** Whether it fixes the issue. A patch that was rejected for its size, side effects or style may well do so. */
export function correct(one: Judged): Label | undefined {
  const isAboutTheFix = one.criterion === undefined || one.criterion === 'approach' || one.criterion === 'precision';
  return byAnswer(one) ?? bySurvival(one) ?? byTests(one) ?? (isAboutTheFix ? byChoice(one) : undefined);
}

/** Whether it lost to the accepted patch. One that does the same on every input lost by taste, if at all. */
export function lostTo(winner: Judged, { outcome, candidate }: Judged): boolean {
  const [own, other] = [candidate, winner.candidate];
  const isAlike = own.behavesLike?.includes(other.hash ?? '') ?? other.behavesLike?.includes(own.hash ?? '');
  return winner.outcome === 'accepted' && outcome === 'passed-over' && !isAlike;
}

function isEndorsed({ outcome }: Judged): boolean {
  return outcome === 'accepted' || outcome === 'also-right';
}

function byAnswer({ refutedAt, refutation: reason }: Judged): Label | undefined {
  return refutedAt === undefined ? undefined : { isGood: false, source: 'answer', basis: 'against-answer', reason };
}

function bySurvival({ survival }: Judged): Label | undefined {
  if (!survival || survival.committed < 0.5) return undefined;
  const { committed, present, days = 0 } = survival;
  if (present >= MOSTLY || (committed >= MOSTLY && days >= SETTLED_DAYS))
    return { isGood: true, source: 'survival', basis: 'kept' };
  const isRemoved = present <= committed * 0.2 && days < SETTLED_DAYS;
  return isRemoved ? { isGood: false, source: 'survival', basis: 'removed' } : undefined;
}

function byChoice(one: Judged): Label | undefined {
  const { outcome, decision, criterion } = one;
  if (!decision || (!isEndorsed(one) && outcome !== 'rejected')) return undefined;
  const basis = criterion ? `${decision.kind}:${criterion}` : decision.kind;
  const reason = isEndorsed(one) ? undefined : (byAnswer(one) ?? byTests(one))?.reason;
  return { isGood: isEndorsed(one), source: 'choice', basis, reason };
}

function byTests({ candidate }: Judged): Label | undefined {
  const isGood = testVerdict(candidate);
  if (isGood !== false) return isGood && { isGood, source: 'tests', basis: 'fixes-tests' };
  const { against = [], summary } = candidate.tests ?? {};
  const reason = against.length > 0 ? `It fails ${against.join(', ')}.` : summary;
  return { isGood, source: 'tests', basis: 'fails-tests', reason };
}
