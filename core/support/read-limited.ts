import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { describeFileError, type LimitError } from './errors';

/** Reads a file or stream whole, but stops with `tooLarge` as soon as it passes `limit` bytes. */
export async function readLimited(
  source: string | Readable,
  limit: number,
  tooLarge: () => LimitError,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (typeof source === 'string'
      ? createReadStream(source)
      : source) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > limit) throw tooLarge();
      chunks.push(chunk);
    }
  } catch (error) {
    throw describeFileError(error, typeof source === 'string' ? source : 'standard input');
  }
  return Buffer.concat(chunks);
}
