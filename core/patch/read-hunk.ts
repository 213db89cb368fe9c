import { endsAt } from './cut-off';
import { CutOffError, linesOf, PatchError, type Hunk, type HunkLine, type Recovery } from './model';
import type { PatchLines } from './wrapping';

const NUMBERED_HEADER = /^@@ *-(\d+)(?:,(\d+))? +\+(\d+)(?:,(\d+))? *(?:@@|$) ?(.*)$/s;
const PROSE_BULLET = /^[-+] [^ ]|^---+$/;

interface Counts {
  old: number;
  new: number;
}

export function startsFile(lines: PatchLines, index: number): boolean {
  return !!lines[index]?.startsWith('--- ') && !!lines[index + 1]?.startsWith('+++ ');
}

/** `--- x` then `+++ y` could also be two edited lines, so inside a hunk it takes the `@@` after them to be sure. */
function endsHunk(lines: PatchLines, index: number): boolean {
  const line = lines[index];
  if (line === undefined || line.startsWith('@@') || line.startsWith('diff ') || line.startsWith('Index: '))
    return true;
  if (line.trimEnd() === '--' && /^\d+\.\d+/.test(lines[index + 1] ?? '')) return true; // the signature of a mail
  return startsFile(lines, index) && !!lines[index + 2]?.startsWith('@@');
}

function isBlank(line: string | undefined): boolean {
  return line === '' || line === '\r';
}

function isBody(line: string | undefined): boolean {
  return line !== undefined && (isBlank(line) || ' +-\\'.includes(line.charAt(0)));
}

/** Where the hunk ends if its counts are right. */
function endByCounts(lines: PatchLines, start: number, counts: Counts): number | undefined {
  let { old: oldLeft, new: newLeft } = counts;
  let end = start;
  for (; oldLeft > 0 || newLeft > 0; end++) {
    const line = lines[end];
    if (line === undefined || !isBody(line)) return undefined;
    if (/^--- ("?a\/|\/dev\/null)/.test(line) && endsHunk(lines, end)) return undefined;
    if (line.startsWith('\\')) continue;
    if (!line.startsWith('+')) oldLeft--;
    if (!line.startsWith('-')) newLeft--;
  }
  if (oldLeft < 0 || newLeft < 0) return undefined;
  if (lines[end]?.startsWith('\\')) end++;
  if (end === lines.length - 1 && /^--- \S/.test(lines[end] ?? ''))
    throw new CutOffError('the text ends inside the header of a file', end + 1);
  return editsFollow(lines, end) ? undefined : end;
}

/** Counts that are too small would drop edits in silence. */
function editsFollow(lines: PatchLines, from: number): boolean {
  if (lines[from] === '-- ') return false;
  const afterGap = isBlank(lines[from]);
  for (let index = from; isBody(lines[index]) && !endsHunk(lines, index); index++) {
    const line = lines[index] ?? '';
    if (/^[-+]/.test(line)) return !(afterGap && PROSE_BULLET.test(line));
  }
  return false;
}

/** Where the hunk ends by the look of its lines. It runs on past context that lost its space, if more edits follow. */
function endByShape(lines: PatchLines, start: number): number {
  let end = start;
  let unbroken = true;
  for (let index = start; !endsHunk(lines, index); index++) {
    const line = lines[index] ?? '';
    if (!isBody(line)) unbroken = false;
    else if (/^[-+]/.test(line) && !PROSE_BULLET.test(line)) unbroken = true;
    if (unbroken && !isBlank(line)) end = index + 1;
  }
  return end;
}

export function toHunkLines(body: readonly (string | undefined)[]): HunkLine[] {
  const result: HunkLine[] = [];
  for (const line of body) {
    if (line === undefined) continue;
    const kind = line.charAt(0);
    const previous = result.at(-1);
    if (kind === ' ' || kind === '+' || kind === '-') result.push({ kind, text: line.slice(1) });
    else if ((line.startsWith('\\ ') || (line === '\\' && line === body.at(-1))) && previous) previous.noNewline = true;
    else result.push({ kind: ' ', text: line });
  }
  return result;
}

/** Reads the hunk whose `@@` header is at `index`. `end` is the index after its last line. */
export function readHunk(lines: PatchLines, index: number, recoveries: Recovery[]): { hunk: Hunk; end: number } {
  const header = lines[index] ?? '';
  const patchLine = index + 1;
  if (header.startsWith('@@@')) throw new PatchError('a combined diff of a merge cannot be applied', patchLine);

  const numbered = NUMBERED_HEADER.exec(header);
  const counts = numbered && { old: Number(numbered[2] ?? 1), new: Number(numbered[4] ?? 1) };
  let end = counts ? endByCounts(lines, index + 1, counts) : undefined;
  const isRecounted = end === undefined;
  if (end === undefined) {
    end = endByShape(lines, index + 1);
    if (end === index + 1) {
      throw new PatchError('a hunk has no lines; the patch may have been cut short', patchLine);
    }
    const message = numbered ? 'recounted a hunk whose line counts were wrong' : 'a hunk has no line numbers';
    recoveries.push({ message, line: patchLine });
  }
  const hunk: Hunk = {
    oldStart: numbered ? Number(numbered[1]) : undefined,
    newStart: numbered ? Number(numbered[3]) : undefined,
    anchor: (numbered?.[5] ?? header.slice(header.lastIndexOf('@@') + 2)).trim(),
    lines: toHunkLines(lines.slice(index + 1, end)),
    patchLine,
  };
  if (counts && isRecounted) {
    const [old, added] = [counts.old - linesOf(hunk, 'old').length, counts.new - linesOf(hunk, 'new').length];
    hunk.shortfall = { old, new: added, isAtEnd: endsAt(lines, end) };
  }
  return { hunk, end };
}
