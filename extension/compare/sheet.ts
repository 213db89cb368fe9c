// All that the page and the extension say to each other. Every string is plain text.

export interface Sheet {
  title: string;
  /** The rest of the issue. */
  issue: string;
  summary: string;
  notes: string[];
  /** What can be done for the case as a whole. */
  offers: Offer[];
  /** Absent where probes cannot run. */
  behaviour?: BehaviourPanel;
  columns: Column[];
  sections: Section[];
  /** The lines behind the map, which its rows refer to by key. */
  hunks: ShownHunk[];
}

export interface Offer {
  label: string;
  action: Action;
  isPrimary?: boolean;
}

export interface BehaviourPanel {
  summary: string;
  run: Offer;
  /** The candidates that behave alike, best first. */
  groups: { names: string[]; verdict?: Entry }[];
  notRun: { names: string[]; cause: string }[];
  notes: string[];
  /** Those still open, the most telling first. */
  questions: ShownQuestion[];
  answers: GivenAnswer[];
  /** Present if no candidate satisfies all the answers. */
  mend?: Offer[];
  /** Present once the answers have settled it, until a candidate is applied. */
  finish?: Offer;
  /** For trying an expression, once probes have run. */
  box?: {
    example?: string;
    /** The last expression, if all did the same. `base` is absent if it did so too. */
    tried?: { id: string; code: string; outcome: string; message?: string; base?: string };
  };
}

export interface ShownQuestion {
  id: string;
  prompt: string;
  /** The statements that come before `code`. */
  given: string[];
  code: string;
  base: string;
  options: { id: string; outcome: string; message?: string; names: string[]; isAsBefore: boolean }[];
  allowsNone: boolean;
  script?: string;
  /** The outcomes, if any had to be cut. */
  inFull?: string;
  /** For a candidate's test. */
  open?: Offer;
}

export interface GivenAnswer {
  id: string;
  given: string[];
  code: string;
  said: Pick<Entry, 'text' | 'isCode'>;
}

/** Of probes that are running. */
export interface Progress {
  isSearch: boolean;
  status: string;
  /** The differences so far. */
  found: string[];
}

/** A candidate, and those identical to it. */
export interface Column {
  id: string;
  twins: string[];
  rank: number;
  /** Its chance, or why it has none. */
  standing: string;
  /** Only where it is calibrated. */
  probability?: number;
  isLeader: boolean;
  badges: string[];
  canApply: boolean;
  canOpen: boolean;
}

export interface Section {
  /** Of a section of evidence: its kind. */
  key?: string;
  title: string;
  hint?: string;
  rows: SheetRow[];
}

export interface SheetRow {
  key: string;
  label: string;
  kind?: 'file' | 'function' | 'code';
  /** Of a function that is the only one of its file in the map. */
  file?: string;
  details?: Entry[];
  /** Of an input: all the code that ran. */
  script?: string;
  /** One for each column. */
  cells: Cell[];
  /** In place of cells, for what holds of them all. */
  shared?: Entry[];
  /** For a row whose code can be shown: whether it is at first. */
  isOpen?: boolean;
}

export interface Cell {
  entries: Entry[];
  hunks?: string[];
}

/** Good and bad are said by the sign and the words. The tone only adds colour to them. */
export interface Entry {
  text: string;
  sign?: string;
  /** What the sign means, for those who cannot see it. */
  spoken?: string;
  detail?: string;
  /** Long text, which is folded. */
  more?: string;
  isCode?: boolean;
  tone?: 'good' | 'bad' | 'warning' | 'quiet' | 'suspect' | 'own' | `alike-${number}`;
  /** Out of 5. */
  score?: number;
  action?: Action;
}

export interface ShownHunk {
  key: string;
  id: string;
  path: string;
  line: number;
  /** Where it is in the base, in words. */
  title: string;
  lines: { kind: '+' | '-'; text: string }[];
  omitted: number;
  canChoose: boolean;
}

export const CASE_COMMANDS = [
  'setIssue',
  'addCandidates',
  'rank',
  'runTests',
  'runProbes',
  'judge',
  'showJudgement',
  'undo',
] as const;

/** The kind of evidence that the Behaviour panel is about. */
export const PROBES = 'probes';
export const LONGEST_EXPRESSION = 20_000;

export type Action =
  | { kind: 'command'; name: (typeof CASE_COMMANDS)[number] }
  | { kind: 'open'; id: string; path?: string; line?: number }
  | { kind: 'apply' | 'apply-with-tests' | 'reject' | 'more' | 'refine' | 'edit'; id: string }
  | { kind: 'apply-chosen' | 'branch-chosen'; hunks: string[] };

export type FromPage =
  | Action
  | { kind: 'ready' | 'cancel-probes' }
  | { kind: 'chose'; hunks: string[] }
  /** `null` takes the answer back. */
  | { kind: 'answer'; question: string; option: string | null }
  | { kind: 'try'; expression: string };

export type ToPage =
  | { kind: 'sheet'; sheet: Sheet; reveal?: string; progress?: Progress }
  | { kind: 'progress'; progress: Progress }
  /** Why the last expression gave no result. Without `problem`, a new one is under way. */
  | { kind: 'tried'; problem?: string }
  /** What stands in the way of applying these hunks together. */
  | { kind: 'warnings'; hunks: string[]; warnings: string[] }
  | { kind: 'applied' };
