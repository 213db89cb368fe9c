import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

export const BOM = '\uFEFF';

// Bytes that are not UTF-8 travel as the lone surrogates U+DC80 to U+DCFF, so that they can be written back exactly.
const ESCAPE_OFFSET = 0xdc00;
const ESCAPED_BYTES = /([\uDC80-\uDCFF]+)/gu;

function shift(text: string, by: number): string {
  return Array.from(text, (character) => String.fromCharCode(character.charCodeAt(0) + by)).join('');
}

/** Decodes UTF-8 such that `encodeExactly` restores the same bytes, whatever they were. */
export function decodeExactly(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString('utf8');
  return splitLines(bytes.toString('latin1'))
    .map((line) => {
      const lineBytes = Buffer.from(line, 'latin1');
      return isUtf8(lineBytes) ? lineBytes.toString('utf8') : toLatin1Bytes(line);
    })
    .join('');
}

export function encodeExactly(text: string): Buffer {
  if (text.isWellFormed()) return Buffer.from(text);
  const parts = text.split(ESCAPED_BYTES);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 ? Buffer.from(shift(part, -ESCAPE_OFFSET), 'latin1') : Buffer.from(part))),
  );
}

/** Reads the bytes that were not UTF-8 as Latin-1. */
export function readable(text: string): string {
  return text.isWellFormed() ? text : text.replace(ESCAPED_BYTES, (run) => shift(run, -ESCAPE_OFFSET));
}

/** The inverse of `readable`: marks text so that `encodeExactly` writes it as Latin-1. */
export function toLatin1Bytes(text: string): string {
  return text.replace(/[\x80-\xFF]+/g, (run) => shift(run, ESCAPE_OFFSET));
}

export interface DecodedFile {
  /** Begins with `BOM` if the file does. */
  text: string;
  /** Writes text in the encoding that the file had. */
  encode: (text: string) => Buffer;
}

export function decodeFile(bytes: Buffer): DecodedFile {
  const mark = bytes.length >= 2 && bytes.length % 2 === 0 ? bytes.readUInt16BE(0) : 0;
  if (mark === 0xfffe) return { text: bytes.toString('utf16le'), encode: (text) => Buffer.from(text, 'utf16le') };
  if (mark === 0xfeff) {
    return {
      text: Buffer.from(bytes).swap16().toString('utf16le'),
      encode: (text) => Buffer.from(text, 'utf16le').swap16(),
    };
  }
  return { text: decodeExactly(bytes), encode: encodeExactly };
}

export function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text;
}

/** A source file for reading, with the characters that a patch of it would hold. */
export function decodeSource(bytes: Buffer): string {
  return readable(withoutBom(decodeFile(bytes).text)).replace(/\r\n?/g, '\n');
}

/** Any other text: UTF-8, unless a byte order mark says otherwise. */
export function decodeProse(bytes: Uint8Array): string {
  return legacyHookDecode(bytes).replace(/\r\n?/g, '\n');
}

/** Each line keeps its ending, so joining them gives the text back. */
export function splitLines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

export function withoutEnding(line: string): string {
  const end = line.endsWith('\n') ? line.length - 1 : line.length;
  return line.slice(0, line[end - 1] === '\r' ? end - 1 : end);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** "a, b and 3 more" */
export function listOf(items: readonly string[], most = 3): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1) ?? ''}`;
}

export function excerpt(text: string, most = 60): string {
  const trimmed = readable(text.trim());
  return trimmed.length > most ? `${trimmed.slice(0, most).toWellFormed()}…` : trimmed;
}

/** A name for a file or folder. Empty if the text has no Latin letter or digit. */
export function slugOf(text: string): string {
  return (
    text
      .slice(0, 60)
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  ).join('-');
}

const SHORTEST_SLICE = 13;

/** For text that is kept long. V8 makes a longer slice point into the text that it was cut from, which keeps all of that. */
export function detached(slice: string): string {
  return slice.length < SHORTEST_SLICE ? slice : Buffer.from(slice).toString();
}

/** By code units, so the same in every locale. */
export function compareText(first: string, second: string): number {
  return first < second ? -1 : Number(first > second);
}
