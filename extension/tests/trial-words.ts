import type {
  CandidateTrial,
  CrossExaminedTest,
  CrossResult,
  RankedCandidate,
  TrialAdvice,
  TrialOptions,
} from '../../server/protocol';

// The view and the pages say the same things in the same words.

export const RESULT_WORDS: Record<CrossResult, string> = {
  passed: 'passed',
  failed: 'failed',
  unfit: 'does not fit',
  flaky: 'flaky',
  'not-run': 'not run',
};

// Each result has its own sign and word, so that colour is never all there is to go by.
export const RESULT_SIGNS: Record<CrossResult, string> = {
  passed: '✓',
  failed: '✗',
  unfit: '–',
  flaky: '?',
  'not-run': '○',
};

export const VERDICT_WORDS: Record<CrossExaminedTest['verdict'], string> = {
  splits: 'splits the candidates',
  regression: 'shows a regression',
  'author-only': 'only its author passes',
  'all-pass': 'all pass',
  'none-pass': 'none passes',
  private: 'fits only its author',
  'passes-on-base': 'passes on the base too',
  inconclusive: 'inconclusive',
};

export function verdictWords({ verdict, privateNames }: CrossExaminedTest): string {
  return VERDICT_WORDS[verdict] + (privateNames.length ? ` (${privateNames.join(', ')})` : '');
}

export function resultFor({ results }: CrossExaminedTest, { id, identicalTo }: RankedCandidate): CrossResult {
  return results.find((one) => one.id === id || identicalTo.includes(one.id))?.result ?? 'not-run';
}

export interface TestGroup {
  title: string;
  tests: string[];
  result: CrossResult;
}

/** The groups that hold any test. */
export function testGroups(trial: CandidateTrial): TestGroup[] {
  const groups: [string, string[] | undefined, CrossResult][] = [
    ['Fixed', trial.fixed, 'passed'],
    ['Broken', trial.broken, 'failed'],
    ['Its own tests that it fails', trial.failsOwn, 'failed'],
    ["Rivals' tests that it fails", trial.failsRivals, 'failed'],
    ['Still failing', trial.stillFailing, 'failed'],
    ['Change of behaviour', trial.behaviourChanges, 'unfit'],
    ['Skipped', trial.skipped, 'not-run'],
    ['Flaky', trial.flaky, 'flaky'],
  ];
  return groups.flatMap(([title, tests, result]) => (tests?.length ? [{ title, tests, result }] : []));
}

export function checkWords({ outcome, newErrors }: NonNullable<CandidateTrial['checks']>[number]): string {
  if (outcome === 'failed' && newErrors > 0) return `${newErrors} new ${newErrors === 1 ? 'error' : 'errors'}`;
  return outcome === 'passed' ? 'no new errors' : RESULT_WORDS[outcome];
}

/** What the user is told before they agree to a trial. */
export function consentText({ sandbox, wrapper, allowNetwork }: TrialOptions, advice: TrialAdvice): string {
  const opening = 'This runs code that a model wrote';
  if (wrapper) return `${opening}, inside your wrapper. Nothing else confines it.`;
  if (sandbox === false)
    return `${opening}, without a sandbox. It can read, change and delete your files, and use the network.`;
  if (!advice.sandbox.name) return `${opening}, so it needs a sandbox. ${advice.sandbox.description}`;
  const network = allowNetwork ? 'It can use the network.' : 'Only a setup command can use the network.';
  return `${opening}, in a sandbox. It cannot change your files or read your home folder. ${network}`;
}

/** Every command that a trial runs, and how. */
export function optionLines(options: TrialOptions): string[] {
  const { test, checks = [], setup, wrapper, allowRead = [], serial, timeoutSeconds } = options;
  return [
    setup && `Setup: ${setup}`,
    test && `Tests: ${test}`,
    ...checks.map((check) => `Check: ${check}`),
    wrapper && `Wrapper: ${wrapper}`,
    ...allowRead.map((path) => `May read: ${path}`),
    serial && 'One run at a time',
    timeoutSeconds && `Time limit: ${timeoutSeconds} s a run`,
  ].filter((line) => typeof line === 'string' && line !== '') as string[];
}
