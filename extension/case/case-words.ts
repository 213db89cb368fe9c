import { hasFiles, type RankedCandidate } from '../../server/protocol';

// The view and the comparison page say the same things in the same words.

const STATUS_WORDS = {
  'breaks-syntax': 'breaks syntax',
  'does-not-apply': 'does not apply',
  unreadable: 'cannot be read',
};

export function standingOf({ status, calibrated, probability }: RankedCandidate): string {
  return status === 'ranked' ? `${calibrated ? '' : '~'}${Math.round(probability * 100)}%` : STATUS_WORDS[status];
}

export function issueTitleOf(issue: string): string {
  const [firstLine = ''] = issue.trim().split(/\r?\n/, 1);
  return firstLine.replace(/^#+\s*/, '').slice(0, 200);
}

export function hasClutter(candidate: RankedCandidate): boolean {
  return hasFiles(candidate) && candidate.findings.some(({ criterion, fix }) => criterion === 'minimality' && fix);
}
