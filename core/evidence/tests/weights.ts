import type { CandidateTrial } from './report';

/** Added to the log-odds that a candidate is right. Each counts once, however many tests show it. */
export const TRIAL_WEIGHTS = {
  breaks: -1.5,
  misses: -1.5,
  regresses: -1,
  failsRivals: -1,
  failsOwn: -1,
  failsCheck: -0.5,
  fixes: 1,
};

type Failures = Pick<CandidateTrial, 'stillFailing' | 'missed' | 'standing' | 'broken'>;
export type TrialSign = keyof typeof TRIAL_WEIGHTS;

/** What a trial shows. Tests that fail as they did on the base are no sign of anything. */
export function signsOf(trial: CandidateTrial): Record<TrialSign, boolean> {
  const { broken, fixed, regressions = [], failsRivals = [], failsOwn = [], checks = [] } = trial;
  const missed = missedBy(trial);
  return {
    breaks: broken.length > 0,
    misses: missed.length > 0,
    regresses: regressions.length > 0,
    failsRivals: failsRivals.some((test) => !regressions.includes(test)),
    failsOwn: failsOwn.length > 0,
    failsCheck: checks.some(({ outcome }) => outcome === 'failed'),
    fixes: fixed.length > 0 && missed.length === 0,
  };
}

/** `refutes`: running showed it to be wrong. A linter's complaint does not, and nor do the base's own failures. */
export function weightOfTrial(trial: CandidateTrial): { logOdds: number; refutes: boolean } {
  const signs = signsOf(trial);
  const shown = (Object.keys(signs) as TrialSign[]).filter((sign) => signs[sign]);
  return {
    logOdds: shown.reduce((sum, sign) => sum + TRIAL_WEIGHTS[sign], 0),
    refutes: shown.some((sign) => sign !== 'fixes' && sign !== 'failsCheck'),
  };
}

/** The tests that fail with and without it, and that no rival fixes. They are not held against it. */
export function failingAsOnBase(trial: Failures): string[] {
  const missed = new Set(missedBy(trial));
  return trial.stillFailing.filter((test) => !missed.has(test));
}

/** The failing tests of the base that a rival fixes. A result stored without them tells of them by its standing. */
export function missedBy({ missed, standing, broken, stillFailing }: Failures): string[] {
  return missed ?? (standing <= -1 && broken.length === 0 ? stillFailing : []);
}
