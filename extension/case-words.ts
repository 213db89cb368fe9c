import { hasFiles, type RankedCandidate } from '../server/protocol';

// The view and the comparison page say the same things in the same words.

const STATUS_WORDS = {
  'breaks-syntax': 'breaks syntax',
  'does-not-apply': 'does not apply',
  unreadable: 'cannot be read',
};

export function standingOf({ status, calibrated, probability }: RankedCandidate): string {
  return status === 'ranked' ? `${calibrated ? '' : '~'}${Math.round(probability * 100)}%` : STATUS_WORDS[status];
}

/** A narrow view cuts off the end of a name, so a patch file goes without its folder unless a rival shares the rest. */
export function shortNameOf(id: string, allIds: readonly string[]): string {
  const fileNameOf = (path: string): string =>
    /\.(patch|diff)$/i.test(path) ? path.slice(path.lastIndexOf('/') + 1) : path;
  const name = fileNameOf(id);
  return allIds.some((other) => other !== id && fileNameOf(other) === name) ? id : name;
}

export function issueTitleOf(issue: string): string {
  const [firstLine = ''] = issue.trim().split(/\r?\n/, 1);
  return firstLine.replace(/^#+\s*/, '').slice(0, 200);
}

export function hasClutter(candidate: RankedCandidate): boolean {
  return hasFiles(candidate) && candidate.findings.some(({ criterion, fix }) => criterion === 'minimality' && fix);
}
