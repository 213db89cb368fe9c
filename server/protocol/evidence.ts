import type { Cell, Fact, RankedCandidate, Ranking, Section, TableRow } from '../../core';

// How every way in reads a ranking's sections, so that all say the same things in the same words.

/** Colour is never all that there is to go by. */
export const SIGNS = { good: '✓', bad: '✗', warning: '⚠', missing: '○' } as const;

const STATUS_WORDS: Partial<Record<RankedCandidate['status'], string>> = {
  'breaks-syntax': 'breaks syntax',
  'does-not-apply': 'does not apply',
  unreadable: 'cannot be read',
};

/** Its chance, or why it has none. */
export function standingOf({ status, chance }: RankedCandidate): string {
  return STATUS_WORDS[status] ?? chance;
}

export function isRecommended({ rank, contends }: RankedCandidate, { noneLooksRight }: Ranking): boolean {
  return rank === 1 && contends && !noneLooksRight;
}

/** The ranking's notes, after each reason why a chance is not a percentage. */
export function footnotesOf({ candidates, notes }: Ranking): string[] {
  const reasons = new Set(candidates.flatMap(({ uncalibratedBecause }) => uncalibratedBecause ?? []));
  return [...[...reasons].map((reason) => `Words stand in for a percentage, as ${reason}.`), ...notes];
}

/** Such as "+6 -1 in 2 files". Empty if it could not be read. */
export function extentOf({ files }: RankedCandidate): string {
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return files.length ? `+${total('added')} -${total('removed')} in ${files.length} file${files[1] ? 's' : ''}` : '';
}

/** Only the first of each set of identical candidates. */
export function distinctIn({ candidates }: Ranking): RankedCandidate[] {
  return candidates.filter(
    ({ identicalTo }, index) => !candidates.slice(0, index).some(({ id }) => identicalTo.includes(id)),
  );
}

/** What one section says of one candidate. */
export function factsIn({ rows }: Section, { candidates }: Ranking, candidate: RankedCandidate): Fact[] {
  const index = candidates.indexOf(candidate);
  return rows.map((row) => ({ ...row, cells: row.cells[index] ?? [] })).filter(({ cells }) => cells.length > 0);
}

/** What all the evidence that was gathered says of one candidate. */
export function factsOn(ranking: Ranking, candidate: RankedCandidate): Fact[] {
  return ranking.evidence.flatMap((section) => (section.isMissing ? [] : factsIn(section, ranking, candidate)));
}

/** The first few, and a cell that counts the rest. */
export function firstCells(cells: readonly Cell[], most: number): Cell[] {
  return cells.length > most + 1 ? [...cells.slice(0, most), { text: `and ${cells.length - most} more` }] : [...cells];
}

/** `shown` stands for the cell's text, where that had to be escaped or cut. */
export function signed({ tone, text }: Cell, shown = text): string {
  return tone ? `${SIGNS[tone]} ${shown}` : shown;
}

export function cellWords(cell: Cell): string {
  return signed(cell) + (cell.aside ? ` (${cell.aside})` : '');
}

export function rowRemark({ subject, author, note }: TableRow): string {
  return [subject.aside, author && `by ${author}`, note].filter(Boolean).join('; ');
}

export interface Outcome {
  names: string[];
  cell: Cell;
}

/** A table's row, read across: the base, and then each distinct candidate. */
export function outcomesOf({ base, cells }: TableRow, ranking: Ranking): Outcome[] {
  const own = distinctIn(ranking).map((candidate): Outcome => {
    const cell = cells[ranking.candidates.indexOf(candidate)] ?? { text: 'not run', tone: 'missing' };
    return { names: [candidate.id, ...candidate.identicalTo], cell };
  });
  return [{ names: ['base'], cell: base }, ...own];
}

/** Each outcome once, with all who gave it. This suits long values, and many candidates. */
export function grouped(outcomes: readonly Outcome[]): Outcome[] {
  const groups = new Map<string, Outcome>();
  for (const { names, cell } of outcomes) {
    const key = cellWords(cell);
    groups.set(key, { cell, names: [...(groups.get(key)?.names ?? []), ...names] });
  }
  return [...groups.values()];
}

const LONGEST_QUOTE = 1200;

/** A conclusion comes last, so it is the start of a long quote that gives way. */
export function quoteLines({ quote = '' }: Cell): string[] {
  const shown = quote.length > LONGEST_QUOTE ? `…${quote.slice(-LONGEST_QUOTE).toWellFormed()}` : quote;
  return shown.split(/\r?\n/).flatMap((line) => (line.trim() ? line.replaceAll('\t', '  ') : []));
}
