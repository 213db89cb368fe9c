import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { structuredPatch } from 'diff';
import { decodeExactly, encodeExactly } from '../support/text';
import { applyPatch } from './apply';
import { isBinary } from './from-changes';
import { LONGEST_EDIT } from './line-diff';
import { PatchError } from './model';
import { readPatch } from './read';
import { sameState, type FileChange, type FileState } from './tree';

/** One file of a diff: a change, with the two halves of a rename joined. */
export interface FilePair {
  oldPath: string;
  path: string;
  before?: FileState;
  after?: FileState;
}

const EMPTY = Buffer.alloc(0);
const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const BYTES_A_LINE = 52;

export function pairsOf(changes: readonly FileChange[]): FilePair[] {
  const deleted = new Map(changes.filter(({ after }) => !after).map((change) => [change.path, change]));
  const kept = changes
    .filter(({ after }) => after)
    .map(({ path, before, after, movedFrom }): FilePair => {
      const origin = movedFrom === undefined ? undefined : deleted.get(movedFrom);
      if (origin) deleted.delete(origin.path);
      return { oldPath: origin?.path ?? path, path, before: before ?? origin?.before, after };
    });
  return [...[...deleted.values()].map(({ path, before }) => ({ oldPath: path, path, before })), ...kept];
}

/** A git diff that gives exactly these files, byte for byte. */
export async function writePatch(pairs: readonly FilePair[]): Promise<string> {
  const sections = pairs.map(async (pair) => {
    const header = headerOf(pair);
    const [before, after] = [pair.before?.content ?? EMPTY, pair.after?.content ?? EMPTY];
    if (before.equals(after)) return header;
    const hunks = isBinary(before) || isBinary(after) ? undefined : hunksOf(pair, before, after);
    // The reader mends encodings and wrapping, which in an odd file would change bytes that were meant.
    return hunks !== undefined && (await reproduces(header + hunks, pair)) ? header + hunks : header + literalOf(after);
  });
  return (await Promise.all(sections)).join('');
}

function headerOf({ oldPath, path, before, after }: FilePair): string {
  const lines = [`diff --git ${quoted(`a/${oldPath}`)} ${quoted(`b/${path}`)}`];
  if (after && !before) lines.push(`new file mode ${after.mode}`);
  if (before && !after) lines.push(`deleted file mode ${before.mode}`);
  if (before && after && before.mode !== after.mode) lines.push(`old mode ${before.mode}`, `new mode ${after.mode}`);
  if (oldPath !== path) lines.push(`rename from ${quoted(oldPath)}`, `rename to ${quoted(path)}`);
  return `${lines.join('\n')}\nindex ${blobIdOf(before)}..${blobIdOf(after)}\n`;
}

function quoted(path: string): string {
  const escaped = encodeExactly(path)
    .toString('latin1')
    .replace(/[^!#-[\]-~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return escaped === path ? path : `"${escaped}"`;
}

function blobIdOf(state: FileState | undefined): string {
  if (!state) return '0'.repeat(40);
  return createHash('sha1').update(`blob ${state.content.length}\0`).update(state.content).digest('hex');
}

function hunksOf(pair: FilePair, before: Buffer, after: Buffer): string | undefined {
  const options = { context: 3, maxEditLength: LONGEST_EDIT };
  const hunks = structuredPatch('', '', decodeExactly(before), decodeExactly(after), '', '', options)?.hunks;
  if (!hunks) return undefined;
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const lines = [
    `--- ${pair.before ? quoted(`a/${pair.oldPath}`) : '/dev/null'}`,
    `+++ ${pair.after ? quoted(`b/${pair.path}`) : '/dev/null'}`,
    ...hunks.flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]),
  ];
  return `${lines.join('\n')}\n`;
}

async function reproduces(section: string, { oldPath, path, before, after }: FilePair): Promise<boolean> {
  try {
    const patch = readPatch(section);
    const tree = { read: () => Promise.resolve(new Map(before ? [[oldPath, before]] : [])) };
    const { changes, recoveries } = await applyPatch(patch, tree);
    const isClean = recoveries.length === 0 && patch.recoveries.length === 0;
    return isClean && sameState(changes.find((change) => change.path === path)?.after, after);
  } catch (error) {
    if (error instanceof PatchError) return false;
    throw error;
  }
}

function literalOf(content: Buffer): string {
  const packed = deflateSync(content);
  let text = `GIT binary patch\nliteral ${content.length}\n`;
  for (let start = 0; start < packed.length; start += BYTES_A_LINE) {
    const bytes = packed.subarray(start, start + BYTES_A_LINE);
    const padded = Buffer.concat([bytes], Math.ceil(bytes.length / 4) * 4);
    text += DIGITS.charAt(bytes.length + 9);
    for (let offset = 0; offset < padded.length; offset += 4) {
      const value = padded.readUInt32BE(offset);
      for (let power = 4; power >= 0; power--) text += DIGITS.charAt(Math.floor(value / 85 ** power) % 85);
    }
    text += '\n';
  }
  return `${text}\n`;
}
