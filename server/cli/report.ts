import { Option } from 'commander';
import { InputError, type Ranking } from '../../core';
import { markdownOf } from './render/markdown';
import { sarifOf } from './render/sarif';
import { issueIn, type SharedFlags } from './shared';
import { printJson, printLines, warn, type Line } from './terminal';

// What rank and review have in common.

const FORMATS = ['text', 'json', 'markdown', 'sarif'] as const;

export type ReportOptions = SharedFlags<(typeof FORMATS)[number]>;

export function reportFormat(): Option {
  return new Option('--format <format>', 'how to print the result').choices(FORMATS).default('text');
}

export function printReport(
  { format }: ReportOptions,
  ranking: Ranking,
  asText: (ranking: Ranking) => Line[],
): Promise<void> {
  // These formats are seldom read by the person who runs the command.
  if (format !== 'text' && ranking.judge?.ran === false) warn(ranking.judge.summary);
  if (format === 'json' || format === 'sarif') return printJson(format === 'json' ? ranking : sarifOf(ranking), 2);
  return printLines(format === 'markdown' ? markdownOf(ranking) : asText(ranking));
}

export async function issueOf(file: string | undefined, candidates: readonly string[]): Promise<string | undefined> {
  if (file === '-' && candidates.includes('-'))
    throw new InputError('Standard input can hold the issue or a patch, not both.');
  return file === undefined ? undefined : issueIn(file);
}

export function requireReadable({ candidates }: Ranking): void {
  const [first] = candidates;
  if (first && candidates.every(({ status }) => status === 'unreadable')) {
    throw new InputError(`No candidate could be read. ${first.id}: ${first.error ?? ''}`);
  }
}
