import { ScopeTracker } from '../agreement/scopes';
import type { CodeSymbol } from '../locate/symbols';
import { roleOf } from '../patch/file-roles';
import { tryReadPatch } from '../patch/read';
import type { RankedCandidate } from '../verdict/ranking';
import { linesOf, runsOf, type Line } from '../evidence/review/lines';
import { InputError } from '../support/errors';
import { readable } from '../support/text';
import type { OpenCase } from '../workspace/open-case';
import type { HunkPiece } from '../apply/selection';

export type SymbolReader = (path: string, text: string) => Promise<CodeSymbol[]>;
type Names = Pick<CodeSymbol, 'class_name' | 'function_name'>;

/** A hunk with only its first lines. */
export interface ComparedHunk extends HunkPiece {
  candidate: string;
  path: string;
  addedCount: number;
  removedCount: number;
  /** False where only the patch's text is at hand. The id then serves this comparison alone. */
  canApply: boolean;
}

export interface EditedLine {
  id: string;
  path: string;
  hunk: string;
  /** A blank kind stands for a change that has no lines, such as a rename. */
  kind: '+' | '-' | ' ';
  text: string;
  line: number;
  /** Where its hunk starts in the base. */
  oldLine: number;
  place: Names;
  /** The place was read from the look of the patch, not from a syntax tree. */
  isGuessed: boolean;
}

export interface Edits {
  id: string;
  hunks: ComparedHunk[];
  lines: EditedLine[];
  conflicts: string[];
}

interface PlacedHunk {
  path: string;
  hunk: HunkPiece;
  placeOf: (side: 'removed' | 'added', offset: number) => Names;
}

const MOST_LINES = 40;
const LONGEST_LINE = 300;

/** A candidate's hunks in these files, and the function that each edited line is in. */
export async function editsOf(
  openCase: OpenCase,
  { id, checked, status }: RankedCandidate,
  paths: ReadonlySet<string>,
  symbolsOf: SymbolReader,
): Promise<Edits> {
  const describe = (all: readonly PlacedHunk[], canApply: boolean, conflicts: string[]): Edits => {
    const shown = all.filter(({ path }) => paths.has(path));
    return {
      id,
      conflicts,
      hunks: shown.map(({ path, hunk }) => ({ ...shortened(hunk), candidate: id, path, canApply })),
      lines: shown.flatMap((placed) => editedLines(id, placed, !canApply)),
    };
  };
  const { patch, files = [] } = await openCase.contentOf(id);
  if (!checked || status === 'does-not-apply') return describe(hunksInText(patch), false, []);
  try {
    const [pieces, preview] = await Promise.all([
      openCase.piecesOf(id),
      openCase.preview({ picks: [{ candidate: id }] }),
    ]);
    const placed: PlacedHunk[] = [];
    for (const { path, change, hunks } of pieces.files.filter((file) => paths.has(file.path))) {
      const { before = '', after = '' } = files.find((file) => file.path === path) ?? {};
      const isGenerated = roleOf({ path, kind: change }) === 'generated';
      const [was = [], is = []] = isGenerated
        ? []
        : await Promise.all([symbolsOf(path, before), symbolsOf(path, after)]);
      for (const hunk of hunks) {
        const placeOf: PlacedHunk['placeOf'] = (side, offset) => {
          // A syntax error hides definitions, so the base is asked instead.
          if (side === 'added' && status === 'ranked') return namesAt(is, hunk.newStart + offset);
          return namesAt(was, hunk.oldStart + Math.min(offset, hunk.removed.length - 1));
        };
        placed.push({ path, hunk, placeOf });
      }
    }
    return describe(placed, true, preview.conflicts);
  } catch (error) {
    // It fitted when it was ranked, and the base has moved since.
    if (error instanceof InputError) return describe(hunksInText(patch), false, [error.message]);
    throw error;
  }
}

function namesAt(symbols: readonly CodeSymbol[], line: number): Names {
  const { class_name, function_name } = symbols.findLast((one) => one.line <= line && line <= one.end_line) ?? {};
  return { class_name, function_name };
}

function hunksInText(text: string): PlacedHunk[] {
  return (tryReadPatch(text)?.files ?? []).flatMap((file, fileIndex) => {
    const path = readable(file.path);
    const numbered = linesOf(path, file.hunks);
    const scopes = new Map<Line, string>();
    for (const [index, hunk] of file.hunks.entries()) {
      const tracker = new ScopeTracker(hunk);
      for (const line of numbered[index] ?? []) if (line.code.trim()) scopes.set(line, tracker.enter(line.text));
    }
    const runs = file.hunks.length ? runsOf(numbered) : [{ added: [], removed: [], line: 1, oldLine: 1 }];
    return runs.map((run, index): PlacedHunk => {
      const [removed = [], added = []] = [run.removed, run.added].map((lines) => lines.map((line) => line.text));
      const title = file.hunks.length ? `line ${run.oldLine}` : 'no lines of text';
      const where = { oldStart: run.oldLine, newStart: run.line };
      return {
        path,
        hunk: { id: `${fileIndex}.${index}`, kind: 'lines', title, ...where, removed, added },
        placeOf(side, offset) {
          const line = run[side][offset];
          const [inner, outer] = ((line && scopes.get(line)) ?? '').split('.').reverse();
          return { class_name: outer, function_name: inner === '' ? undefined : inner };
        },
      };
    });
  });
}

function editedLines(id: string, { path, hunk, placeOf }: PlacedHunk, isGuessed: boolean): EditedLine[] {
  const shared = { id, path, hunk: hunk.id, oldLine: hunk.oldStart, isGuessed };
  const lines = (['removed', 'added'] as const).flatMap((side) =>
    hunk[side].map((text, offset): EditedLine => {
      const [kind, line] =
        side === 'added' ? (['+', hunk.newStart + offset] as const) : (['-', hunk.newStart] as const);
      return { ...shared, kind, text, line, place: placeOf(side, offset) };
    }),
  );
  if (lines.length === 0) return [{ ...shared, kind: ' ', text: hunk.id, line: 1, place: {} }];
  // The blank lines around a new function belong to it.
  let place = lines.find(({ text }) => text.trim() !== '')?.place;
  for (const line of lines) line.place = place = line.text.trim() === '' ? (place ?? line.place) : line.place;
  return lines;
}

function shortened(hunk: HunkPiece): Omit<ComparedHunk, 'candidate' | 'path' | 'canApply'> {
  const cut = (lines: readonly string[]): string[] =>
    lines.slice(0, MOST_LINES).map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line));
  const { removed, added } = hunk;
  return { ...hunk, removed: cut(removed), added: cut(added), removedCount: removed.length, addedCount: added.length };
}
