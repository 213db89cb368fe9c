import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { Command, Option } from 'commander';
import {
  DEVICE_CHOICES,
  InputError,
  Jury,
  readIssue,
  readPatchText,
  type Control,
  type DeviceReport,
  type PatchjuryOptions,
  type Source,
} from '../../core';
import { Lab } from '../../lab';
import { describeDevice } from '../doctor-report';
import { printJson, printLines, showProgress, warn, type Line } from './terminal';

export const EXIT = { done: 0, gateTripped: 1, badInput: 2, failure: 3 } as const;

/** The flags that many commands share. */
export interface SharedFlags<Format = 'text' | 'json'> extends PatchjuryOptions {
  format: Format;
  repo?: string;
  base?: string;
}

export const options = {
  format: (): Option =>
    new Option('--format <format>', 'how to print the result').choices(['text', 'json']).default('text'),
  repo: (): Option => new Option('--repo <dir>', 'the repository (default: the current folder)'),
  base: (): Option => new Option('--base <rev>', 'what the candidates are compared with (default: HEAD)'),
  repos: (): Option => new Option('--repos <dir>', "read each row's repository from <dir>/owner/name"),
  data: (): Option =>
    new Option('--data <path>', 'labelled groups: a JSON Lines file, or a folder of tables').makeOptionMandatory(),
  device: (what = 'the verifier runs'): Option =>
    new Option('--device <device>', `where ${what}`).choices(DEVICE_CHOICES).default('auto'),
  credit: (): Option => new Option('--credit <dir>', 'a folder with retrained r-seq.onnx and r-line.onnx'),
  verifier: (): Option => new Option('--verifier <file>', 'a retrained ONNX model to rank with'),
};

export class Subcommand extends Command {
  /** Adds some of `options`, in this order. */
  shared(...names: (keyof typeof options)[]): this {
    for (const name of names) this.addOption(options[name]());
    return this;
  }
}

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

// Each candidate's process listens to its request's signal, and Node would take more than ten for a leak.
setMaxListeners(0);

/** Ctrl+C aborts this, so that work in progress can clean up after itself. */
export const interruption = new AbortController();
export const control: Control = { signal: interruption.signal, onProgress: showProgress };

/** Does a command's work in the folder of `--repo`. Relative paths stay relative to the current folder. */
export function withJury<Result>(
  { repo, device, verifier }: PatchjuryOptions & { repo?: string },
  work: (jury: Jury) => Promise<Result>,
): Promise<Result> {
  const onRecording = (notice: string): void =>
    warn(`${notice} "patchjury feedback" shows it, and can turn it off or delete it.`);
  const jury = Jury.open(repo ?? process.cwd(), { device, verifier, workingFolder: process.cwd(), onRecording });
  return work(jury).finally(() => jury.close());
}

export function withLab<Result>(
  { device, verifier }: PatchjuryOptions,
  work: (lab: Lab) => Promise<Result>,
): Promise<Result> {
  const lab = new Lab({ device, verifier });
  return work(lab).finally(() => lab.close());
}

export async function toSource(argument: string): Promise<Source> {
  return argument === '-'
    ? { id: argument, text: await readPatchText(process.stdin, 'Standard input') }
    : { id: argument, location: argument };
}

export function toSources(candidates: readonly string[]): Promise<Source[]> {
  return Promise.all([...new Set(candidates)].map(toSource));
}

/** Reads what `--issue` names. */
export async function issueIn(file: string): Promise<string> {
  if (/\s/.test(file) && !/\.\w{1,8}$/.test(file) && !existsSync(file))
    throw new InputError(`${file} does not exist. --issue takes a file: to give text, pipe it to --issue -.`);
  return readIssue(file === '-' ? process.stdin : file);
}

export function print<T>({ format }: SharedFlags, result: T, asText: (result: T) => Line[]): Promise<void> {
  return format === 'json' ? printJson(result, 2) : printLines(asText(result));
}

/** Warns if a measurement is not. */
export function isOutOfFold({ folds }: { folds?: string }, subject = 'model was'): boolean {
  if (folds === undefined)
    warn(`Without --folds, the figures are too good for any issue that the ${subject} trained on.`);
  return folds !== undefined;
}

export function warnOfFallback(device: DeviceReport): void {
  if (device.fellBack) warn(`Running on the ${describeDevice(device)}. Run "patchjury doctor" to see why.`);
}
