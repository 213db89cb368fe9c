import type { Control } from '../../support/progress';
import { withCheckouts } from '../../checkout/checkouts';
import type { TrialBase, TrialOptions } from '../../checkout/options';
import { confinementOf, type Confinement } from '../../checkout/sandbox/confinement';
import type { Files } from './suites';
import { failedSetup, runTests, type TestRun } from './test-run';

/** Runs the tests in a new checkout of the base, or of another commit, with these files written over it. */
export type Bench = (files: Files, options: TrialOptions & { test: string }, commit?: string) => Promise<TestRun>;

/** For runs that must share nothing, as a reward's or a task's gate's. The base is read once for all of them. */
export function withBench<T>(
  base: TrialBase,
  settings: Control & Confinement,
  work: (bench: Bench) => Promise<T>,
): Promise<T> {
  return withCheckouts(base, confinementOf(settings), settings.signal, ({ open }) =>
    work(async (files, options, commit) => {
      const checkout = await open(options, commit);
      try {
        const failure = (await checkout.tryWrite(files)) ?? (await checkout.setUp());
        const run = failure ? failedSetup(failure) : await runTests(checkout, options.test);
        return { ...run, log: [run.log, ...checkout.advice].join('\n') };
      } finally {
        await checkout.remove();
      }
    }),
  );
}
