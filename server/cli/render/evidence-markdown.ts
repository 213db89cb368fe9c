import { plural, type Cell, type Fact, type Ranking, type Section, type TableRow } from '../../../core';
import { cellWords, firstCells, grouped, outcomesOf, quoteLines, rowRemark, signed } from '../../protocol/evidence';
import { code, codeAsText, list, paragraph, plain, sentence, table } from './markdown-text';

const MOST_CELLS = 10;
const MOST_ROWS = 30;
const WIDEST_COLUMN = 24;

export function cellMarkdown(cell: Cell, isInTable = false): string {
  const { text, isCode, aside } = cell;
  // In a table, a bar ends the cell even inside code.
  const write = isInTable && text.includes('|') ? (isCode ? codeAsText : plain) : isCode ? code : sentence;
  return signed(cell, write(text)) + (aside ? ` (${plain(aside)})` : '');
}

export function factsMarkdown(facts: readonly Fact[]): string[] {
  return facts.flatMap(({ label, cells }) => {
    if (cells.length === 0) return [];
    const said = firstCells(cells, MOST_CELLS).map((cell) => cellMarkdown(cell));
    const quotes = cells.flatMap((cell) => (cell.quote ? `  > ${paragraph(quoteLines(cell).join(' '))}` : []));
    return [`- **${plain(label.trim())}:** ${said.join('; ')}`, ...quotes];
  });
}

/** What a kind of evidence says of the group. */
export function sectionMarkdown(
  { title, summary, facts = [], table: rows, notes }: Section,
  ranking: Ranking,
): string[] {
  const lines = [
    ...(summary ? [paragraph(summary), ''] : []),
    ...list([
      ...factsMarkdown(facts.filter(({ level }) => level !== 'detail')),
      ...notes.map((note) => `- Note: ${plain(note)}`),
    ]),
    ...(rows?.rows.length ? tableMarkdown(rows, ranking) : []),
  ];
  return lines.length ? [`### ${plain(title)}`, '', ...lines] : [];
}

function tableMarkdown({ caption, rows }: NonNullable<Section['table']>, ranking: Ranking): string[] {
  const shown = rows.slice(0, MOST_ROWS).map((row) => ({ row, outcomes: outcomesOf(row, ranking) }));
  const isNarrow = shown.every(({ outcomes }) => outcomes.every(({ cell }) => cellWords(cell).length <= WIDEST_COLUMN));
  const heading = (row: TableRow): string => cellMarkdown({ ...row.subject, aside: rowRemark(row) }, isNarrow);
  const body = isNarrow
    ? table(
        ['', ...(shown[0]?.outcomes ?? []).map(({ names }) => plain(names.join(' = ')))],
        shown.map(({ row, outcomes }) => [heading(row), ...outcomes.map(({ cell }) => cellMarkdown(cell, true))]),
      )
    : list(
        shown.flatMap(({ row, outcomes }) => [
          `- &#8203;${heading(row)}`,
          ...grouped(outcomes).map(({ names, cell }) => `  - ${paragraph(names.join(', '))}: ${cellMarkdown(cell)}`),
        ]),
      );
  const more = rows.length - shown.length;
  return [`${paragraph(caption)}:`, '', ...body, ...(more ? [`And ${plural(more, 'more row')}.`, ''] : [])];
}
