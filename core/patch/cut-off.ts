import { CutOffError, contextAround, type Hunk, type Shortfall } from './model';
import { MAIL_START, openFenceIn, withoutMailMessages, type PatchLines } from './wrapping';

// Wrong counts and a cut look alike: the header promises more lines than follow. These rules tell them apart.

const USUAL_CONTEXT = 3;
const ELISION = /^\W{0,9}(?:\.{3}|…)\W{0,9}$|^[[(<.…].{0,80}\btruncated\b/i;
const PATCH_LINE = /^(?:diff |--- |@@|<{3})/;

/** Whether the text stops before this line, or says that the rest was left out. */
export function endsAt(lines: PatchLines, from: number): boolean {
  let index = from;
  while (lines[index]?.trim() === '') index++;
  return index >= lines.length || ELISION.test(lines[index] ?? '');
}

export function cutInside({ patchLine }: Hunk): CutOffError {
  return new CutOffError('this hunk ends before the lines that its header counts', patchLine);
}

/** Refuses a hunk whose text alone shows that edits are missing. */
export function refuseCutHunk(hunk: Hunk, isFromGit: boolean): void {
  if (!hunk.shortfall) return;
  const { old, new: added, isAtEnd } = hunk.shortfall;
  const last = hunk.lines.at(-1)?.kind;
  // Applied, it would delete lines that were to be replaced.
  if (last === '-' && added > old && (added > 0 || isAtEnd)) throw cutInside(hunk);
  if (!isAtEnd || !isShort(hunk.shortfall)) return;
  const hasEdits = hunk.lines.some(({ kind }) => kind !== ' ');
  const isMidEdit = last !== ' ' && old !== added && (isFromGit || last === '-' || old === 0);
  const hasOldLines = hunk.lines.some(({ kind }) => kind !== '+');
  if (!hasEdits || !hasOldLines || isMidEdit) throw cutInside(hunk);
}

export function isShort({ old, new: added }: Shortfall): boolean {
  return old >= 0 && added >= 0 && old + added > 0;
}

/** For a hunk that ends the text too early, given the lines of the file below it. */
export function hasLostEdits(hunk: Hunk, below: readonly string[]): boolean {
  const { shortfall } = hunk;
  if (!shortfall?.isAtEnd || !isShort(shortfall)) return false;
  const { old, new: added } = shortfall;
  const { leading, trailing } = contextAround(hunk.lines);
  const last = hunk.lines.at(-1)?.kind;
  // Counts that reach past the end of the file are simply wrong.
  if (old > below.length) return last === '-';
  // Trimming a patch takes the blank context off its end.
  if (old === added && below.slice(0, old).every((line) => line.trim() === '')) return false;
  if (trailing === 0) {
    const lacksOnlyContext = old === added && old <= leading && (old === 1 || old < below.length);
    return last === '-' || !!hunk.endsMidLine || !lacksOnlyContext;
  }
  const looksComplete = trailing >= Math.min(leading, USUAL_CONTEXT);
  return !looksComplete && (old !== added || trailing + old > Math.max(leading, USUAL_CONTEXT));
}

/** Whether a hunk is in doubt, so that git's id of the result should decide. */
export function mayBeCut(hunk: Hunk): boolean {
  const { shortfall, endsMidLine, lines } = hunk;
  const { leading, trailing } = contextAround(lines);
  if (shortfall && isShort(shortfall)) return shortfall.isAtEnd || trailing < Math.max(leading, 1);
  return !!endsMidLine && trailing === 0;
}

/** Refuses text that stops inside a patch's code fence, a mail of a series, or the first line of a further change. */
export function refuseCutWrapping(lines: PatchLines, endsMidLine: boolean): void {
  const fence = openFenceIn(withoutMailMessages(lines));
  if (fence) {
    const inside = lines.slice(fence.index + 1).filter((line) => line?.trim() !== '');
    // A block's lines have been blanked, and a careless closing fence may share its line or be indented.
    const holdsPatch = inside.some((line) => line === undefined || PATCH_LINE.test(line.trimStart()));
    const isLooselyClosed =
      inside.at(-1)?.trim() === fence.marker ||
      inside.some((line) => line?.includes(fence.marker) && !/^\s*[-+]|^ /.test(line));
    if ((holdsPatch || /^(diff|patch)$/.test(fence.info)) && !isLooselyClosed)
      throw new CutOffError('this code fence is never closed', fence.index + 1);
  }
  const mail = lines.findLastIndex((line) => MAIL_START.test(line ?? ''));
  if (mail > 0 && !lines.slice(mail).some((line) => /^(diff |-- ?$)/.test(line ?? '')))
    throw new CutOffError('this mail ends before its diff', mail + 1);
  refuseCutOpening(lines, endsMidLine);
}

export function refuseCutOpening(lines: PatchLines, endsMidLine: boolean): void {
  const last = lines.at(-1) ?? '';
  const isOpening = (start: string): boolean => endsMidLine && last !== '' && last !== '***' && start.startsWith(last);
  if (/^diff -(?!-git )/.test(last) || ['diff --git ', '<<<<<<< SEARCH', '*** Begin Patch', '@@'].some(isOpening))
    throw new CutOffError('the text ends where another change begins', lines.length);
}
