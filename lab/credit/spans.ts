import { toCodeLines, type CodeLine } from '../../core/agreement/code-lines';
import { ScopeTracker } from '../../core/agreement/scopes';
import { changesCode, type EditedLines } from '../../core/agreement/source-edit';
import { roleOf } from '../../core/patch/file-roles';
import type { FilePatch, Hunk, Patch } from '../../core/patch/model';

/** A maximal run of edited lines: `hunk.lines` from `start` up to `end`. */
export interface Span {
  file: FilePatch;
  hunk: Hunk;
  start: number;
  end: number;
  removed: number;
  added: number;
  /** Where it begins in the patched file, from 1. Absent in formats without numbers. */
  newLine?: number;
  /** Absent if it changes no source code: only comments, layout, tests, docs or scratch files. */
  code?: SpanCode;
}

export interface SpanCode extends EditedLines {
  /** The unchanged lines of its hunk. */
  context: readonly CodeLine[];
}

// Bounds the time that one huge patch can take. Spans beyond it are listed, but not read as code.
const MOST_LINES = 5000;

export function spansOf(patch: Patch): Span[] {
  const spans: Span[] = [];
  let budget = MOST_LINES;
  for (const file of patch.files) {
    const isSource = ['source', 'config'].includes(roleOf(file));
    let growth = 0;
    for (const hunk of file.hunks) {
      const found = spansInHunk(file, hunk, growth);
      if (isSource && budget > 0) {
        readCode(found, file.path, { ...hunk, lines: hunk.lines.slice(0, budget) });
        budget -= hunk.lines.length;
      }
      for (const span of found) {
        growth += span.added - span.removed;
        spans.push(span);
      }
    }
  }
  return spans;
}

export function codeIn(spans: readonly Span[]): SpanCode[] {
  return spans.map(({ code }) => code).filter((code) => code !== undefined);
}

function spansInHunk(file: FilePatch, hunk: Hunk, growth: number): Span[] {
  const spans: Span[] = [];
  // A hunk with no old lines names the line before it.
  const insertsOnly = hunk.lines.every(({ kind }) => kind === '+');
  let newLine = hunk.oldStart === undefined ? undefined : hunk.oldStart + growth + Number(insertsOnly);
  let span: Span | undefined;
  hunk.lines.forEach(({ kind }, index) => {
    if (kind === ' ') span = undefined;
    else {
      if (!span) spans.push((span = { file, hunk, start: index, end: index, removed: 0, added: 0, newLine }));
      span.end++;
      span[kind === '+' ? 'added' : 'removed']++;
    }
    if (kind !== '-' && newLine !== undefined) newLine++;
  });
  return spans;
}

function readCode(spans: readonly Span[], path: string, hunk: Hunk): void {
  const lines = toCodeLines(path, hunk);
  const context = lines.filter(({ kind, tokens }) => kind === ' ' && tokens.length > 0);
  const scopes = new ScopeTracker(hunk);
  const runs = new Map<Span, SpanCode>();
  let next = 0;
  let above: CodeLine | undefined;
  let latest: SpanCode | undefined;
  lines.forEach((line, index) => {
    if (line.tokens.length === 0) return;
    const scope = scopes.enter(line.text);
    while ((spans[next]?.end ?? Infinity) <= index) next++;
    const span = line.kind === ' ' ? undefined : spans[next];
    if (span) {
      const run = runs.get(span) ?? { path, scope, removed: [], added: [], above, context };
      runs.set(span, run);
      (line.kind === '+' ? run.added : run.removed).push(line);
      latest = run;
    } else {
      if (latest) latest.below = line;
      latest = undefined;
    }
    if (line.kind !== '-') above = line;
  });
  for (const [span, run] of runs) if (changesCode(run)) span.code = run;
}
