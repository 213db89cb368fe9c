import { hasFiles, type RankedCandidate } from '../../server/protocol';

// The view and the comparison page say the same things in the same words.

export function issueTitleOf(issue: string): string {
  const [firstLine = ''] = issue.trim().split(/\r?\n/, 1);
  return firstLine.replace(/^#+\s*/, '').slice(0, 200);
}

export function hasClutter(candidate: RankedCandidate): boolean {
  return hasFiles(candidate) && candidate.findings.some(({ criterion, fix }) => criterion === 'minimality' && fix);
}
