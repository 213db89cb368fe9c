import type { Command } from 'commander';
import { confinementOf, InputError, type Confinement, type TrialOptions } from '../../../core';
import { collect } from '../shared';

export interface TrialFlags extends Confinement {
  test?: string;
  check?: string[];
  setup?: string;
  serial?: boolean;
  timeout?: string;
  probe?: boolean;
  probeFile?: string[];
}

/** For each command that runs candidates' code. The flags parse into a `Confinement`. */
export function addSandboxOptions<C extends Command>(command: C): C {
  return command
    .option('--allow-network', "let the code use the network, and this machine's own servers")
    .option('--allow-read <path>', 'let it read a file or folder that is hidden or ignored (repeatable)', collect)
    .option('--no-sandbox', 'run the code with all of your permissions')
    .option('--wrapper <command>', 'put this in front of each command, in place of the sandbox');
}

export function addTrialOptions<C extends Command>(command: C): C {
  command
    .option('--test <command>', "run the tests on each candidate. This runs the candidates' code, in a sandbox")
    .option(
      '--check <command>',
      'run a type checker or linter, and report the errors that the base lacks (repeatable)',
      collect,
    )
    .option('--setup <command>', 'run this first in each checkout, to build or install. It can download packages')
    .option('--serial', 'run one command at a time, for tests that share a database or the like')
    .option('--timeout <seconds>', 'the time limit for each command (default: 600)');
  return addSandboxOptions(command);
}

/** Undefined if no trial was asked for. */
export function trialOptionsOf(flags: TrialFlags): TrialOptions | undefined {
  const { test, check, setup, wrapper, serial, timeout, allowNetwork, allowRead } = flags;
  if (test === undefined && !check?.length) {
    if (flags.probe ?? flags.probeFile) return undefined;
    const others = { setup, wrapper, serial, timeout, 'allow-network': allowNetwork, 'allow-read': allowRead };
    const [stray] = Object.entries(others).find(([, value]) => value !== undefined) ?? [];
    if (stray) throw new InputError(`--${stray} has no effect without --test, --check or a probe.`);
    return undefined;
  }
  for (const [name, value] of Object.entries({ test, check, setup, wrapper })) {
    if ([value].flat().some((command) => command?.trim() === '')) throw new InputError(`--${name} needs a command.`);
  }
  return { test, checks: check, setup, serial, timeoutSeconds: timeoutOf(flags), ...confinementOf(flags) };
}

export function timeoutOf({ timeout }: TrialFlags): number | undefined {
  const timeoutSeconds = timeout === undefined ? undefined : Number(timeout);
  if (timeoutSeconds !== undefined && !(timeoutSeconds > 0 && Number.isFinite(timeoutSeconds))) {
    throw new InputError(`--timeout must be a number of seconds above 0, not "${timeout ?? ''}".`);
  }
  return timeoutSeconds;
}
