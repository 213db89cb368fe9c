import { join } from 'node:path';
import type { Control } from '../support/progress';
import { Checkout } from './checkout';
import type { TrialBase, TrialOptions } from './report';
import { takeSnapshot } from './snapshot';
import type { Files } from './suites';
import { failedSetup, runTests, type TestRun } from './test-run';
import { removeFolder } from '../support/scratch';
import { withTrialFolder } from './trial-folder';

/** Runs the tests in a new checkout of the base, or of another commit, with these files written over it. */
export type Bench = (files: Files, options: TrialOptions & { test: string }, commit?: string) => Promise<TestRun>;

/** For runs that must share nothing, as a reward's or a task's gate's. The base is copied once for all of them. */
export function withBench<T>(base: TrialBase, { signal }: Control, work: (bench: Bench) => Promise<T>): Promise<T> {
  return withTrialFolder(async (parent) => {
    const snapshot = await takeSnapshot(base, join(parent, 'snapshot'), signal);
    let count = 0;
    return work(async (files, options, commit) => {
      const moved = commit === undefined ? {} : { head: commit, tree: snapshot.repository.treeAt(commit) };
      const folder = join(parent, String(count++));
      try {
        const checkout = await Checkout.create({ ...snapshot, ...moved }, folder, options, signal);
        const refusal = await checkout.tryWrite(files);
        const setup = refusal ?? (options.setup === undefined ? undefined : await checkout.run(options.setup));
        return setup && setup.exitCode !== 0 ? failedSetup(setup) : await runTests(checkout, options.test);
      } finally {
        await removeFolder(folder);
      }
    });
  });
}
