import { CRITERIA, InputError, SEVERITIES, type Finding, type Ranking } from '../../core';
import { z } from './mcp-sdk';
import { clipped, some } from './tool';

// What rank and review have in common.

export const status = z.enum(['ranked', 'breaks-syntax', 'does-not-apply', 'unreadable']);
export const tier = z.int().optional().describe('Quality apart from correctness: 1 is best, 3 is worst.');

export const briefFinding = z.object({
  severity: z.enum(SEVERITIES),
  rule: z.string(),
  file: z.string(),
  line: z.int().describe('In the file after the change, from 1.'),
  message: z.string(),
});

export const fullFinding = briefFinding.extend({
  criterion: z.enum(CRITERIA),
  evidence: z.string(),
  related: z.array(z.string()).optional().describe('Other places that it concerns, as "file:line message".'),
});

const MOST_RELATED = 5;

export function briefOf({ severity, rule, file, line, message }: Finding): z.infer<typeof briefFinding> {
  return { severity, rule, file, line, message: clipped(message) };
}

export function fullOf(finding: Finding): z.infer<typeof fullFinding> {
  const { criterion, evidence, related = [] } = finding;
  const places = related.slice(0, MOST_RELATED).map(({ file, line, message }) => clipped(`${file}:${line} ${message}`));
  return { ...briefOf(finding), criterion, evidence: clipped(evidence), related: some(places) };
}

export function requireReadable({ candidates }: Ranking): void {
  if (candidates.some((candidate) => candidate.status !== 'unreadable')) return;
  const causes = candidates.slice(0, 3).map(({ id, error = '' }) => `${id === '.' ? '' : `${id}: `}${clipped(error)}`);
  throw new InputError(`There is no change to look at: ${causes.join('; ')}.`);
}
