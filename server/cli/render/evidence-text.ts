import { plural, type Cell, type Fact, type Ranking, type Section, type TableRow } from '../../../core';
import { cellWords, firstCells, grouped, outcomesOf, quoteLines, rowRemark, signed } from '../../protocol/evidence';
import { shortNameOf } from '../../protocol/short-name';
import { indented, type Line, type Style } from '../terminal';
import { padded, terminalWidth, widest, widthOf, wrapped } from './columns';

const STYLES = { good: 'green', bad: 'red', warning: 'yellow', missing: 'yellow' } as const;
const WIDEST_LABEL = 18;
const MOST_CELLS = 3;
const MOST_ROWS = 20;
const GAP = 2;

const toned = ({ tone }: Cell, text: string): string | [Style, string] => (tone ? [STYLES[tone], text] : text);

/** Labels in one column and cells in the next. Every line of a quote has a mark, so that none can pass for ours. */
export function factsText(facts: readonly Fact[], aligned: readonly Fact[] = facts): Line[] {
  const width = Math.min(widest(aligned.map(({ label }) => label)), WIDEST_LABEL);
  return facts.flatMap(({ label, cells }) =>
    firstCells(cells, MOST_CELLS).flatMap((cell, index): Line[] => [
      [
        ['dim', `${padded(index ? '' : label, width)}  `],
        toned(cell, signed(cell)),
        cell.aside ? `: ${cell.aside}` : '',
      ],
      ...quoteLines(cell).map((line): Line => [['dim', `${' '.repeat(width)}  | ${line}`]]),
    ]),
  );
}

/** What each kind of evidence says of the group, a block for each. */
export function sectionsText(ranking: Ranking, width = terminalWidth()): Line[][] {
  return ranking.evidence.flatMap(({ title, summary, facts = [], table, notes }) => {
    const lines: Line[] = [
      ...(summary ? (table ? wrapped(summary, width - GAP) : [summary]) : []),
      ...factsText(facts.filter(({ level, cells }) => level !== 'detail' && cells.length > 0)),
      ...(table?.rows.length ? tableText(table, ranking, width - GAP) : []),
      ...notes.map((note): Line => [['dim', note]]),
    ];
    return lines.length ? [[[['bold', title]] satisfies Line, ...lines.map((line) => indented('  ', line))]] : [];
  });
}

function tableText({ caption, rows }: NonNullable<Section['table']>, ranking: Ranking, width: number): Line[] {
  const shown = rows.slice(0, MOST_ROWS);
  const more = rows.length - shown.length;
  const lines = gridText(shown, ranking, width - GAP) ?? shown.flatMap((row) => listText(row, ranking, width - GAP));
  return [
    `${caption}:`,
    ...lines.map((line) => indented('  ', line)),
    ...(more ? [`  and ${plural(more, 'more row')}, which --format json lists`] : []),
  ];
}

function headingText(row: TableRow, width: number): Line[] {
  const lines = wrapped(row.subject.text, width, row.subject.isCode);
  const remark = rowRemark(row) && `(${rowRemark(row)})`;
  const [only = ''] = lines;
  if (lines.length === 1 && widthOf(only + remark) + GAP <= width) return [[only, ['dim', remark && `  ${remark}`]]];
  return [...lines, ...(remark ? wrapped(remark, width).map((line): Line => [['dim', line]]) : [])];
}

function namesOf(names: readonly string[], { candidates }: Ranking): string[] {
  const ids = candidates.map(({ id }) => id);
  return names.map((name) => shortNameOf(name, ids));
}

/** A column for each candidate, under its name. Undefined if they do not fit side by side. */
function gridText(rows: readonly TableRow[], ranking: Ranking, width: number): Line[] | undefined {
  const grid = rows.map((row) => outcomesOf(row, ranking));
  const names = (grid[0] ?? []).map((outcome) => namesOf(outcome.names, ranking)[0] ?? '');
  const widths = names.map((name, column) =>
    widest([name, ...grid.flatMap((outcomes) => (outcomes[column] ? cellWords(outcomes[column].cell) : []))]),
  );
  const spare = width - widths.reduce((sum, own) => sum + own + GAP, 0);
  if (spare < 0) return undefined;
  // A subject stands on a line of its own unless all fit beside their cells.
  const longest = widest(rows.map(({ subject }) => subject.text));
  const left = longest <= spare ? longest : 0;
  const fill = (text: string, column: number): string =>
    `  ${column === names.length - 1 ? text : padded(text, widths[column] ?? 0)}`;
  return [
    [['bold', padded('', left) + names.map(fill).join('')]],
    ...rows.flatMap((row, index): Line[] => {
      const cells = (grid[index] ?? []).map(({ cell }, column) => toned(cell, fill(cellWords(cell), column)));
      if (!left) return [...headingText(row, width), cells];
      const remark = rowRemark(row) ? wrapped(rowRemark(row), width - GAP) : [];
      return [[padded(row.subject.text, left), ...cells], ...remark.map((line): Line => [['dim', `  ${line}`]])];
    }),
  ];
}

/** Each outcome once, beside the names of all who gave it. */
function listText(row: TableRow, ranking: Ranking, width: number): Line[] {
  const groups = grouped(outcomesOf(row, ranking)).map(({ names, cell }) => ({
    who: namesOf(names, ranking).join(', '),
    cell,
  }));
  const room = width - 2 * GAP;
  const longest = widest(groups.map(({ cell }) => cellWords(cell)));
  const left = Math.min(widest(groups.map(({ who }) => who)), Math.max(room - longest, Math.floor(room / 3)));
  return [
    ...headingText(row, width),
    ...groups.flatMap(({ who, cell }) => {
      const [names, value] = [wrapped(who, left), wrapped(cellWords(cell), room - left, cell.isCode)];
      return Array.from({ length: Math.max(names.length, value.length) }, (_, index): Line => {
        const [name = '', part] = [names[index], value[index]];
        return part === undefined ? [['dim', `  ${name}`]] : [['dim', `  ${padded(name, left)}  `], toned(cell, part)];
      });
    }),
  ];
}
