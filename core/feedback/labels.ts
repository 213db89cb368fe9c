import { testVerdict, type Contender } from './rounds';
import type { Survival } from './survival';

export const LABEL_SOURCES = ['choice', 'tests', 'survival', 'answer'] as const;

export interface Label {
  isGood: boolean;
  source: (typeof LABEL_SOURCES)[number];
  /** What exactly was seen, such as `apply`, `reject:minimality` or `removed`. */
  basis: string;
}

export interface Judged extends Contender {
  survival?: Survival;
  /** When the latest answer that it goes against was given. */
  refutedAt?: string;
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
  const isOverruled = one.outcome === 'accepted' && (one.refutedAt ?? '') > (one.decision?.time ?? '');
  return isOverruled ? byAnswer(one) : (bySurvival(one) ?? byChoice(one) ?? byAnswer(one) ?? byTests(one));
}

/** Whether it fixes the issue. A patch that was rejected for its size, side effects or style may well do so. */
export function correct(one: Judged): Label | undefined {
  const isAboutTheFix = one.criterion === undefined || one.criterion === 'approach' || one.criterion === 'precision';
  return byAnswer(one) ?? bySurvival(one) ?? byTests(one) ?? (isAboutTheFix ? byChoice(one) : undefined);
}

function byAnswer({ refutedAt }: Judged): Label | undefined {
  return refutedAt === undefined ? undefined : { isGood: false, source: 'answer', basis: 'against-answer' };
}

function bySurvival({ survival }: Judged): Label | undefined {
  if (!survival || survival.committed < 0.5) return undefined;
  const { committed, present, days = 0 } = survival;
  if (present >= MOSTLY || (committed >= MOSTLY && days >= SETTLED_DAYS))
    return { isGood: true, source: 'survival', basis: 'kept' };
  const isRemoved = present <= committed * 0.2 && days < SETTLED_DAYS;
  return isRemoved ? { isGood: false, source: 'survival', basis: 'removed' } : undefined;
}

function byChoice({ outcome, decision, criterion }: Judged): Label | undefined {
  if (!decision || (outcome !== 'accepted' && outcome !== 'rejected')) return undefined;
  const basis = criterion ? `${decision.kind}:${criterion}` : decision.kind;
  return { isGood: outcome === 'accepted', source: 'choice', basis };
}

function byTests({ candidate }: Judged): Label | undefined {
  const isGood = testVerdict(candidate);
  return isGood === undefined ? undefined : { isGood, source: 'tests', basis: isGood ? 'fixes-tests' : 'fails-tests' };
}
