import { inflateSync } from 'node:zlib';
import { codeOf } from '../support/errors';
import { PatchError, type BinaryPayload } from './model';

const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
// A small patch can describe an enormous file.
const LARGEST_FILE = 256 * 1024 * 1024;

/** The content that a `GIT binary patch` gives a file. */
export function applyBinary(payload: BinaryPayload, before: Buffer, patchLine: number): Buffer {
  try {
    const data = unpack(payload.encodedLines);
    return payload.method === 'delta' ? applyDelta(before, data) : data;
  } catch {
    throw new PatchError('the binary patch is damaged, or its file is over 256 MB', patchLine);
  }
}

export function isWholePayload(encodedLines: readonly string[]): boolean {
  try {
    unpack(encodedLines);
    return true;
  } catch (error) {
    return codeOf(error) === 'ERR_BUFFER_TOO_LARGE';
  }
}

function unpack(encodedLines: readonly string[]): Buffer {
  return inflateSync(Buffer.concat(encodedLines.map(decodeLine)), { maxOutputLength: LARGEST_FILE });
}

/** The first letter gives the byte count: A to Z for 1 to 26, a to z for 27 to 52. */
function decodeLine(line: string): Buffer {
  const length = BASE85.indexOf(line.charAt(0)) - 9;
  const bytes = Buffer.alloc(Math.ceil(length / 4) * 4);
  for (let group = 0; group * 4 < length; group++) {
    let value = 0;
    for (const digit of line.slice(1 + group * 5, 6 + group * 5)) value = value * 85 + BASE85.indexOf(digit);
    bytes.writeUInt32BE(value, group * 4);
  }
  return bytes.subarray(0, length);
}

/** Git's delta format: two sizes, then instructions that copy from the source or insert new bytes. */
function applyDelta(source: Buffer, delta: Buffer): Buffer {
  let position = 0;
  const readSize = (): number => {
    let size = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = delta.readUInt8(position++);
      size += (byte & 0x7f) * scale;
      if (byte < 0x80) return size;
    }
  };
  const readSparse = (presentBytes: number, width: number): number => {
    let value = 0;
    for (let byte = 0; byte < width; byte++) {
      if (presentBytes & (1 << byte)) value += delta.readUInt8(position++) * 256 ** byte;
    }
    return value;
  };

  const [sourceSize, targetSize] = [readSize(), readSize()];
  if (sourceSize !== source.length || targetSize > LARGEST_FILE) throw new RangeError('sizes do not match');
  const target = Buffer.alloc(targetSize);
  let written = 0;
  while (position < delta.length) {
    const instruction = delta.readUInt8(position++);
    if (instruction & 0x80) {
      const offset = readSparse(instruction, 4);
      written += source.copy(target, written, offset, offset + (readSparse(instruction >> 4, 3) || 0x10000));
    } else {
      written += delta.copy(target, written, position, (position += instruction));
    }
  }
  if (written !== targetSize) throw new RangeError('the delta is incomplete');
  return target;
}
