import { grams, setOf, sharedCount, without, type Bag } from '../../core/agreement/bags';
import { hashAll, innermost } from '../../core/agreement/fingerprint';
import { tokensOf } from '../../core/agreement/source-edit';
import { framesOf, type Frame } from '../../core/locate/issue/frames';
import { codeIn, type Span, type SpanCode } from './spans';

export interface SpanLabels {
  basis: 'passed' | 'traceback' | 'contrast' | 'uniform';
  /** For each span: 1 is good, -1 is to blame, and 0 is neither. */
  labels: number[];
}

/** The edits that an issue's passing patches make, by path. */
export type PassingEdits = ReadonlyMap<string, readonly Bag[]>;

// A diff seldom names the method that it edits, so a frame within a hunk's usual context counts too.
const NEAR_LINES = 3;
// The Jaccard similarity from which two spans make the same edit.
const ALIKE = 0.7;

export function labelSpans(
  spans: readonly Span[],
  outcome: { resolved: boolean; traceback?: string | null },
  passing: PassingEdits,
): SpanLabels {
  if (outcome.resolved) return { basis: 'passed', labels: spans.map(() => 1) };
  const onPath = onTracebackPath(spans, outcome.traceback ?? '');
  if (onPath.includes(true)) return { basis: 'traceback', labels: onPath.map((isOn) => (isOn ? -1 : 0)) };
  if (passing.size === 0 || !spans.some(({ code }) => code)) return { basis: 'uniform', labels: spans.map(() => -1) };
  return { basis: 'contrast', labels: spans.map(({ code }) => (code ? (isAmong(code, passing) ? 1 : -1) : 0)) };
}

export function passingEditsOf(patches: readonly (readonly Span[])[]): PassingEdits {
  const edits = new Map<string, Bag[]>();
  for (const code of patches.flatMap(codeIn)) {
    const ofFile = edits.get(code.path) ?? [];
    ofFile.push(editOf(code));
    edits.set(code.path, ofFile);
  }
  return edits;
}

/** For each span, whether a frame is in its file, and in its function or on or beside its lines. */
export function onTracebackPath(spans: readonly Span[], traceback: string): boolean[] {
  const frames = framesOf(traceback);
  return spans.map((span) => frames.some((frame) => isInFile(frame, span.file.path) && isAtSpan(frame, span)));
}

/** Python prints more than the path in the repository, and Java less. */
function isInFile({ path }: Frame, file: string): boolean {
  return `/${path}`.endsWith(`/${file}`) || file.endsWith(`/${path}`);
}

function isAtSpan({ line, functionName }: Frame, { newLine, added, code }: Span): boolean {
  if (code?.scope && functionName === innermost(code.scope)) return true;
  if (line === undefined || newLine === undefined) return false;
  return line >= newLine - NEAR_LINES && line < newLine + added + NEAR_LINES;
}

function isAmong(code: SpanCode, passing: PassingEdits): boolean {
  const mine = editOf(code);
  return (passing.get(code.path) ?? []).some((theirs) => {
    const shared = sharedCount(mine, theirs);
    return shared >= ALIKE * (mine.length + theirs.length - shared);
  });
}

/** The tokens and token pairs that a span gains and loses. */
function editOf({ added, removed }: SpanCode): Bag {
  const [now, before] = [[hashAll(tokensOf(added))], [hashAll(tokensOf(removed))]];
  return setOf(
    [1, 2].flatMap((size) => {
      const [gained, lost] = [grams(now, size), grams(before, size)];
      return without(gained, lost).concat(without(lost, gained).map((hash) => ~hash));
    }),
  );
}
