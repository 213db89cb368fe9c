export const CRITERIA = ['approach', 'precision', 'minimality', 'side-effects', 'consistency'] as const;
export type Criterion = (typeof CRITERIA)[number];

/** Gravest first. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface RelatedLocation {
  file: string;
  line: number;
  message: string;
}

/** A way to take a finding out of a candidate without changing what the rest of it does. */
export type Fix =
  | { kind: 'drop-file' }
  /** Deletes these lines, which the patch added. Counted in the file after the patch, both ends included. */
  | { kind: 'drop-lines'; line: number; endLine: number }
  /** Takes back the run of edited lines that holds the finding. */
  | { kind: 'drop-hunk' };

/** What a rule or a check has to say. Lines count from 1 in the file after the patch, or before it if it is deleted. */
export interface Observation {
  rule: string;
  severity: Severity;
  criterion: Criterion;
  file: string;
  line: number;
  endLine: number;
  message: string;
  /** The code, or the fact, that the finding rests on. */
  evidence: string;
  related?: RelatedLocation[];
  fix?: Fix;
  /** The language model that said it. The message is then its own words, and only the line was checked. */
  model?: string;
}

export interface Finding extends Observation {
  /** Stays the same when lines shift, so that a dismissal lasts. */
  fingerprint: string;
}
