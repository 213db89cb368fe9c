import { type Fact, type RankedCandidate, type Ranking } from '../../../core';
import { distinctIn, extentOf, factsOn, footnotesOf, isRecommended, standingOf } from '../../protocol/evidence';
import { indented, type Line } from '../terminal';
import { factsText, sectionsText } from './evidence-text';
import { findingLine } from './review-text';

const INDENT = ' '.repeat(5);
const MOST_FINDINGS = 4;
// No quoting suits every shell, and what came from standard input has no name.
const PLAIN_WORD = /^[\w./][\w./#:+-]*$/;

export function rankingText(ranking: Ranking): Line[] {
  const blocks = [
    ...distinctIn(ranking).map((candidate) => candidateText(candidate, ranking)),
    ...sectionsText(ranking),
    footnotesOf(ranking).map((note): Line => [['dim', note]]),
  ];
  return [[['bold', ranking.summary]], ...blocks.flatMap((lines) => (lines.length ? ['', ...lines] : []))];
}

export function commandFor(name: string, repo: string | undefined): string {
  return `patchjury ${name}${repo === undefined ? '' : ` --repo ${PLAIN_WORD.test(repo) ? repo : 'DIR'}`}`;
}

/** The commands that go on from a ranking, safe to paste into a shell. */
export function nextStepText(ranking: Ranking, repo: string | undefined): Line[] {
  const [best] = ranking.candidates;
  const words = [...(repo === undefined ? [] : ['--repo', repo]), best?.id ?? '-'];
  const isPlain = words.every((word) => word === '--repo' || PLAIN_WORD.test(word));
  if (!best || !isRecommended(best, ranking) || ranking.questions?.length || !isPlain) return [];
  const rest = words.join(' ');
  const hasTests =
    ranking.answered?.some(({ wanted, script }) => wanted !== undefined && script !== undefined) ||
    ranking.behaviour?.rows.some(({ wanted }) => wanted !== undefined);
  const steps = [
    `Look closer with "patchjury review ${rest}", or take it with "patchjury apply ${rest}".`,
    ...(hasTests ? [`To keep what you want as regression tests, use "patchjury apply --with-tests ${rest}".`] : []),
  ];
  return ['', ...steps.map((step): Line => [['dim', step]])];
}

/** Identical candidates share a block. */
function candidateText(candidate: RankedCandidate, ranking: Ranking): Line[] {
  const { status, findings, does, error, identicalTo } = candidate;
  const twins = ranking.candidates.filter(({ id }) => id === candidate.id || identicalTo.includes(id));
  const size = [twins.length > 1 && 'identical', extentOf(candidate)].filter(Boolean);
  const loud = findings.filter(
    ({ severity, rule, model }) =>
      !model && severity !== 'info' && !(rule === 'broken-syntax' && status === 'breaks-syntax'),
  );
  const notes = twins.flatMap(({ id, notes }) =>
    notes.map((note) => (twins.every((twin) => twin.notes.includes(note)) ? note : `${id}: ${note}`)),
  );
  const briefly = (one: RankedCandidate): Fact[] => factsOn(ranking, one).filter(({ level }) => level !== 'detail');
  const lines: Line[] = [
    ...(does === undefined ? [] : [does]),
    ...(error === undefined ? [] : [[['red', error]] satisfies Line]),
    ...factsText(briefly(candidate), ranking.candidates.flatMap(briefly)),
    ...loud.slice(0, MOST_FINDINGS).map(findingLine),
    ...(loud.length > MOST_FINDINGS ? [`and ${loud.length - MOST_FINDINGS} more, which "patchjury review" lists`] : []),
    ...findings.filter(({ model }) => model).map(findingLine),
    ...[...new Set(notes)].map((note): Line => [['yellow', '!'], ` ${note}`]),
  ];
  return [
    [
      `${String(candidate.rank).padStart(3)}. `,
      ['bold', `${twins.map(({ id }) => id).join(' = ')}  ${standingOf(candidate)}`],
      ['dim', size.length ? `  (${size.join(', ')})` : ''],
    ],
    ...lines.map((line) => indented(INDENT, line)),
  ];
}
