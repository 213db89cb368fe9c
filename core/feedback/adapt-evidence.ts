import type { Traits } from '../evidence/verifier/adaptation';

/** A usable candidate, and what the user and their tests made of it. */
export interface Tried extends Traits {
  chosen: boolean;
  /** Only some of its hunks were taken. */
  inPart?: boolean;
  rejected: boolean;
  opened: boolean;
  /** Absent if no tests ran. */
  tests?: { passed: boolean; fixes: boolean };
}

/** One group of candidates that the user decided on. */
export interface Lesson {
  issue: string;
  candidates: Tried[];
}

export interface Preference {
  better: number;
  worse: number;
  weight: number;
}

/** That one candidate is right or, without `candidate`, that at least one of them is. */
export interface Truth {
  candidate?: number;
  right: boolean;
}

const NEVER_OPENED = 0.3;

/** The pairs that the user or the tests tell apart. Where they differ, the user has the last word. */
export function preferencesOf({ candidates }: Lesson): Preference[] {
  const weightOf = (one: Tried, other: Tried): number => {
    if (other.chosen || (one.hash !== undefined && one.hash === other.hash)) return 0;
    if (one.tests?.passed && other.tests?.passed === false && !one.rejected) return 1;
    if (!one.chosen) return 0;
    return other.opened || other.rejected ? 1 : NEVER_OPENED;
  };
  return candidates.flatMap((one, better) =>
    candidates.flatMap((other, worse) => {
      const weight = weightOf(one, other);
      return weight > 0 ? { better, worse, weight } : [];
    }),
  );
}

/**
 * Not chosen does not mean wrong, so a choice says only that some candidate was right.
 * Tests label each candidate if they reproduce the issue. A suite that can only be broken would label none as right.
 */
export function truthsOf({ candidates }: Lesson): Truth[] {
  const refusedAll = candidates.length > 0 && candidates.every(({ rejected }) => rejected);
  const reproduces = candidates.some(({ tests }) => tests?.fixes);
  if (reproduces)
    return candidates.flatMap(({ tests }, candidate) => (tests ? { candidate, right: tests.passed } : []));
  if (candidates.some(({ chosen, inPart }) => chosen && !inPart)) return [{ right: true }];
  return refusedAll && candidates.some(({ opened }) => opened) ? [{ right: false }] : [];
}
