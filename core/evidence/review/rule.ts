import type { SourceEdit } from '../../agreement/source-edit';
import type { Codebase } from '../../repo/codebase';
import type { SyntaxReader } from '../../repo/syntax';
import type { SymbolImpact } from './assessment';
import type { ChangedSymbol } from './changed-symbols';
import type { Criterion, Fix, RelatedLocation, Severity } from './finding';
import { hasCode, type Line } from './lines';
import type { ReviewedFile } from './reviewed-file';

/** One candidate, with all that a rule may ask about it. */
export interface Subject {
  issue: string;
  files: ReviewedFile[];
  /** The files that are code, less scratch files and test fixtures: all, then split by role. */
  code: ReviewedFile[];
  source: ReviewedFile[];
  tests: ReviewedFile[];
  symbols: ChangedSymbol[];
  impact: SymbolImpact[];
  edit: SourceEdit;
  rivals: readonly SourceEdit[];
  /** The repository after the patch. Absent when only the patch text is at hand. */
  codebase?: Codebase;
  syntax: SyntaxReader;
}

export interface Hit {
  file: ReviewedFile;
  line: number;
  endLine?: number;
  message: string;
  /** The text of the line, unless given. */
  evidence?: string;
  /** Where this hit is milder or graver than is usual for the rule. */
  severity?: Severity;
  related?: RelatedLocation[];
  fix?: Fix;
}

export interface Rule {
  name: string;
  criterion: Criterion;
  severity: Severity;
  /** One sentence, for the manual, the schema and SARIF. */
  summary: string;
  /** Only such a rule is run again when the group changes. */
  readsRivals?: true;
  check(subject: Subject): Hit[] | Promise<Hit[]>;
}

export interface Sighting {
  file: ReviewedFile;
  line: Line;
  match: string;
}

// Rules look around each one, which for a huge patch would take quadratic time.
const MOST_SIGHTINGS = 300;

/**
 * The lines on one side that match, less those that were only moved or edited: a match is cancelled by the same line
 * anywhere on the other side, or by a match in the lines that it replaces.
 */
export function sightings(
  files: readonly ReviewedFile[],
  pattern: RegExp,
  view: 'code' | 'text' | 'comment' = 'code',
  side: 'added' | 'removed' = 'added',
): Sighting[] {
  const other = side === 'added' ? 'removed' : 'added';
  const found: Sighting[] = [];
  const matches = (line: Line): boolean => line[view] !== '' && pattern.test(line[view]);
  for (const file of files) {
    for (const run of file.runs) {
      const lines = run[side].filter(matches);
      if (lines.length === 0) continue;
      const replaced = run[other].filter(matches);
      const unchanged = new Set(replaced.map(({ text }) => text.trim()));
      const changed = lines.filter(({ text }) => !unchanged.has(text.trim()));
      for (const line of changed.slice(0, Math.max(0, lines.length - replaced.length))) {
        found.push({ file, line, match: pattern.exec(line[view])?.[0].trim() ?? '' });
      }
    }
  }
  if (found.length === 0) return found;
  const moved = new Set(files.flatMap((file) => file[other].map(({ text }) => text.trim())));
  return found.filter(({ line }) => !moved.has(line.text.trim())).slice(0, MOST_SIGHTINGS);
}

export function hitAt({ file, line }: Pick<Sighting, 'file' | 'line'>, message: string, more: Partial<Hit> = {}): Hit {
  return { file, line: line.number, evidence: line.text, message, ...more };
}

export function countAdded(files: readonly ReviewedFile[], pattern: RegExp): number {
  const count = (lines: readonly Line[]): number =>
    lines.filter((line) => hasCode(line) && pattern.test(line.code)).length;
  return files.reduce((sum, { added, removed }) => sum + count(added) - count(removed), 0);
}

/** One pattern from several, so that each alternative can stand on its own line. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), patterns[0]?.flags);
}
