import type { Command } from 'commander';
import { InputError, type TrialOptions } from '../../core';

export interface TrialFlags {
  test?: string;
  check?: string[];
  setup?: string;
  wrapper?: string;
  serial?: boolean;
  timeout?: string;
}

export function addTrialOptions(command: Command): Command {
  return command
    .option('--test <command>', "run the tests on each candidate. This runs the candidates' code, and not in a sandbox")
    .option(
      '--check <command>',
      'run a type checker or linter, and report the errors that the base lacks (repeatable)',
      (check, earlier: string[] | undefined) => [...(earlier ?? []), check],
    )
    .option('--setup <command>', 'run this first in each checkout, to build or install')
    .option('--wrapper <command>', 'put this in front of each command, for a sandbox')
    .option('--serial', 'run one command at a time, for tests that need a fixed port')
    .option('--timeout <seconds>', 'the time limit for each command (default: 600)');
}

/** Undefined if no trial was asked for. */
export function trialOptionsOf(flags: TrialFlags): TrialOptions | undefined {
  const { test, check, setup, wrapper, serial, timeout } = flags;
  if (test === undefined && !check?.length) {
    const [stray] = Object.entries({ setup, wrapper, serial, timeout }).find(([, value]) => value !== undefined) ?? [];
    if (stray) throw new InputError(`--${stray} has no effect without --test or --check.`);
    return undefined;
  }
  for (const [name, value] of Object.entries({ test, check, setup, wrapper })) {
    if ([value].flat().some((command) => command?.trim() === '')) throw new InputError(`--${name} needs a command.`);
  }
  const timeoutSeconds = timeout === undefined ? undefined : Number(timeout);
  if (timeoutSeconds !== undefined && !(timeoutSeconds > 0 && Number.isFinite(timeoutSeconds))) {
    throw new InputError(`--timeout must be a number of seconds above 0, not "${timeout ?? ''}".`);
  }
  return { test, checks: check, setup, wrapper, serial, timeoutSeconds };
}
