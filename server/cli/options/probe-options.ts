import { Option, type Command } from 'commander';
import { confinementOf, DEFAULT_SEARCH_SECONDS, InputError, readProbe, type ProbeOptions } from '../../../core';
import { collect } from '../shared';
import { limitsOf, optionalModel, type ModelFlags } from './model-options';
import { wholeNumber } from './numbers';
import { addSandboxOptions, timeoutOf, type TrialFlags } from './trial-options';

export interface ProbeFlags extends TrialFlags {
  probeTime?: number;
}

export function addProbeOptions<C extends Command>(command: C): C {
  return command
    .option('--probe', "find inputs on which the candidates differ. This runs their code and the issue's, in a sandbox")
    .option('--probe-file <file>', 'run this script on the base and on each candidate (repeatable)', collect)
    .addOption(probeTimeOption());
}

export function probeTimeOption(): Option {
  const meaning = `the most that a search may take (default: ${DEFAULT_SEARCH_SECONDS})`;
  return new Option('--probe-time <seconds>', meaning).argParser(wholeNumber(1));
}

/** Undefined if no probe was asked for. */
export async function probeOptionsOf(flags: ProbeFlags): Promise<ProbeOptions | undefined> {
  const { probe: search, probeFile = [], probeTime: seconds } = flags;
  if (seconds !== undefined && !search) throw new InputError('--probe-time has no effect without --probe.');
  if (!search && probeFile.length === 0) return undefined;
  return { search, seconds, files: await Promise.all([...new Set(probeFile)].map(readProbe)), ...runningOf(flags) };
}

/** For the commands that locate, and have no candidates to run. */
export function addExampleOptions<C extends Command>(command: C): C {
  command
    .option('--probe', "run the issue's example in a sandbox, and count the code that it executes as evidence")
    .addOption(probeTimeOption())
    .option('--setup <command>', 'run this first in the checkout, to build or install. It can download packages');
  return addSandboxOptions(command);
}

export function exampleOptionsOf(flags: ProbeFlags): Promise<ProbeOptions | undefined> {
  const { probe, setup, wrapper, allowNetwork, allowRead } = flags;
  if (!probe && (setup ?? wrapper ?? allowNetwork ?? allowRead) !== undefined)
    throw new InputError('No code runs without --probe, so the options for running it have no effect.');
  return probeOptionsOf(flags);
}

/** For the commands at which, with `--probe`, a model also writes probes. */
export function addProberOption<C extends Command>(command: C): C {
  return command.option('--no-prober', 'with --probe and a model, do not have the model write probes');
}

export async function probingOf(
  flags: ProbeFlags & ModelFlags & { prober?: boolean },
): Promise<ProbeOptions | undefined> {
  const options = await probeOptionsOf(flags);
  const isWanted = options?.search === true && flags.prober !== false;
  if (flags.proberModel && !isWanted)
    throw new InputError('--prober-model has no effect without --probe, or with --no-prober.');
  const model = isWanted ? await optionalModel(flags, 'prober') : undefined;
  return model ? { ...options, prober: { model, ...limitsOf(flags) } } : options;
}

export function runningOf(flags: TrialFlags): ProbeOptions {
  const { setup, serial, wrapper } = flags;
  for (const [name, command] of Object.entries({ setup, wrapper }))
    if (command?.trim() === '') throw new InputError(`--${name} needs a command.`);
  return { setup, serial, timeoutSeconds: timeoutOf(flags), ...confinementOf(flags) };
}
