import { collect, surplus } from '../../core/agreement/bags';
import { isName, type CodeLine } from '../../core/agreement/code-lines';
import { hashLine } from '../../core/agreement/fingerprint';
import { indentOf } from '../../core/agreement/scopes';
import { tokensOf } from '../../core/agreement/source-edit';
import {
  bracketImbalance,
  definitionsIn,
  hasBadIndentation,
  hasUnreachableLine,
  repeatsNeighbour,
} from '../../core/evidence/verifier/edit-facts';
import { CONSTRUCTS, countConstructs } from './constructs';
import type { SpanCode } from './spans';

/** Raise this with any change to what a feature means, and train again. Models of another version are refused. */
export const CREDIT_FEATURE_VERSION = 1;

/** One span among the others of its patch. */
interface View {
  span: SpanCode;
  added: string[];
  removed: string[];
  addedNames: string[];
  oldNames: ReadonlySet<string>;
  /** Net of what the other side defines. */
  defined: string[];
  dropped: string[];
}

interface Whole {
  /** How many spans add each name, and how many make each edit. */
  names: Map<string, number>;
  edits: Map<string, number>;
  defined: ReadonlySet<string>;
}

// Counts, so that a patch's is the sum of its spans'. Tests, comments and scratch files have none:
// they tell which agent wrote a patch, and a policy would learn to write them for the reward.
const COUNTS: Record<string, (view: View, whole: Whole) => number> = {
  addedLines: ({ span }) => span.added.length,
  removedLines: ({ span }) => span.removed.length,
  addedTokens: ({ added }) => added.length,
  removedTokens: ({ removed }) => removed.length,
  freshTokens: ({ added, removed }) => surplus(added, removed).length,
  droppedTokens: ({ added, removed }) => surplus(removed, added).length,
  keptLines: ({ span }) => {
    const old = new Set(span.removed.map(hashLine));
    return span.added.filter((line) => old.has(hashLine(line))).length;
  },
  insertions: ({ removed }) => Number(removed.length === 0),
  deletions: ({ added }) => Number(added.length === 0),
  oneLiners: ({ span }) => Number(span.added.length === 1 && span.removed.length === 1),
  topLevel: ({ span }) => Number(depthOf(span) === 0),
  nested: ({ span }) => Number(depthOf(span) > 8),
  changedSignatures: ({ span, defined }) => definitionsIn(span.added).length - defined.length,
  newDefinitions: ({ defined }) => defined.length,
  knownNames: ({ addedNames, oldNames }) => addedNames.filter((name) => oldNames.has(name)).length,
  newNames: ({ addedNames, oldNames }) => addedNames.filter((name) => !oldNames.has(name)).length,
  sharedNames: ({ addedNames }, { names }) => addedNames.filter((name) => (names.get(name) ?? 0) > 1).length,
  repeatedEdits: (view, { edits }) => Number((edits.get(editKeyOf(view)) ?? 0) > 1),
  // Training lets a flaw only lower a score.
  'flaw.indentation': ({ span }) => Number(hasBadIndentation(span)),
  'flaw.repeatedNeighbour': ({ span }) => Number(repeatsNeighbour(span)),
  'flaw.unreachable': ({ span }) => Number(hasUnreachableLine(span)),
  'flaw.lostDefinitions': (view, { defined }) => view.dropped.filter((name) => !defined.has(name)).length,
};
const COUNTERS = Object.values(COUNTS);
const COUNTED = [...Object.keys(COUNTS), ...CONSTRUCTS.flatMap((name) => [`gained.${name}`, `lost.${name}`])];
const OF_PATCH = ['spans', 'files', 'scopes', 'flaw.brackets'];

export const CREDIT_COLUMNS = {
  'r-seq': [...COUNTED, ...OF_PATCH, 'flaw.noSource'],
  'r-line': [...COUNTED, ...OF_PATCH, 'shareOfTokens', 'spansInFile'],
};
export type CreditModelName = keyof typeof CREDIT_COLUMNS;

/** One row for R_seq, and one for R_line for each of `spans`. Neither sees the issue or a rival. */
export function creditFeaturesOf(spans: readonly SpanCode[]): Record<CreditModelName, Float32Array> {
  const views = viewsOf(spans);
  const whole = {
    names: tally(collect(views, (view) => view.addedNames)),
    edits: tally(views.map(editKeyOf)),
    defined: new Set(collect(views, (view) => view.defined)),
  };
  const files = tally(spans.map(({ path }) => path));
  const scopes = new Set(spans.map(({ path, scope }) => `${path}:${scope}`));
  const [added, removed] = [collect(views, (view) => view.added), collect(views, (view) => view.removed)];
  const ofPatch = [spans.length, files.size, scopes.size, Math.min(1, bracketImbalance(added, removed))];

  const sums = COUNTED.map(() => 0);
  const width = CREDIT_COLUMNS['r-line'].length;
  const rows = new Float32Array(spans.length * width);
  views.forEach((view, index) => {
    const counts = countsOf(view, whole);
    counts.forEach((count, column) => (sums[column] = (sums[column] ?? 0) + count));
    const share = (view.added.length + view.removed.length) / (added.length + removed.length);
    rows.set([...counts, ...ofPatch, share, files.get(view.span.path) ?? 0].map(Math.log1p), index * width);
  });
  return { 'r-seq': new Float32Array([...sums, ...ofPatch, Number(!spans.length)].map(Math.log1p)), 'r-line': rows };
}

function viewsOf(spans: readonly SpanCode[]): View[] {
  // The spans of a hunk share its context, which is read once.
  const contextNames = new Map<readonly CodeLine[], Set<string>>();
  return spans.map((span) => {
    const [added, removed] = [tokensOf(span.added), tokensOf(span.removed)];
    const around = contextNames.get(span.context) ?? new Set(tokensOf(span.context));
    contextNames.set(span.context, around);
    const addedNames = [...new Set(added.filter(isName))];
    const replaced = new Set(removed);
    const [now, before] = [definitionsIn(span.added), definitionsIn(span.removed)];
    return {
      span,
      added,
      removed,
      addedNames,
      oldNames: new Set(addedNames.filter((name) => around.has(name) || replaced.has(name))),
      defined: surplus(now, before),
      dropped: surplus(before, now),
    };
  });
}

function countsOf(view: View, whole: Whole): number[] {
  const counts = COUNTERS.map((count) => count(view, whole));
  const before = countConstructs(view.removed);
  countConstructs(view.added).forEach((now, construct) => {
    const change = now - (before[construct] ?? 0);
    counts.push(Math.max(0, change), Math.max(0, -change));
  });
  return counts;
}

function depthOf({ added, removed }: SpanCode): number {
  return indentOf((added[0] ?? removed[0])?.text.replaceAll('\t', '    ') ?? '');
}

function editKeyOf({ added, removed }: View): string {
  return `${removed.join(' ')}\n${added.join(' ')}`;
}

function tally(items: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}
