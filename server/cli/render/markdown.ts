import { listOf, type RankedCandidate, type Ranking } from '../../../core';
import { distinctIn, factsOn, footnotesOf, standingOf } from '../../protocol/evidence';
import { cellMarkdown, factsMarkdown, sectionMarkdown } from './evidence-markdown';
import { code, fitted, list, plain, sentence, table } from './markdown-text';
import { questionsMarkdown } from './questions-markdown';
import { callersText, testsText, untested } from './review-text';

const namesOf = ({ id, identicalTo }: RankedCandidate): string => plain([id, ...identicalTo].join(' = '));

export function markdownOf(ranking: Ranking): string[] {
  const head = [
    '## Patchjury',
    '',
    ...(ranking.candidates.length > 1 ? overview(ranking) : []),
    ...questionsMarkdown(ranking),
  ];
  const sections = distinctIn(ranking).map((candidate) => [
    `### ${candidate.id === '.' ? 'Your changes' : namesOf(candidate)}`,
    '',
    ...details(candidate, ranking),
  ]);
  return fitted(head, sections, [
    ...ranking.evidence.flatMap((section) => sectionMarkdown(section, ranking)),
    ...(ranking.candidates.length > 1 ? footnotesOf(ranking) : ranking.notes).map((note) => `- Note: ${plain(note)}`),
  ]);
}

function overview(ranking: Ranking): string[] {
  const glances = ranking.evidence.flatMap(({ rows }) => rows.filter(({ level }) => level === 'glance'));
  const rows = distinctIn(ranking).map((candidate) => [
    String(candidate.rank),
    namesOf(candidate),
    plain(standingOf(candidate)),
    ...glances.map(({ cells }) => {
      const [cell] = cells[ranking.candidates.indexOf(candidate)] ?? [];
      return cell ? cellMarkdown({ ...cell, aside: undefined }, true) : '';
    }),
  ]);
  const titles = ['Rank', 'Candidate', 'Chance', ...glances.map(({ label }) => plain(label))];
  return [`Result: ${plain(ranking.summary)}`, '', ...table(titles, rows)];
}

function details(candidate: RankedCandidate, ranking: Ranking): string[] {
  const { does, error, notes, impact = [], findings } = candidate;
  const unreached = untested(impact).map(({ symbol }) => code(symbol));
  const facts = factsOn(ranking, candidate);
  const fine = facts.filter(({ level }) => level === 'detail');
  return [
    ...list([
      ...(does === undefined ? [] : [`- **What it does:** ${sentence(does)}`]),
      ...(error === undefined ? [] : [`- **Cannot be used:** ${plain(error)}`]),
      ...factsMarkdown(facts.filter(({ level }) => level !== 'detail')),
      ...notes.map((note) => `- Note: ${plain(note)}`),
    ]),
    ...list(
      findings.flatMap(({ severity, file, line, message, rule, evidence, related = [], model }) => [
        `- **${severity}** ${code(`${file}:${line}`)} ${model ? `${plain(model)} says: ` : ''}${sentence(message)} (${rule})`,
        `  - Evidence: ${code(evidence)}`,
        ...related.slice(0, 10).map((other) => `  - ${code(`${other.file}:${other.line}`)} ${sentence(other.message)}`),
      ]),
    ),
    ...table(
      ['Changes', 'Used by', 'Tests that reach it'],
      impact
        .slice(0, 30)
        .map((symbol) => [
          `${plain(symbol.symbol)} (${symbol.change})`,
          plain(callersText(symbol)),
          plain(testsText(symbol)),
        ]),
    ),
    ...list(unreached.length ? [`**No test reaches** ${listOf(unreached, 30)}.`] : []),
    ...table(
      fine.map(({ label }) => plain(label)),
      fine.length ? [fine.map(({ cells }) => cells.map((cell) => cellMarkdown(cell, true)).join('; '))] : [],
    ),
  ];
}
