import { isBinary } from '../patch/from-changes';
import { SYMLINK } from '../patch/model';
import { describeLines, runsOf, type Run } from '../patch/runs';
import type { FileChange, FileState } from '../patch/tree';
import { pairsOf, type FilePair } from '../patch/write';
import { sha256 } from '../support/hash';
import { BOM, decodeFile, encodeExactly, readable, splitLines, withoutBom, withoutEnding } from '../support/text';
import type { FilePieces, HunkPiece } from './selection';

/** The smallest part of a candidate that can be taken. */
export interface Piece extends Pick<HunkPiece, 'id' | 'kind' | 'title'> {
  candidate: string;
  pair: FilePair;
  run: Run;
  /** With their endings. */
  removed: string[];
  added: string[];
}

const ID_LENGTH = 8;
const WHOLE_FILE: Run = { oldStart: 0, oldEnd: 0, start: 0, end: 0 };
const HAS_WORDS = /[\p{L}\p{N}]/u;

/** A list for each file. Taking every piece gives the changes back, byte for byte. */
export function piecesOf(candidate: string, changes: readonly FileChange[]): Piece[][] {
  // A rename over another file is that file's change, and a deletion.
  const pairs = pairsOf(changes.map((change) => (change.before ? { ...change, movedFrom: undefined } : change)));
  return pairs.map((pair) => piecesOfFile(candidate, pair));
}

function piecesOfFile(candidate: string, pair: FilePair): Piece[] {
  const { oldPath, path, before, after } = pair;
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const piece = (kind: Piece['kind'], title: string, identity: unknown, rest?: Partial<Piece>): Piece => {
    const id = sha256(encodeExactly(JSON.stringify([oldPath, kind, identity]))).slice(0, ID_LENGTH);
    return { id, kind, title, candidate, pair, run: WHOLE_FILE, removed: [], added: [], ...rest };
  };
  const whole = (title: string): Piece => {
    const identity = [before, after].map((state) => state && [state.mode, sha256(state.content)]);
    return piece('file', title, identity, { removed: oldLines, added: newLines });
  };
  if (!before || !after) return [whole(after ? 'new file' : 'deleted file')];

  const pieces = path === oldPath ? [] : [piece('rename', `renamed from ${readable(oldPath)}`, path)];
  const isEdited = !before.content.equals(after.content);
  if (before.mode === SYMLINK || after.mode === SYMLINK)
    return isEdited || before.mode !== after.mode ? [...pieces, whole('symbolic link')] : pieces;
  if (before.mode !== after.mode)
    pieces.push(piece('mode', after.mode === '100755' ? 'made executable' : 'no longer executable', after.mode));
  if (!isEdited) return pieces;
  if (isBinary(before.content) || isBinary(after.content)) return [...pieces, whole('binary file')];
  if (!withLines(before, newLines).equals(after.content)) return [...pieces, whole('saved in another encoding')];

  for (const run of joined(runsOf(oldLines, newLines), oldLines)) {
    const [removed, added] = [oldLines.slice(run.oldStart, run.oldEnd), newLines.slice(run.start, run.end)];
    const where = describeLines(run.oldStart, run.oldEnd);
    const title = removed.length > 0 ? where : run.oldStart === 0 ? 'at the top' : `after line ${run.oldStart}`;
    pieces.push(piece('lines', title, [run.oldStart, removed, added], { run, removed, added }));
  }
  return pieces;
}

/** A blank line or a brace that a rewrite happens to keep does not make it two edits. */
function joined(runs: readonly Run[], oldLines: readonly string[]): Run[] {
  const hunks: Run[] = [];
  for (const run of runs) {
    const last = hunks.at(-1);
    const between = oldLines.slice(last?.oldEnd, run.oldStart);
    if (last && between.length === 1 && !HAS_WORDS.test(between.join('')))
      Object.assign(last, { oldEnd: run.oldEnd, end: run.end });
    else hunks.push({ ...run });
  }
  return hunks;
}

function linesOf(state: FileState | undefined): string[] {
  return state && !isBinary(state.content) ? splitLines(withoutBom(decodeFile(state.content).text)) : [];
}

function withLines(state: FileState, lines: readonly string[]): Buffer {
  const { text, encode } = decodeFile(state.content);
  // One candidate may end the file without a newline, and another add lines after it.
  const ending = /\r?\n/.exec(text)?.[0] ?? '\n';
  const ended = lines.map((line, index) => (index < lines.length - 1 && !line.endsWith('\n') ? line + ending : line));
  return encode((text.startsWith(BOM) ? BOM : '') + ended.join(''));
}

/** What pieces do together. They start from the same version of one file, and none conflict or repeat. */
export function assemble([first, ...others]: readonly [Piece, ...Piece[]]): FilePair {
  const { oldPath, before } = first.pair;
  const pieces = [first, ...others];
  const pairOf = (kind: Piece['kind']): FilePair | undefined => pieces.find((piece) => piece.kind === kind)?.pair;
  const path = pairOf('rename')?.path ?? oldPath;
  const whole = pairOf('file');
  if (!before || (whole && !whole.after)) return first.pair;

  const oldLines = linesOf(before);
  const edits = pieces
    .filter(({ kind }) => kind === 'lines')
    .sort((a, b) => a.run.oldStart - b.run.oldStart || a.run.oldEnd - b.run.oldEnd);
  const lines = [
    ...edits.flatMap(({ run, added }, at) => [...oldLines.slice(edits[at - 1]?.run.oldEnd, run.oldStart), ...added]),
    ...oldLines.slice(edits.at(-1)?.run.oldEnd),
  ];
  const content = whole?.after?.content ?? (edits.length > 0 ? withLines(before, lines) : before.content);
  const changesKind = [before.mode, whole?.after?.mode].includes(SYMLINK);
  const mode = (changesKind ? whole : pairOf('mode'))?.after?.mode ?? before.mode;
  return { oldPath, path, before, after: { ...before, mode, content } };
}

export function changesOfPair({ oldPath, path, before, after }: FilePair): FileChange[] {
  if (path === oldPath) return [{ path, before, after }];
  return [
    { path: oldPath, before },
    { path, after, movedFrom: oldPath },
  ];
}

export function describeFile(pieces: readonly Piece[]): FilePieces[] {
  const shown = (lines: readonly string[]): string[] => lines.map((line) => readable(withoutEnding(line)));
  return pieces.slice(0, 1).map(({ pair: { path, oldPath, before, after } }) => ({
    path: readable(path),
    oldPath: path === oldPath ? undefined : readable(oldPath),
    change: !before ? 'add' : !after ? 'delete' : path === oldPath ? 'modify' : 'rename',
    hunks: pieces.map(({ id, kind, title, run, removed, added }) => ({
      id,
      kind,
      title,
      oldStart: run.oldStart + 1,
      newStart: run.start + 1,
      removed: shown(removed),
      added: shown(added),
    })),
  }));
}
