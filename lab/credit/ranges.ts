import { linesOf, type Hunk } from '../../core/patch/model';
import { readPredictions } from '../../core/patch/predictions';
import { withoutThinking } from '../../core/patch/thinking';
import { toLines, withoutFences, withoutMailMessages, type PatchLines } from '../../core/patch/wrapping';
import { withoutBom } from '../../core/support/text';
import type { Span } from './spans';

/** In Unicode code points, as Python's tokenizers count. The end is not included. */
export type Range = [start: number, end: number];

const PREDICTED_PATCH = /"model_patch"\s*:\s*"/;

export function codePointCount(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10FFFF}]/gu)?.length ?? 0);
}

/** Finds the spans of the patch that was read from `completion`. A line's range includes its marker and its ending. */
export function rangeFinder(completion: string): (span: Span) => Range[] {
  const predicted = readPredictions(withoutBom(completion))?.[0]?.patch;
  const starts = predicted === undefined ? lineStarts(completion) : lineStartsInJson(completion);
  const lines = withoutFences(withoutMailMessages(toLines(withoutThinking(predicted ?? withoutBom(completion)))));
  const places = new Map<Hunk, number[]>();

  return ({ file, hunk, start, end }) => {
    // Only a SEARCH marker starts a file and its hunk at once.
    const ofHunk = places.get(hunk) ?? (file.patchLine === hunk.patchLine ? inBlock(hunk) : inDiff(hunk, lines));
    places.set(hunk, ofHunk);
    const ranges: Range[] = [];
    for (const line of ofHunk.slice(start, end).sort((a, b) => a - b)) {
      const [from, to] = [starts[line], starts[line + 1]];
      if (from === undefined || to === undefined) continue;
      const last = ranges.at(-1);
      if (last?.[1] === from) last[1] = to;
      else ranges.push([from, to]);
    }
    return ranges;
  };
}

/** The index in the text of each line of a hunk. Fences and notes such as "\ No newline" may lie between them. */
function inDiff(hunk: Hunk, lines: PatchLines): number[] {
  let at = hunk.patchLine - 1;
  return hunk.lines.map(({ text }) => {
    while (at < lines.length && lines[at]?.replace(/^[-+ ]/, '') !== text) at++;
    return at++;
  });
}

function inBlock(hunk: Hunk): number[] {
  let searched = hunk.patchLine + (hunk.hintLines ?? 0);
  let replacing = searched + linesOf(hunk, 'old').length + 1;
  return hunk.lines.map(({ kind }) => {
    const at = kind === '-' ? searched : replacing;
    if (kind !== '+') searched++;
    if (kind !== '-') replacing++;
    return at;
  });
}

/** Where each line starts, and where the last one ends. */
function lineStarts(text: string): number[] {
  const starts = [0];
  const total = codePointCount(text);
  const lengthOf = total === text.length ? (line: string): number => line.length : codePointCount;
  let at = 0;
  for (const line of text.split(text.includes('\n') ? '\n' : '\r')) {
    at += lengthOf(line) + 1;
    starts.push(Math.min(at, total));
  }
  return starts;
}

/** The same for the lines inside the string of a SWE-bench prediction. */
function lineStartsInJson(text: string): number[] {
  const key = PREDICTED_PATCH.exec(text);
  if (!key) return [];
  const opening = key.index + key[0].length;
  let at = codePointCount(text.slice(0, opening));
  const starts = [at];
  for (const [piece] of text.slice(opening).matchAll(/\\u000[aA]|\\.|[^\\"]+|"/g)) {
    if (piece === '"') break;
    at += codePointCount(piece);
    if (/^\\(n|u000a)$/i.test(piece)) starts.push(at);
  }
  return [...starts, at];
}
