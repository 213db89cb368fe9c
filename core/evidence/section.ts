// What a kind of evidence shows. The terminal, Markdown, MCP and the editor all draw these, and know no kind by name.
// All text in them may come from a patch, a test or a model: it is never markup.

export interface Cell {
  text: string;
  /** `missing` is evidence that was not gathered, and must never look like a pass. */
  tone?: 'good' | 'bad' | 'warning' | 'missing';
  /** It is code, or a value that code gave. */
  isCode?: boolean;
  /** A few more words, which stand beside it. */
  aside?: string;
  /** Lines by a model or a program that explain it. Where space is short, their end is shown. */
  quote?: string;
  /** More on it for a reader who asks, such as a whole log. Only the editor shows it. */
  detail?: string;
  /** Out of 5. */
  score?: number;
  /** The line of the candidate that it is about. */
  place?: { file: string; line: number };
}

export interface Fact {
  label: string;
  /** `glance` is a word or two that belong in an overview. `detail` is left out where space is short. */
  level?: 'glance' | 'detail';
  /** An empty list is nothing to say. */
  cells: Cell[];
}

/** One fact for each of the ranking's candidates, in its order. */
export interface Row extends Omit<Fact, 'cells'> {
  cells: Cell[][];
}

export interface TableRow {
  /** The test or the input. */
  subject: Cell;
  /** The id of the candidate that brought it. */
  author?: string;
  base: Cell;
  /** For each of the ranking's candidates, in its order. */
  cells: Cell[];
  note?: string;
}

export interface Section {
  /** The name of the kind of evidence. */
  kind: string;
  title: string;
  /** It says the most, and is shown before the others. */
  leads?: boolean;
  /** What it found of the group, in a sentence or two. */
  summary?: string;
  /** Nothing of this kind was gathered. Where space is short, the summary stands for the rows. */
  isMissing?: boolean;
  /** Facts about the base, or about the group as a whole. */
  facts?: Fact[];
  /** Facts about each candidate. Where space is short, they stand under the candidate. */
  rows: Row[];
  /** Things that ran on the base and on every candidate, and are read across. The most telling come first. */
  table?: { caption: string; rows: TableRow[] };
  notes: string[];
}

/** The row that `cellsOf` fills, or none if it has nothing to say of any candidate. */
export function rowOver<Candidate>(
  candidates: readonly Candidate[],
  label: string,
  cellsOf: (candidate: Candidate) => Cell[],
  level?: Row['level'],
): Row[] {
  const cells = candidates.map(cellsOf);
  return cells.some((own) => own.length > 0) ? [{ label, level, cells }] : [];
}
