import type { TrialAdvice, TrialOptions } from '../../server/protocol';

/** What the user is told before they agree to tests or probes. */
export function consentText(
  { sandbox, wrapper, allowNetwork }: TrialOptions,
  advice: TrialAdvice,
  code = 'code that a model wrote',
): string {
  const opening = `This runs ${code}`;
  if (wrapper) return `${opening}, inside your wrapper. Nothing else confines it.`;
  if (sandbox === false)
    return `${opening}, without a sandbox. It can read, change and delete your files, and use the network.`;
  if (!advice.sandbox.name) return `${opening}, so it needs a sandbox. ${advice.sandbox.description}`;
  const network = allowNetwork
    ? 'It can use the network.'
    : 'It has no network, but a setup command can download packages.';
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
