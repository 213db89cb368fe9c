import { InvalidArgumentError, Option, type Command } from 'commander';
import { confinementOf, InputError, type Confinement, type Control } from '../../../core';
import { SOURCES, type CheckOptions, type SourceName } from '../../../lab';
import { decimal, wholeNumber } from './numbers';
import { addSandboxOptions } from './trial-options';
import { control, options } from '../shared';
import { showProgress, warn } from '../terminal';

// What tasks and evolve have in common.

export interface CheckFlags extends Confinement {
  repo?: string;
  base?: string;
  timeout?: number;
  jobs?: number;
  runs?: number;
}

export interface MakeFlags extends CheckFlags {
  test: string;
  setup?: string;
  source: SourceName[];
  out: string;
  oneShot?: boolean;
  seed: number;
  runCode?: boolean;
}

const QUIET_MS = 10_000;

export function addCheckOptions(command: Command, usualTimeout: string): Command {
  return addSandboxOptions(command)
    .addOption(options.repo())
    .option('--base <rev>', 'the repaired state (default: HEAD)')
    .option('--timeout <seconds>', `the time limit for each command (default: ${usualTimeout})`, decimal(0.1, 86_400))
    .option('--jobs <n>', 'how many test runs go side by side (default: one for each core)', wholeNumber(1, 1024))
    .option(
      '--runs <n>',
      'how often each state is tested (default: 3, and up to 8 if very quick)',
      wholeNumber(2, 100),
    );
}

function sourcesIn(text: string): SourceName[] {
  return [...new Set(text.split(',').map((name) => name.trim()))].map((name) => {
    const known = SOURCES.find((source) => source === name);
    if (!known) throw new InvalidArgumentError(`Each must be one of ${SOURCES.join(', ')}.`);
    return known;
  });
}

export function addMakeOptions(command: Command, sources: SourceName[]): Command {
  command
    .requiredOption('--test <command>', "the project's tests, which must pass")
    .option('--setup <command>', 'run this first in each checkout, to build or install')
    .option('--run-code', 'allow changed, old and model-written code to run, in the sandbox')
    .addOption(
      new Option('--source <names>', `any of ${SOURCES.join(', ')}, with commas between`)
        .argParser(sourcesIn)
        .default(sources, sources.join(',')),
    )
    .option('--one-shot', 'ask for all edits in one reply, for a model that cannot use tools')
    .option('--seed <n>', 'decides which functions are broken, and how', wholeNumber(0, 2 ** 30), 0);
  return addCheckOptions(command, 'ten times what the tests take');
}

export function requireConsent({ runCode }: MakeFlags): void {
  if (runCode) return;
  throw new InputError(
    'This runs mutated code, old commits and any code that a model writes. Add --run-code to allow that.',
  );
}

/** This work takes minutes or hours, so a log gets a line now and then too. */
function longControl(): Control {
  let last = Date.now();
  const onProgress = (message: string): void => {
    if (process.stderr.isTTY) showProgress(message);
    else if (Date.now() - last > QUIET_MS) {
      last = Date.now();
      warn(message);
    }
  };
  return { ...control, onProgress };
}

export function checkOptionsOf(flags: CheckFlags): CheckOptions & { base?: string } {
  const { base, timeout, jobs, runs } = flags;
  return { ...longControl(), ...confinementOf(flags), base, timeoutSeconds: timeout, jobs, runs };
}
