// What a kind of evidence shows. The terminal, Markdown, MCP and the editor all draw these, and know no kind by name.
// All text in them may come from a patch, a test or a model: it is never markup.

export interface Cell {
  text: string;
  /** `missing` is evidence that was not gathered, and must never look like a pass. */
  tone?: 'good' | 'bad' | 'missing';
  /** It is code, or a value that code gave. */
  isCode?: boolean;
  /** More on it, for a reader who asks: a log, or a model's reasoning. */
  detail?: string;
}

export interface Row {
  label: string;
  /** For each of the ranking's candidates, in its order. An empty list is nothing to say. */
  cells: Cell[][];
}

export interface TableRow {
  /** The test or the input. */
  subject: Cell;
  base: Cell;
  /** For each of the ranking's candidates, in its order. */
  cells: Cell[];
  note?: string;
}

export interface Section {
  /** The name of the kind of evidence. */
  kind: string;
  title: string;
  /** What it found of the group, in a sentence or two. */
  summary?: string;
  /** Facts about each candidate. Where space is short, they stand under the candidate. */
  rows: Row[];
  /** Things that ran on the base and on every candidate, and are read across. */
  table?: { caption: string; rows: TableRow[] };
  notes: string[];
}
