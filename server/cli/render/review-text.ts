import {
  listOf,
  type Finding,
  type RankedCandidate,
  type Ranking,
  type Reference,
  type SymbolImpact,
} from '../../../core';
import { extentOf, factsOn } from '../../protocol/evidence';
import { indented, type Line, type Style } from '../terminal';
import { factsText, sectionsText } from './evidence-text';

const STYLES: Record<Finding['severity'], Style> = { error: 'red', warning: 'yellow', info: 'dim' };
const MOST_SYMBOLS = 15;
const MOST_RELATED = 5;

export function findingLine({ severity, file, line, message, rule, model }: Finding): Line {
  return [
    [STYLES[severity], severity],
    ` ${file}:${line}  ${model ? `${model} says: ` : ''}${message} `,
    ['dim', `[${rule}]`],
  ];
}

export function untested(impact: readonly SymbolImpact[]): SymbolImpact[] {
  return impact.filter(({ testCount, change }) => testCount === 0 && change !== 'removed');
}

function placesText(references: readonly Reference[], count: number): string {
  const shown = references.slice(0, 3).map(({ file, line }) => `${file}:${line}`);
  return listOf(count > shown.length ? [...shown, `${count - shown.length} more`] : shown, 4);
}

export function callersText({ callers, callerCount = 0 }: SymbolImpact): string {
  return !callers ? 'not searched' : placesText(callers, callerCount) || 'none found';
}

export function testsText({ tests, testCount = 0 }: SymbolImpact): string {
  const via = tests?.[0]?.via;
  return !tests ? 'not searched' : (placesText(tests, testCount) || 'none found') + (via ? ` (through ${via})` : '');
}

export function reviewText(ranking: Ranking): Line[] {
  const sections = [
    ...ranking.candidates.flatMap((candidate) => [
      ...candidateSections(candidate),
      factsText(factsOn(ranking, candidate)),
    ]),
    ...sectionsText(ranking),
    ranking.notes.map((note): Line => [['dim', note]]),
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index ? ['', ...lines] : lines));
}

function candidateSections(candidate: RankedCandidate): Line[][] {
  const { id, does, error, notes, impact = [], findings, dismissed, quality } = candidate;
  const unreached = untested(impact).map(({ symbol }) => symbol);
  const section = (title: string, lines: Line[]): Line[] =>
    lines.length ? [[['bold', title]], ...lines.map((line) => indented('  ', line))] : [];
  const impactLines = impact
    .slice(0, MOST_SYMBOLS)
    .flatMap((symbol): Line[] => [
      [symbol.symbol, ['dim', `  ${symbol.change}, ${symbol.file}:${symbol.line}`]],
      ...(symbol.callers
        ? [
            [['dim', '  used by  '], callersText(symbol)] satisfies Line,
            [['dim', '  tests    '], testsText(symbol)] satisfies Line,
          ]
        : []),
    ]);
  if (impact.length > MOST_SYMBOLS)
    impactLines.push(`and ${impact.length - MOST_SYMBOLS} more, which --format json lists`);
  if (impact.length > 0 && !impact[0]?.callers) impactLines.push([['dim', 'Callers and tests were not searched.']]);
  const findingLines = findings.flatMap((finding): Line[] => [
    findingLine(finding),
    [['dim', `    ${finding.evidence}`]],
    ...(finding.related ?? [])
      .slice(0, MOST_RELATED)
      .map(({ file, line, message }) => `    ${file}:${line}  ${message}`),
    ...((finding.related?.length ?? 0) > MOST_RELATED
      ? [`    and ${(finding.related?.length ?? 0) - MOST_RELATED} more`]
      : []),
  ]);

  return [
    [
      [
        ['bold', id === '.' ? 'Your changes' : id],
        ['dim', `  ${extentOf(candidate)}`.trimEnd()],
      ],
      ...(does === undefined ? [] : [does]),
      ...(error === undefined ? [] : [[['red', error]] satisfies Line]),
      ...notes.map((note): Line => [['yellow', '!'], ` ${note}`]),
    ],
    section('Impact', impactLines),
    section('No test reaches', unreached.length ? [[['yellow', listOf(unreached, 12)]]] : []),
    quality || findings.length > 0
      ? section('Findings', [
          ...(findingLines.length ? findingLines : ['None.']),
          ...(dismissed ? [`${dismissed} dismissed.`] : []),
        ])
      : [],
  ];
}
