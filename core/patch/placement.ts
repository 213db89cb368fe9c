import { readable, withoutBom, withoutEnding } from '../support/text';
import type { HunkLine } from './model';

/** Ways to compare a patch's line with a file's, strictest first. */
export const COMPARISONS = {
  exact: (line: string): string => line,
  endings: (line: string): string => readable(withoutBom(withoutEnding(line))),
  trailingSpace: (line: string): string => readable(withoutBom(line)).trimEnd(),
  indentation: (line: string): string => readable(line).trim(),
};
export type Leniency = keyof typeof COMPARISONS;
export const LENIENCIES = Object.keys(COMPARISONS) as Leniency[];

export interface Placement {
  /** Index in the file of the first old line of `lines`. */
  start: number;
  /** The hunk's lines, less any outer context that did not match. */
  lines: HunkLine[];
  leniency: Leniency;
  droppedContext: boolean;
}
