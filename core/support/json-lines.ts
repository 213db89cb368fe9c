import { createReadStream } from 'node:fs';
import { Readable, pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type * as z from 'zod/mini';
import { codeOf, describeFileError, InputError, messageOf } from './errors';
import { parseWith } from './schema';

/** `value` is absent where the line is not JSON, and `error` says why. */
export interface JsonLine {
  line: number;
  value?: unknown;
  error?: string;
  /** The line itself, unless it is too long to hold. */
  text?: string;
}

const LONGEST_LINE_MB = 256;

/** Streams JSON Lines from a file or a stream: plain or gzipped, UTF-8 or UTF-16. Blank lines are passed over. */
export async function* readJsonLines(source: string | Readable): AsyncGenerator<JsonLine> {
  let line = 0;
  try {
    const bytes = await gunzipIfNeeded(typeof source === 'string' ? createReadStream(source) : source);
    for await (const text of linesOf(bytes)) {
      line++;
      if (text === undefined) yield { line, error: `line ${line} is longer than the limit of ${LONGEST_LINE_MB} MB` };
      else if (text.trim() !== '') yield parseLine(text.trim(), line);
    }
  } catch (error) {
    const name = typeof source === 'string' ? source : 'standard input';
    if (codeOf(error)?.startsWith('Z_')) throw new InputError(`${name} is a damaged gzip file: ${messageOf(error)}`);
    throw describeFileError(error, name);
  }
}

/** Reads a whole file of records, and stops at the first bad one. */
export async function readRecords<T>(file: string, schema: z.ZodMiniType<T>): Promise<T[]> {
  const records: T[] = [];
  for await (const { line, value, error } of readJsonLines(file)) {
    if (error !== undefined) throw new InputError(`${file}: ${error}`);
    records.push(parseWith(schema, value, `${file}, line ${line}`));
  }
  return records;
}

function parseLine(text: string, line: number): JsonLine {
  try {
    return { line, text, value: JSON.parse(text) };
  } catch (error) {
    const isOfDocument = /^(\[|\]|\{$|```|\/\/|#)/.test(text) || text.endsWith(',');
    const advice = isOfDocument ? '. JSON Lines has one whole record on each line, and nothing else' : '';
    return { line, text, error: `line ${line} is not valid JSON: ${messageOf(error)}${advice}` };
  }
}

async function gunzipIfNeeded(stream: Readable): Promise<AsyncIterable<Buffer>> {
  const chunks = stream[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
  const first = await chunks.next();
  async function* whole(): AsyncGenerator<Buffer> {
    if (!first.done) yield first.value;
    yield* chunks;
  }
  // The reader of the last stream sees any failure, so the callback has nothing to add.
  return !first.done && first.value[0] === 0x1f
    ? pipeline(Readable.from(whole()), createGunzip(), () => undefined)
    : whole();
}

/** Yields undefined in place of a line that is too long to hold. */
async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string | undefined> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let pending: string | undefined = '';
  let endedInReturn = false;
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8');
    const text = decoder.decode(chunk, { stream: true });
    // A chunk may end between the two characters of one line ending.
    const fresh = endedInReturn && text.startsWith('\n') ? text.slice(1) : text;
    if (text !== '') endedInReturn = text.endsWith('\r');
    for (const [index, piece] of fresh.split(fresh.includes('\r') ? /\r\n?|\n/ : '\n').entries()) {
      if (index > 0) {
        yield pending;
        pending = '';
      }
      pending = pending === undefined || pending.length > LONGEST_LINE_MB * 2 ** 20 ? undefined : pending + piece;
    }
  }
  yield pending;
}
