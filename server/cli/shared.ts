import { existsSync } from 'node:fs';
import { Option } from 'commander';
import {
  DEVICE_CHOICES,
  Patchjury,
  InputError,
  readIssue,
  readPatchText,
  type Control,
  type DeviceReport,
  type PatchjuryOptions,
  type Source,
  type Workspace,
} from '../../core';
import { describeDevice } from '../doctor-report';
import { printJson, printLines, showProgress, warn, type Line } from './terminal';

export const EXIT = { done: 0, gateTripped: 1, badInput: 2, failure: 3 } as const;

export interface FormatOption {
  format: 'text' | 'json';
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

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Ctrl+C aborts this, so that work in progress can clean up after itself. */
export const interruption = new AbortController();
export const control: Control = { signal: interruption.signal, onProgress: showProgress };

export async function withPatchjury(
  settings: PatchjuryOptions,
  work: (patchjury: Patchjury) => Promise<void>,
): Promise<void> {
  const patchjury = new Patchjury(settings);
  try {
    await work(patchjury);
  } finally {
    await patchjury.close();
  }
}

export function openWorkspace(patchjury: Patchjury, repo: string | undefined): Promise<Workspace> {
  return patchjury.openWorkspace(repo ?? process.cwd(), { workingFolder: process.cwd() });
}

export async function toSource(argument: string): Promise<Source> {
  return argument === '-'
    ? { id: argument, text: await readPatchText(process.stdin, 'Standard input') }
    : { id: argument, location: argument };
}

/** Reads what `--issue` names. */
export async function issueIn(file: string): Promise<string> {
  if (/\s/.test(file) && !/\.\w{1,8}$/.test(file) && !existsSync(file))
    throw new InputError(`${file} does not exist. --issue takes a file: to give text, pipe it to --issue -.`);
  return readIssue(file === '-' ? process.stdin : file);
}

export function print<T>({ format }: FormatOption, result: T, asText: (result: T) => Line[]): Promise<void> {
  return format === 'json' ? printJson(result, 2) : printLines(asText(result));
}

export function warnOfFallback(device: DeviceReport): void {
  if (device.fellBack) warn(`Running on the ${describeDevice(device)}. Run "patchjury doctor" to see why.`);
}
