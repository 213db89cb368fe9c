import { accessSync, constants, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { delimiter, isAbsolute, join } from 'node:path';
import { createInterface } from 'node:readline';
import { PassThrough, Readable } from 'node:stream';
import { quoted } from '../checkout/processes';
import { totalUsage } from '../llm/chat';
import { parsedOrSame } from '../llm/loose-json';
import { parseModelName, type ModelSpec } from '../llm/model-spec';
import { InputError } from '../support/errors';
import { redact } from '../support/redact';
import { excerpt, listOf } from '../support/text';
import { workThroughAcp } from './acp';
import type { CodingAgent, Exit, Job, Report } from './agent';
import type { EventReader } from './events';
import { launch } from './launch';
import { ASIDE, PRESETS, PROMPT_FILE, type Preset } from './presets';

export interface InstalledAgent {
  /** For `--model`. */
  model: string;
  label: string;
  program: string;
  isTried: boolean;
}

const USUAL_CONCURRENCY = 4;
const LONGEST_REPLY_BYTES = 2 ** 20;
const LONGEST_ID = 100;

/** Only looks at the PATH. Nothing is started. */
export function installedAgents(): InstalledAgent[] {
  return Object.entries(PRESETS).flatMap(([name, { label, programs, isTried = false }]) => {
    const program = onPath(programs);
    return program ? { model: `agent:${name}`, label, program, isTried } : [];
  });
}

/** For `agent:NAME`, `agent:NAME:MODEL`, `acp:COMMAND` or `command:COMMAND`. */
export function openAgent({ model, concurrency = USUAL_CONCURRENCY }: ModelSpec): CodingAgent {
  if (process.env.PATCHJURY_UNTRUSTED)
    throw new InputError("A coding agent follows the folder's own settings, so it needs a trusted workspace.");
  const { provider, name } = parseModelName(model);
  const id = excerpt(redact(`${provider}:${name}`), LONGEST_ID);
  const own = { id, concurrency, logIn: 'Run it once by itself, and log in.' };
  if (provider === 'acp') return { ...own, work: (job, onReport) => workThroughAcp(name, job, onReport) };
  if (provider === 'command') return { ...own, work: (job, onReport) => runWithPrompt(name, job, onReport) };

  const [key = '', ...ofModel] = name.split(':');
  const preset = Object.hasOwn(PRESETS, key) ? PRESETS[key] : undefined;
  if (!preset) {
    const known = listOf(Object.keys(PRESETS), Infinity);
    throw new InputError(
      `There is no agent "${key}". There are ${known}. Name any other as acp:COMMAND or command:COMMAND.`,
    );
  }
  // A checkout puts the project's own programs first on the PATH, and one of those must not pass for the agent.
  const program = onPath(preset.programs);
  if (!program) {
    const missing = `${preset.label} is not installed: there is no "${preset.programs[0] ?? ''}" on the PATH.`;
    throw new InputError(`${missing} To get it: ${preset.install}`);
  }
  const words = [program, ...preset.always, ...(ofModel.length > 0 ? ['--model', ofModel.join(':')] : [])];
  const { logIn, litter } = preset;
  return { ...own, logIn, litter, work: (job, onReport) => runPreset(preset, words, job, onReport) };
}

function onPath(programs: readonly string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  const paths = programs.flatMap((name) => folders.flatMap((folder) => endings.map((end) => join(folder, name + end))));
  return paths.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return statSync(path).isFile();
    } catch {
      return false;
    }
  });
}

async function runPreset(preset: Preset, words: string[], job: Job, onReport: (report: Report) => void): Promise<Exit> {
  const { access, aside, prompt } = job;
  const file = join(aside, 'prompt.md');
  const takesFile = words.includes(PROMPT_FILE);
  if (takesFile) await writeFile(file, prompt);
  const line = [...words, ...preset[access]]
    .map((word) => quoted(word === PROMPT_FILE ? file : word.replace(ASIDE, () => aside)))
    .join(' ');
  const env = { ...job.env, ...preset.env?.always, ...preset.env?.[access] };
  return runWithPrompt(line, { ...job, env, prompt: takesFile ? '' : prompt }, onReport, preset.events);
}

async function runWithPrompt(
  command: string,
  job: Job,
  onReport: (report: Report) => void,
  events?: EventReader,
): Promise<Exit> {
  const input = Readable.from([job.prompt]);
  if (!events) {
    let printed = Buffer.alloc(0);
    const keep = (chunk: Buffer): void =>
      void (printed = Buffer.concat([printed, chunk]).subarray(-LONGEST_REPLY_BYTES));
    return launch(command, job, input, keep).finally(() => onReport({ says: printed.toString() }));
  }
  const [output, soFar] = [new PassThrough(), { says: '', usage: totalUsage([]) }];
  const [exit] = await Promise.all([
    launch(command, job, input, (chunk) => output.write(chunk)).finally(() => output.end()),
    (async (): Promise<void> => {
      for await (const line of createInterface({ input: output, crlfDelay: Infinity })) {
        const event = parsedOrSame(line);
        // An agent that cannot start says so in plain words.
        const report = typeof event === 'string' ? { says: soFar.says || event } : events(event, soFar);
        Object.assign(soFar, { says: report.says ?? soFar.says, usage: report.usage ?? soFar.usage });
        onReport(report);
      }
    })(),
  ]);
  return exit;
}
