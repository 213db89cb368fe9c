import { languageOf, roleOf } from '../../patch/file-roles';
import type { FileChange } from '../../patch/tree';
import { InputError } from '../../support/errors';
import type { Control } from '../../support/progress';
import { listOf } from '../../support/text';
import { withBench } from './bench';
import type { TrialBase, TrialOptions } from '../../checkout/options';
import { isOnlyExitStatus, namesWith, passCount, UNFINISHED } from './test-run';

// No shell, on Windows either, reads any of these characters as anything but a word, and no runner as an option.
const SELECTOR = /^(\w[\w./-]{0,300})((?:::\w{1,200}){0,3})$/;
// After these, a further word would not be an argument of the test runner.
const COMPOUND = /[;&|<>#\n\r`]|\$\(|\\\s*$/;

export function takesSelector(command: string): boolean {
  return !COMPOUND.test(command);
}

/** The user's command with one more argument. That must name a test file, since a runner runs whatever it is given. */
export function withSelector(command: string, selector: string, paths: ReadonlySet<string>): string {
  if (!takesSelector(command)) throw new InputError('This test command takes no selector. Run it without one.');
  const given = selector.replace(/^\.\//, '');
  const path = SELECTOR.exec(given)?.[1];
  if (path === undefined || !paths.has(path) || roleOf({ path, kind: 'modify' }) !== 'test' || !languageOf(path))
    throw new InputError(
      'A selector is the path of a test file in the repository, with an optional ::name, and nothing else.',
    );
  return `${command} ${given}`;
}

/** One run of the test command in a throwaway checkout, with all of a candidate's changes, its own tests included. */
export function runTargeted(
  base: TrialBase,
  changes: readonly FileChange[],
  options: TrialOptions & { test: string },
  control: Control,
): Promise<{ summary: string; log: string }> {
  return withBench(base, { ...options, ...control }, async (bench) => {
    const run = await bench(new Map(changes.map(({ path, after }) => [path, after])), options);
    const failed = namesWith(run, 'failed');
    const counts = `${passCount(run)} passed, ${failed.length} failed${failed.length ? `: ${listOf(failed, 10)}` : ''}`;
    const seen = isOnlyExitStatus(run) ? `The command ended with status ${run.exitCode}, and named no test` : counts;
    return { summary: run.ending === 'finished' ? seen : `No result: ${UNFINISHED[run.ending]}`, log: run.log };
  });
}
