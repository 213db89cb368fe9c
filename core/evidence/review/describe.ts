import { plural } from '../../support/text';
import type { Shown, ShownCandidate } from '../reports';
import { rowOver, type Cell, type Section } from '../section';
import { CRITERIA, type Criterion } from './finding';
import { tierWord } from './quality';

const NOT_REVIEWED: Cell = { text: 'not reviewed', tone: 'missing' };
const TONES = { error: 'bad', warning: 'warning' } as const;

/** The scores. Findings are drawn apart, on their lines. */
export function describeReview({ candidates }: Shown): Section | undefined {
  const scores = CRITERIA.flatMap((criterion) => {
    const label = criterion.charAt(0).toUpperCase() + criterion.slice(1).replace('-', ' ');
    return rowOver(candidates, label, (candidate) => [scoreCell(candidate, criterion)], 'detail');
  });
  const rows = [...rowOver(candidates, 'Review', (candidate) => [tierCell(candidate)], 'glance'), ...scores];
  return { kind: 'review', title: 'Review', rows, notes: [] };
}

function tierCell({ quality, findings, status }: ShownCandidate): Cell {
  if (status === 'breaks-syntax') return { text: 'no score', tone: 'missing', aside: 'it does not parse' };
  if (!quality) return NOT_REVIEWED;
  const [gravest] = findings;
  return {
    text: tierWord(quality),
    aside: gravest ? plural(findings.length, 'finding') : 'no findings',
    tone: gravest && gravest.severity !== 'info' ? TONES[gravest.severity] : quality.tier === 1 ? 'good' : 'warning',
    place: gravest && { file: gravest.file, line: gravest.line },
  };
}

function scoreCell({ quality, findings }: ShownCandidate, criterion: Criterion): Cell {
  if (!quality) return NOT_REVIEWED;
  const score = quality.scores[criterion];
  if (score === undefined) return { text: 'not examined', tone: 'missing' };
  const cause = findings.find((finding) => finding.criterion === criterion);
  return {
    text: `${score} of 5`,
    score,
    tone: score >= 4 ? 'good' : score > 2 ? 'warning' : 'bad',
    place: cause && { file: cause.file, line: cause.line },
  };
}
