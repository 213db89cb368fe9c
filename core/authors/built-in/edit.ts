import { LinedText } from '../../repo/syntax-tree';
import { InputError } from '../../support/errors';
import { listOf } from '../../support/text';
import type { Draft } from './draft';
import { excerptOf, excerptText } from './excerpt';
import { nearest } from './near-misses';

const AROUND = 3;
const ROOM = 2000;
const MOST_MATCHES = 20;

/** Replaces text that stands exactly once in a file, or with an empty `oldText` creates the file. Says what happened. */
export async function edit(draft: Draft, path: string, oldText: string, newText: string): Promise<string> {
  const [from = '', to = ''] = [oldText, newText].map((text) => text.toWellFormed().replaceAll('\r\n', '\n'));
  const text = await draft.open(path);
  if (from === to) throw new InputError('old_str and new_str are the same, so nothing would change.');
  if (from === '') {
    if (text) throw new InputError(`${path} exists. Put the text to replace in old_str.`);
    await draft.write(new Map([[path, to.endsWith('\n') ? to : `${to}\n`]]));
    return `Created ${path}.`;
  }
  if (text === undefined) throw await draft.missing(path, ' To create it, leave old_str empty.');

  const source = new LinedText(text);
  const starts: number[] = [];
  for (let at = text.indexOf(from); at !== -1 && starts.length < MOST_MATCHES; at = text.indexOf(from, at + 1))
    starts.push(at);
  const [start] = starts;
  if (start === undefined) throw new InputError(`old_str is not in ${path}. ${hintFor(path, text, from)}`);
  if (starts.length > 1) {
    const lines = listOf([...new Set(starts.map((at) => String(source.lineAt(at))))], 8);
    throw new InputError(
      `old_str is in ${path} more than once, at lines ${lines}. Add the lines around the one you mean.`,
    );
  }
  const edited = text.slice(0, start) + to + text.slice(start + from.length);
  await draft.write(new Map([[path, edited]]));
  return `Edited. It now reads, in ${around(path, edited, source.lineAt(start), to)}`;
}

function hintFor(path: string, text: string, wanted: string): string {
  const lines = text.split('\n');
  const sought = wanted.trim().split('\n');
  const spaced = lines.findIndex((_, at) => sought.every((line, offset) => lines[at + offset]?.trim() === line.trim()));
  if (spaced !== -1) return `Only its spaces differ from ${around(path, text, spaced + 1, wanted)}`;
  const longest = sought.reduce((best, line) => (line.trim().length > best.trim().length ? line : best));
  const [alike] = nearest(longest, lines);
  if (alike === undefined) return 'View the file, and copy the text exactly.';
  const first = lines.indexOf(alike) + 1 - sought.indexOf(longest);
  return `Copy it exactly. The nearest text is in ${around(path, text, first, wanted)}`;
}

function around(path: string, text: string, line: number, piece: string): string {
  const last = line + piece.split('\n').length - 1 + AROUND;
  return excerptText(excerptOf(path, text, Math.max(1, line - AROUND), last, ROOM));
}
