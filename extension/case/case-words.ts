import { factsOn, hasFiles, standingOf, type RankedCandidate, type Ranking } from '../../server/protocol';

// The view and the comparison page say the same things in the same words.

export function issueTitleOf(issue: string): string {
  const [firstLine = ''] = issue.trim().split(/\r?\n/, 1);
  return firstLine.replace(/^#+\s*/, '').slice(0, 200);
}

export function hasClutter(candidate: RankedCandidate): boolean {
  return hasFiles(candidate) && candidate.findings.some(({ criterion, fix }) => criterion === 'minimality' && fix);
}

const SHORTER: Record<string, string> = {
  'about as likely': 'close',
  'less likely': 'behind',
  'much less likely': 'far behind',
  'no rival to compare with': 'alone',
};

/** For a row, which has room for one word. */
export function shortStandingOf(candidate: RankedCandidate): string {
  const standing = standingOf(candidate);
  return SHORTER[standing] ?? standing;
}

/** What running, a judge or an answer has shown, such as "tests passed". The bad news comes first. */
export function glancesAt(ranking: Ranking, candidate: RankedCandidate): string[] {
  const told = factsOn(ranking, candidate).flatMap(({ label, level, cells: [cell] }) => {
    if (level !== 'glance' || !cell || (cell.tone !== 'bad' && (cell.tone !== 'good' || label === 'Review'))) return [];
    const name = label.toLowerCase();
    const isAnswer = label === 'Answers';
    const weight = 2 * Number(cell.tone === 'bad') + Number(label !== 'Review') + Number(isAnswer) / 2;
    return { text: isAnswer ? (cell.tone === 'bad' ? 'ruled out' : 'fits') : `${name} ${cell.text}`, weight };
  });
  return told.sort((first, second) => second.weight - first.weight).map(({ text }) => text);
}
