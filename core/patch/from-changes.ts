import { decodeFile, splitLines, withoutBom, withoutEnding } from '../support/text';
import { diffLines } from './line-diff';
import type { FilePatch, Hunk, HunkLine, Patch } from './model';
import type { FileChange, FileState } from './tree';

const CONTEXT = 3;

export function isBinary(content: Buffer): boolean {
  return decodeFile(content.subarray(0, 8000)).text.includes('\0');
}

/**
 * Describes changes as one plain diff, for reading rather than applying: line endings are dropped.
 * Whatever form a candidate came in, the same result then looks the same to the verifier.
 */
export function patchFromChanges(changes: readonly FileChange[]): Patch {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const moved = new Set(changes.map((change) => change.movedFrom));
  const files = changes
    .filter((change) => change.after ?? !moved.has(change.path))
    .map(({ path, before, after, movedFrom }): FilePatch => {
      const origin = movedFrom === undefined ? undefined : byPath.get(movedFrom);
      const source = before ?? (origin?.after ? undefined : origin?.before);
      const kind = !after ? 'delete' : before ? 'modify' : source ? 'rename' : 'add';
      const file: FilePatch = { kind, oldPath: movedFrom ?? path, path, hunks: [], patchLine: 1 };
      return [source, after].some((state) => state && isBinary(state.content))
        ? { ...file, binary: { method: 'missing', encodedLines: [] } }
        : { ...file, hunks: toHunks(textLines(source), textLines(after)) };
    });
  return { files, recoveries: [] };
}

function textLines(state: FileState | undefined): string[] {
  return state ? splitLines(withoutBom(decodeFile(state.content).text)).map(withoutEnding) : [];
}

function toHunks(before: string[], after: string[]): Hunk[] {
  const lines = diffLines(before, after);
  const hunks: Hunk[] = [];
  const openQuotes = openQuotesOf(before);
  let oldIndex = 0;
  let taken = 0;
  const take = (hunk: Hunk | undefined, end: number): void => {
    for (const line of lines.slice(taken, end)) hunk?.lines.push(line);
    taken = end;
  };
  lines.forEach((line: HunkLine, index) => {
    if (line.kind !== ' ') {
      if (hunks.length === 0 || index - taken > 2 * CONTEXT) {
        take(hunks.at(-1), taken + CONTEXT);
        taken = Math.max(0, index - CONTEXT);
        const start = oldIndex - (index - taken);
        hunks.push({
          oldStart: start + 1,
          anchor: '',
          enclosing: enclosingLines(before, start),
          openQuotes: openQuotes[start] ?? '',
          lines: [],
          patchLine: 1,
        });
      }
      take(hunks.at(-1), index + 1);
    }
    if (line.kind !== '+') oldIndex++;
  });
  take(hunks.at(-1), taken + CONTEXT);
  return hunks;
}

const QUOTE_OR_COMMENT = /\\.|"""|'''|["'#]/g;

/** For each line, the triple quotes that are open where it starts, by Python's rules. */
function openQuotesOf(fileLines: readonly string[]): string[] {
  let open = '';
  return fileLines.map((line) => {
    const atStart = open;
    for (const mark of line.match(QUOTE_OR_COMMENT) ?? []) {
      if (open === '' && mark === '#') break;
      if (open === '') open = mark.startsWith('\\') ? '' : mark;
      else if (mark.startsWith(open)) open = '';
    }
    if (open.length === 1) open = '';
    return atStart;
  });
}

/** The lines above `start` that open the blocks it may be in, going by indentation. Outermost first. */
export function enclosingLines(fileLines: readonly string[], start: number): string[] {
  const openers: string[] = [];
  for (let index = start - 1, depth = Infinity; index >= 0 && depth > 0; index--) {
    const line = fileLines[index] ?? '';
    const indent = line.search(/\S/);
    if (indent === -1 || indent >= depth || !/[\p{L}_$@]/u.test(line.charAt(indent))) continue;
    openers.unshift(line);
    depth = indent;
  }
  return openers;
}
