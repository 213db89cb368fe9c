import { roleOf } from '../patch/file-roles';
import { isBinary } from '../patch/from-changes';
import type { FilePair } from '../patch/write';
import { decodeFile, splitLines, withoutBom, withoutEnding } from '../support/text';

type Counts = Map<string, number>;
type Reading = (lines: string[]) => string[];

/** The first that shows a change is used: formatters move spaces, but some patches change only spaces, or only order. */
const READINGS: Reading[] = [
  (lines) => lines.map((line) => line.replace(/\s+/g, '')).filter(Boolean),
  (lines) => lines,
  withNeighbour,
];

interface Mark {
  pair: FilePair;
  reading: Reading;
  /** Each line whose count the patch changes. */
  lines: { text: string; before: number; change: number }[];
}

/** What a patch leaves in its files, by which it can be told in any later version of them. */
export class Footprint {
  private readonly marks: Mark[];

  constructor(pairs: readonly FilePair[]) {
    // Nobody is expected to commit an agent's reproduce.py.
    const meant = pairs.filter(({ path, before }) => roleOf({ path, kind: before ? 'modify' : 'add' }) !== 'scratch');
    this.marks = (meant.length > 0 ? meant : pairs).flatMap((pair) => markOf(pair) ?? []);
  }

  /** Empty for a patch that changes only names or modes. */
  get paths(): string[] {
    return this.marks.map(({ pair }) => pair.path);
  }

  /**
   * The share of its changed lines that these contents of `paths` show.
   * With `addedOnly`, a removal counts only in a file where nothing is added: any rewrite keeps the old line away.
   */
  shareIn(contents: readonly (Buffer | undefined)[], addedOnly = false): number {
    let [shown, all] = [0, 0];
    for (const [index, { pair, reading, lines }] of this.marks.entries()) {
      const content = contents[index];
      const now = countsOf(content, reading);
      const added = lines.filter(({ change }) => change > 0);
      for (const { text, before, change } of addedOnly && added.length > 0 ? added : lines) {
        all += Math.abs(change);
        if (pair.after && !content) continue;
        shown += Math.max(0, Math.min(Math.abs(change), ((now.get(text) ?? 0) - before) * Math.sign(change)));
      }
    }
    return all === 0 ? 0 : shown / all;
  }

  /** How many of the patch's lines these contents hold between the same neighbours. It tells apart patches of like lines. */
  linesInPlace(contents: readonly (Buffer | undefined)[]): number {
    let count = 0;
    for (const [index, { pair }] of this.marks.entries()) {
      const now = countsOf(contents[index], withNeighbour);
      for (const { text, before, change } of changedLines(pair, withNeighbour))
        count += Math.sign((now.get(text) ?? 0) - before) === Math.sign(change) ? 1 : -1;
    }
    return count;
  }
}

function withNeighbour(lines: string[]): string[] {
  return lines.map((line, index) => `${lines[index - 1] ?? ''}\n${line}`);
}

function markOf(pair: FilePair): Mark | undefined {
  for (const reading of READINGS) {
    const lines = changedLines(pair, reading);
    if (lines.length > 0) return { pair, reading, lines };
  }
  return undefined;
}

function changedLines(pair: FilePair, reading: Reading): Mark['lines'] {
  const [before, after] = [countsOf(pair.before?.content, reading), countsOf(pair.after?.content, reading)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((text) => ({ text, before: before.get(text) ?? 0, change: (after.get(text) ?? 0) - (before.get(text) ?? 0) }))
    .filter(({ change }) => change !== 0);
}

function countsOf(content: Buffer | undefined, reading: Reading): Counts {
  const counts: Counts = new Map();
  if (!content) return counts;
  const lines = isBinary(content)
    ? [content.toString('base64')]
    : reading(splitLines(withoutBom(decodeFile(content).text)).map(withoutEnding));
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}
