import { BOM, decodeFile, readable, splitLines, toLatin1Bytes, withoutBom, withoutEnding } from '../support/text';
import { cutInside, hasLostEdits } from './cut-off';
import { PatchError, type Hunk, type HunkLine, type Recovery } from './model';
import { HunkPlacer, withEnding } from './place-hunk';
import type { Placement } from './placement';

/** Replaces `removed` lines of the old file from `start` on. */
interface Edit {
  start: number;
  removed: number;
  added: string[];
  patchLine: number;
}

type LineWriter = (line: HunkLine, position: number) => string;

/**
 * Applies hunks to a file's content. Bytes that no hunk touches stay as they are.
 * `isOriginal` says that git's id names this content, so that the caller can check the result against the other id.
 */
export function applyHunks(
  path: string,
  content: Buffer,
  hunks: readonly Hunk[],
  recoveries: Recovery[],
  isOriginal: boolean,
): Buffer {
  const { text, encode } = decodeFile(content);
  const patchKnowsBom = hunks.some((hunk) => hunk.lines.some((line) => line.kind !== '+' && line.text.startsWith(BOM)));
  const keptBom = text.startsWith(BOM) && !patchKnowsBom ? BOM : '';
  const fileLines = splitLines(text.slice(keptBom.length));
  const placer = new HunkPlacer(path, fileLines, isOriginal);
  const isLatin1 = !text.isWellFormed();

  const edits = hunks.flatMap((hunk) => {
    const placement = placer.place(hunk);
    if (hunk.shortfall?.isAtEnd && !isOriginal) {
      const end = placement.start + placement.lines.filter((line) => line.kind !== '+').length;
      if (hasLostEdits(hunk, fileLines.slice(end))) throw cutInside(hunk);
    }
    const message = describe(placement, hunk);
    if (message) recoveries.push({ message: `${message} in ${path}`, line: hunk.patchLine });
    return toEdits(placement, hunk.patchLine, lineWriter(placement, fileLines, isLatin1));
  });
  const result = splice(path, fileLines, edits);
  const bom = keptBom || (text.startsWith(BOM) && !removesBom(hunks) ? BOM : '');
  return encode(bom ? bom + withoutBom(result) : result);
}

function removesBom(hunks: readonly Hunk[]): boolean {
  const startsWithBom = (kind: HunkLine['kind']): boolean =>
    hunks.some((hunk) => hunk.lines.some((line) => line.kind === kind && line.text.startsWith(BOM)));
  return startsWithBom('-') && !startsWithBom('+');
}

function describe({ leniency, droppedContext, start }: Placement, hunk: Hunk): string | undefined {
  if (droppedContext) return 'ignored context lines that did not match';
  if (leniency === 'indentation') return 'matched a hunk despite different indentation';
  if (leniency === 'trailingSpace') return 'matched a hunk despite different trailing spaces';
  const hasContext = hunk.lines.some((line) => line.kind !== '+');
  const moved = hasContext && hunk.oldStart !== undefined && hunk.oldStart !== start + 1;
  return moved ? `placed a hunk at line ${start + 1} instead of ${hunk.oldStart}` : undefined;
}

/** An exact match writes added lines as the patch has them. A lenient one writes them in the file's own manner. */
function lineWriter(placement: Placement, fileLines: readonly string[], isLatin1: boolean): LineWriter {
  if (placement.leniency === 'exact') return withEnding;
  const reindent = placement.leniency === 'indentation' ? reindenter(placement, fileLines) : undefined;
  const oldLines = placement.lines.filter((line) => line.kind !== '+');
  const patchMissedOpenEnd =
    placement.start + oldLines.length === fileLines.length &&
    !fileLines.at(-1)?.endsWith('\n') &&
    !oldLines.at(-1)?.noNewline;
  return (line, position) => {
    let text = withoutBom(withoutEnding(line.text));
    if (reindent && text.trim()) text = reindent(text);
    if (isLatin1 && !/[\u0100-\uFFFF]/.test(readable(text))) text = toLatin1Bytes(text);
    const isOpenEnd = line.noNewline ?? (patchMissedOpenEnd && line === placement.lines.at(-1));
    return isOpenEnd ? text : text + endingNear(fileLines, position);
  };
}

function endingNear(fileLines: readonly string[], index: number): string {
  const neighbour = [index, index - 1, 0].map((at) => fileLines[at]).find((line) => line?.endsWith('\n'));
  return neighbour?.endsWith('\r\n') ? '\r\n' : '\n';
}

/** Maps the patch's indentation to the file's, going by the lines that both have. */
function reindenter({ lines, start }: Placement, fileLines: readonly string[]): (text: string) => string {
  const indentOf = (text: string): string => /^[ \t]*/.exec(text)?.[0] ?? '';
  const known = new Map<string, string>();
  const oldLines = lines.filter((line) => line.kind !== '+').map((line, offset) => ({ ...line, offset }));
  // Removed lines come last and so win: the added lines stand in their place.
  for (const line of [...oldLines.filter(({ kind }) => kind === ' '), ...oldLines.filter(({ kind }) => kind === '-')]) {
    const [inPatch, inFile] = [indentOf(line.text), indentOf(fileLines[start + line.offset] ?? '')];
    // Context that is one space short has only lost its marker, which says nothing about the added lines.
    const lostMarker = line.kind === ' ' && inFile === ` ${inPatch}`;
    if (line.text.trim() && !lostMarker) known.set(inPatch, inFile);
  }
  const deepestFirst = [...known].sort(([a], [b]) => b.length - a.length);
  return (text) => {
    const [from, to] = deepestFirst.find(([indent]) => text.startsWith(indent)) ?? ['', ''];
    return to + text.slice(from.length);
  };
}

function toEdits({ lines, start }: Placement, patchLine: number, write: LineWriter): Edit[] {
  const edits: Edit[] = [];
  let position = start;
  let edit: Edit | undefined;
  for (const line of lines) {
    if (line.kind === ' ') edit = undefined;
    else if (!edit) edits.push((edit = { start: position, removed: 0, added: [], patchLine }));
    if (line.kind === '+') edit?.added.push(write(line, edit.start));
    else position++;
    if (line.kind === '-' && edit) edit.removed++;
  }
  return edits;
}

function splice(path: string, fileLines: readonly string[], edits: readonly Edit[]): string {
  const pieces: (readonly string[])[] = [];
  let position = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    if (edit.start < position) throw new PatchError(`two hunks change the same lines of ${path}`, edit.patchLine);
    pieces.push(fileLines.slice(position, edit.start), edit.added);
    position = edit.start + edit.removed;
  }
  const lines = [...pieces.flat(), ...fileLines.slice(position)];
  // A line that ended the file without a newline may now have lines after it.
  const ending = endingNear(fileLines, 0);
  return lines.map((line, index) => (index < lines.length - 1 && !line.endsWith('\n') ? line + ending : line)).join('');
}
