import { excerpt } from '../support/text';
import { standsAlready, standsInstead, type Finder } from './already-applied';
import { AlreadyAppliedError, contextAround, linesOf, PatchError, type Hunk, type HunkLine } from './model';
import { COMPARISONS, LENIENCIES, type Leniency, type Placement } from './placement';

const MOST_CONTEXT_DROPPED = 3;

export function withEnding(line: HunkLine): string {
  return line.noNewline ? line.text : `${line.text}\n`;
}

/** Finds where hunks belong in one file. */
export class HunkPlacer {
  private readonly indexes = new Map<Leniency, { keys: string[]; positions: Map<string, number[]> }>();
  /** How far the previous hunk was from its stated line. Later ones are usually off by the same. */
  private drift = 0;
  private previousEnd = 0;

  private readonly find: Finder = (lines, leniency) => this.matches(lines.map(withEnding), leniency);

  constructor(
    private readonly path: string,
    private readonly fileLines: readonly string[],
    /** The file is known to be the very version that the patch was made from. */
    private readonly isOriginal: boolean,
  ) {}

  place(hunk: Hunk): Placement {
    const placement = this.search(hunk);
    if (
      !this.isOriginal &&
      standsAlready(hunk, placement, this.find, hunk.oldStart === undefined ? this.anchorLines(hunk) : [])
    )
      throw new AlreadyAppliedError(this.path, hunk.patchLine);
    if (hunk.oldStart !== undefined && !placement.droppedContext) this.drift = placement.start - statedStart(hunk);
    const lastEdit = placement.lines.findLastIndex((line) => line.kind !== ' ');
    this.previousEnd = placement.start + oldText(placement.lines.slice(0, lastEdit + 1)).length;
    return placement;
  }

  private search(hunk: Hunk): Placement {
    const before = oldText(hunk.lines);
    const whole = { lines: hunk.lines, droppedContext: false };
    if (before.length === 0) {
      return { ...whole, start: this.insertionPoint(hunk), leniency: this.fileLines.length ? 'endings' : 'exact' };
    }
    const stated = statedStart(hunk);
    if (hunk.oldStart !== undefined && before.every((line, offset) => this.fileLines[stated + offset] === line)) {
      return { ...whole, start: stated, leniency: 'exact' };
    }
    for (const leniency of LENIENCIES) {
      const starts = this.matches(before, leniency);
      if (starts.length) return { ...whole, start: this.choose(starts, hunk, 0, before.length), leniency };
    }
    if (standsInstead(hunk, this.find, this.fileLines.length)) throw new AlreadyAppliedError(this.path, hunk.patchLine);
    return this.searchWithLessContext(hunk);
  }

  private searchWithLessContext(hunk: Hunk): Placement {
    const { leading, trailing } = contextAround(hunk.lines);
    for (let total = 1; total <= 2 * MOST_CONTEXT_DROPPED; total++) {
      for (let front = 0; front <= Math.min(total, leading, MOST_CONTEXT_DROPPED); front++) {
        const back = total - front;
        if (back > Math.min(trailing, MOST_CONTEXT_DROPPED)) continue;
        const lines = hunk.lines.slice(front, hunk.lines.length - back);
        const before = oldText(lines);
        // Blank lines and lone brackets say nothing about where we are.
        if (!before.some((line) => /[\p{L}\d]/u.test(line))) continue;
        const starts = this.matches(before, 'trailingSpace');
        if (starts.length === 0) continue;
        const start = this.choose(starts, hunk, front, before.length);
        return { start, lines, leniency: 'trailingSpace', droppedContext: true };
      }
    }
    throw this.mismatch(hunk);
  }

  private mismatch(hunk: Hunk): PatchError {
    const absent = (line: HunkLine): boolean => this.matches([line.text], 'indentation').length === 0;
    const missing = hunk.lines.find((line) => line.kind === '-' && absent(line)) ?? linesOf(hunk, 'old').find(absent);
    const detail = missing ? `it has no line "${excerpt(missing.text)}"` : 'its lines stand in another order';
    return new PatchError(`the hunk does not match ${this.path}: ${detail}`, hunk.patchLine);
  }

