import { redact } from '../../support/redact';
import type { Checkout } from '../../checkout/checkout';
import { readTestOutput } from './output/read';
import { withReports } from './output/reports';
import type { TestResult } from './output/results';
import type { ShellResult } from '../../checkout/processes';

/** The name under which the command's own exit status counts, where no single test accounts for it. */
export const WHOLE_COMMAND = 'the test command';

export const UNFINISHED = {
  'timed-out': 'the time limit was reached',
  'setup-failed': 'setting up the checkout failed',
  'not-started': 'the command could not be started',
};

/** One run of the test command. */
export interface TestRun {
  ending: 'finished' | keyof typeof UNFINISHED;
  tests: Map<string, TestResult>;
  unnamedPasses: number;
  /** The files, packages or commands that failed as a whole. */
  wholeFailures: string[];
  /** The runner stopped at a failure or answered from a cache, so a test that is missing says nothing. */
  isPartial?: boolean;
  /** The end of the output. */
  log: string;
  truncated: boolean;
  /** Absent unless the command ended by itself. */
  exitCode?: number;
  seconds?: number;
}

const LOG_CHARACTERS = 8000;
// What shells answer for a command that is not executable or not there.
const NOT_STARTED = [126, 127, 9009];

export function endingOf({ exitCode }: ShellResult): TestRun['ending'] {
  return exitCode === undefined ? 'timed-out' : NOT_STARTED.includes(exitCode) ? 'not-started' : 'finished';
}

export async function runTests(checkout: Checkout, command: string): Promise<TestRun> {
  let seconds = 0;
  const [result, reports] = await withReports(checkout, async () => {
    const started = performance.now();
    const ended = await checkout.run(command);
    seconds = (performance.now() - started) / 1000;
    return ended;
  });
  const { tests, unnamedPasses, isRecognised, isPartial, hasUnnamedFailures } = readTestOutput(result.output, reports);
  const ending = endingOf(result) === 'not-started' && isRecognised ? 'finished' : endingOf(result);
  // Names stay as they are, as they must match those of other runs and of a task's lists.
  for (const test of tests.values()) test.message &&= redact(test.message);
  const log = logOf(result.output);
  const isExplained = namesWith({ tests }, 'failed').length > 0 && !hasUnnamedFailures;
  if (ending !== 'finished' || (result.exitCode !== 0 && !isExplained)) {
    tests.set(WHOLE_COMMAND, { status: 'failed', isWhole: true, message: log });
  } else if (!isRecognised) tests.set(WHOLE_COMMAND, { status: 'passed', isWhole: true });
  const wholeFailures = namesWith({ tests }, 'failed').filter((name) => tests.get(name)?.isWhole);
  return {
    ending,
    tests,
    unnamedPasses,
    wholeFailures,
    isPartial,
    log,
    truncated: result.truncated,
    exitCode: result.exitCode,
    seconds,
  };
}

/** The end of an output, redacted before it is cut so that no secret loses the start by which it is known. */
export function logOf(output: string): string {
  return redact(output.slice(-2 * LOG_CHARACTERS)).slice(-LOG_CHARACTERS);
}

export function failedSetup({ output, truncated }: ShellResult): TestRun {
  const tests = new Map<string, TestResult>([[WHOLE_COMMAND, { status: 'failed', isWhole: true }]]);
  return {
    ending: 'setup-failed',
    tests,
    unnamedPasses: 0,
    wholeFailures: [WHOLE_COMMAND],
    log: logOf(output),
    truncated,
  };
}

export function namesWith({ tests }: Pick<TestRun, 'tests'>, status: TestResult['status']): string[] {
  return [...tests].flatMap(([name, result]) => (result.status === status ? [name] : []));
}

export function passCount(run: TestRun): number {
  return namesWith(run, 'passed').length + run.unnamedPasses;
}

/** Whether it ran to its end, and neither its exit status nor its output tells of a failure. */
export function succeeded(run: TestRun): boolean {
  return run.ending === 'finished' && namesWith(run, 'failed').length === 0;
}

export function isOnlyExitStatus({ tests, unnamedPasses }: TestRun): boolean {
  return tests.size === 1 && tests.has(WHOLE_COMMAND) && unnamedPasses === 0;
}

export function lastLines(log: string, count = 20): string {
  return log.trimEnd().split('\n').slice(-count).join('\n');
}
