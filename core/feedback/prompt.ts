import { excerptOf, type Excerpt } from '../authors/built-in/excerpt';
import { oneShotPrompt } from '../authors/built-in/prompts';
import { isBinary } from '../patch/from-changes';
import { linesOf } from '../patch/model';
import { tryReadPatch } from '../patch/read';
import type { Store } from '../store/store';
import { decodeSource } from '../support/text';
import { filesBefore } from './edits';
import type { Example } from './examples';
import { redact } from '../support/redact';

export interface Turn {
  role: string;
  content: string;
}

const ROOM = 20_000;
const SHORT_FILE = 3000;
const LINES_AROUND = 15;

/**
 * The one-shot generator's prompt. Its code is that of the base, wherever any of the candidates changes it,
 * so the prompt does not give away which of them won.
 */
export async function promptFor(blobs: Store, issue: string, examples: readonly Example[]): Promise<Turn[]> {
  const files = new Map<string, { text: string; ranges: [number, number][]; editors: number }>();
  for (const { diff, edit } of examples.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
    const before = await filesBefore(blobs, edit);
    for (const { oldPath, hunks } of tryReadPatch(diff)?.files ?? []) {
      const content = before.get(oldPath)?.content;
      if (!content || isBinary(content)) continue;
      const file = files.get(oldPath) ?? { text: redact(decodeSource(content)), ranges: [], editors: 0 };
      files.set(oldPath, file);
      file.editors++;
      for (const hunk of hunks) {
        const start = hunk.oldStart ?? 1;
        file.ranges.push([Math.max(1, start - LINES_AROUND), start + linesOf(hunk, 'old').length + LINES_AROUND]);
      }
    }
  }
  const code: Excerpt[] = [];
  let left = ROOM;
  for (const [path, { text, ranges }] of [...files].sort(
    ([p, a], [q, b]) => b.editors - a.editors || (p < q ? -1 : 1),
  )) {
    for (const [first, last] of text.length <= SHORT_FILE ? [[1, Infinity] as const] : joined(ranges)) {
      if (left < 200) break;
      const excerpt = excerptOf(path, text, first, last, Math.min(left, ROOM / 2));
      code.push(excerpt);
      left -= excerpt.text.length;
    }
  }
  return oneShotPrompt({ issue, code }).map(({ role, text }) => ({ role, content: text }));
}

function joined(ranges: readonly [number, number][]): [number, number][] {
  const result: [number, number][] = [];
  for (const [first, last] of ranges.toSorted(([a], [b]) => a - b)) {
    const previous = result.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else result.push([first, last]);
  }
  return result;
}