  /** A hunk with no old lines goes after its stated line, else after its anchor, else at the end. */
  private insertionPoint(hunk: Hunk): number {
    if (hunk.oldStart !== undefined) {
      if (hunk.oldStart > this.fileLines.length && this.fileLines.length > 0) {
        throw new PatchError(`the hunk has no context, and ${this.path} has no line ${hunk.oldStart}`, hunk.patchLine);
      }
      return Math.min(hunk.oldStart, this.fileLines.length);
    }
    if (hunk.atEndOfFile || !hunk.anchor) return this.fileLines.length;
    const anchors = this.anchorLines(hunk);
    if (anchors[0] !== undefined && anchors.length === 1) return anchors[0] + 1;
    throw new PatchError(`"${excerpt(hunk.anchor)}" marks ${anchors.length} places in ${this.path}`, hunk.patchLine);
  }

  private matches(wanted: readonly string[], leniency: Leniency): number[] {
    const { keys, positions } = this.indexFor(leniency);
    const wantedKeys = wanted.map(COMPARISONS[leniency]);
    if (wanted.length === 0) return [];
    let rarest = { offset: 0, found: positions.get(wantedKeys[0] ?? '') ?? [] };
    wantedKeys.forEach((key, offset) => {
      const found = positions.get(key) ?? [];
      if (found.length < rarest.found.length) rarest = { offset, found };
    });
    return rarest.found
      .map((position) => position - rarest.offset)
      .filter((start) => wantedKeys.every((key, offset) => keys[start + offset] === key));
  }

  private indexFor(leniency: Leniency): { keys: string[]; positions: Map<string, number[]> } {
    let index = this.indexes.get(leniency);
    if (!index) {
      index = { keys: this.fileLines.map(COMPARISONS[leniency]), positions: new Map() };
      for (const [position, key] of index.keys.entries()) {
        const known = index.positions.get(key);
        if (known) known.push(position);
        else index.positions.set(key, [position]);
      }
      this.indexes.set(leniency, index);
    }
    return index;
  }

  private anchorLines({ anchor, outerAnchor }: Hunk): number[] {
    const linesStarting = (text: string): number[] =>
      this.indexFor('indentation').keys.flatMap((key, position) => (key.startsWith(text) ? [position] : []));
    const anchors = anchor ? linesStarting(anchor) : [];
    return outerAnchor ? firstAfterEach(linesStarting(outerAnchor), anchors) : anchors;
  }

  /** Narrows several matches by every hint that the hunk has, and refuses rather than guesses. */
  private choose(matches: number[], hunk: Hunk, skipped: number, length: number): number {
    const stated = hunk.oldStart === undefined ? undefined : statedStart(hunk) + skipped;
    const hints: ((starts: number[]) => number[])[] = [
      (starts) => starts.filter((start) => start === stated),
      (starts) => starts.filter((start) => stated !== undefined && start === stated + this.drift),
      (starts) => starts.filter((start) => hunk.atEndOfFile && start + length === this.fileLines.length),
      (starts) => firstAfterEach(this.anchorLines(hunk), starts),
      (starts) => starts.filter((start) => start >= this.previousEnd),
      (starts) => (stated === undefined ? [] : clearlyNearest(starts, stated + this.drift)),
    ];
    let starts = matches;
    for (const hint of hints) {
      const narrowed = starts.length > 1 ? hint(starts) : [];
      if (narrowed.length) starts = narrowed;
    }
    if (starts[0] !== undefined && starts.length === 1) return starts[0];
    const where = starts.slice(0, 5).map((start) => start + 1);
    throw new PatchError(
      `the hunk is ambiguous: it fits ${starts.length} places in ${this.path} (lines ${where.join(', ')})`,
      hunk.patchLine,
    );
  }
}

function oldText(lines: readonly HunkLine[]): string[] {
  return lines.filter((line) => line.kind !== '+').map(withEnding);
}

function statedStart(hunk: Hunk): number {
  const isInsertion = hunk.lines.every((line) => line.kind === '+');
  return Math.max(0, (hunk.oldStart ?? 0) - (isInsertion ? 0 : 1));
}

/** For each marker, the first position at or below it. Both lists ascend. */
function firstAfterEach(markers: readonly number[], positions: readonly number[]): number[] {
  let next = 0;
  return positions.filter((position) => {
    const first = next;
    while ((markers[next] ?? Infinity) <= position) next++;
    return next > first;
  });
}

/** A stated line settles the matter only if one match is at most half as far from it as any other. */
function clearlyNearest(starts: readonly number[], line: number): number[] {
  const [best = 0, next = 0] = starts.toSorted((a, b) => Math.abs(a - line) - Math.abs(b - line));
  return 2 * Math.abs(best - line) <= Math.abs(next - line) ? [best] : [];
}
