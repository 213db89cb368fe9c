import { contextAround, linesOf, type Hunk, type HunkLine } from './model';
import type { Leniency, Placement } from './placement';

// A hunk can still fit a file that has its change: added lines leave their context whole, and old lines may have a twin.

/** Every index at which the file has these lines. */
export type Finder = (lines: readonly HunkLine[], leniency: Leniency) => number[];

/** Blank lines and lone brackets are everywhere, so finding them proves nothing. */
function tellingLines(lines: readonly HunkLine[]): number {
  return new Set(lines.filter(({ kind, text }) => kind === '+' && /[\p{L}\d]/u.test(text)).map(({ text }) => text))
    .size;
}

/** For a hunk whose old lines are nowhere in the file. */
export function standsInstead(hunk: Hunk, find: Finder, fileLength: number): boolean {
  const after = linesOf(hunk, 'new');
  const starts = find(after, 'indentation');
  const { leading, trailing } = contextAround(hunk.lines);
  if (hunk.lines.some(({ kind }) => kind === '+') || (leading > 0 && trailing > 0)) return starts.length > 0;
  return starts.includes(leading > 0 ? fileLength - after.length : 0);
}

/** For a hunk that has found a place. `anchors` are the lines that its `@@` text names. */
export function standsAlready(hunk: Hunk, placement: Placement, find: Finder, anchors: readonly number[]): boolean {
  const { start, lines, leniency, droppedContext } = placement;
  const after = lines.filter(({ kind }) => kind !== '-');
  const end = start + lines.filter(({ kind }) => kind !== '+').length;
  const stated = hunk.newStart === undefined || droppedContext ? undefined : hunk.newStart - 1;
  const starts = find(after, droppedContext ? 'indentation' : leniency === 'exact' ? 'endings' : leniency);
  const overlaps = (at: number): boolean => at < end && at + after.length > start;
  const { leading, trailing } = contextAround(lines);

  if (start === end) {
    const places = [stated ?? start, start, ...(hunk.oldStart === undefined ? [start - after.length] : [])];
    return tellingLines(lines) > 0 && places.some((at) => starts.includes(at));
  }
  // Matched loosely, a change of indentation would be made once more.
  if (leniency === 'indentation' && find(after, 'trailingSpace').some(overlaps)) return true;

  const isAtItsLine = hunk.oldStart === start + 1;
  const surrounds = (at: number): boolean =>
    after.length > end - start &&
    at <= start &&
    at + after.length >= end &&
    (at === start || !isAtItsLine || leading === 0);
  const around = starts.find(surrounds);
  if (around !== undefined) {
    // With context on both sides and at its own line, it may well repeat a line on purpose.
    if (trailing > 0 && around === start && isAtItsLine) return tellingLines(lines) > 1;
    return tellingLines(lines) > 0 || (stated !== undefined && (leading === 0 || trailing === 0));
  }

  const [anchor] = anchors;
  if (hunk.oldStart === undefined && anchor !== undefined && anchors.length === 1 && tellingLines(lines) > 0) {
    const isBefore = (at: number): boolean => start < anchor || (at < start && leading + trailing > 0);
    return starts.some((at) => at >= anchor && !overlaps(at) && isBefore(at));
  }
  if (stated === undefined || isAtItsLine) return false;
  const distance = Math.abs(start + 1 - (hunk.oldStart ?? 0));
  const isNearer = (at: number): boolean => leading > 0 && trailing > 0 && 2 * Math.abs(at - stated) < distance;
  return starts.some((at) => !overlaps(at) && (at === stated || isNearer(at)));
}
