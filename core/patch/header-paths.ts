import { decodeExactly, encodeExactly } from '../support/text';
import { whyUnsafe } from './safe-path';

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const STARTS_QUOTED = new RegExp(`^${QUOTED}`);
const TIMESTAMP = /\s(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?(?: ?[-+]\d\d:?\d\d)?)$/;
// Git's defaults, and the letters of diff.mnemonicPrefix.
const KNOWN_PREFIX = /^[abciow12]\//;

export function unquote(name: string): string {
  if (!name.startsWith('"') || !name.endsWith('"')) return name;
  const bytes = encodeExactly(name.slice(1, -1))
    .toString('latin1')
    .replace(/\\([0-3][0-7]{2}|.)/g, (_, escape: string) =>
      escape.length === 3 ? String.fromCharCode(parseInt(escape, 8)) : (ESCAPES[escape] ?? escape),
    );
  return decodeExactly(Buffer.from(bytes, 'latin1'));
}

export interface HeaderName {
  name: string;
  /** The file does not exist on this side: `/dev/null`, or the epoch timestamp of `diff -N`. */
  absent: boolean;
}

/** Reads what follows `--- ` or `+++ `. */
export function readHeaderName(field: string): HeaderName {
  const timestamp = TIMESTAMP.exec(field);
  const dateless = timestamp ? field.slice(0, timestamp.index) : field;
  const bare = dateless.includes('\t') ? dateless.slice(0, dateless.indexOf('\t')) : dateless.trim();
  const name = unquote(STARTS_QUOTED.exec(field)?.[0] ?? bare);
  const isEpoch = timestamp?.[1] !== undefined && Date.parse(timestamp[1]) === 0;
  return { name, absent: isEpoch || isNullDevice(name) };
}

export function isNullDevice(name: string): boolean {
  return /^([ab]?\/)?dev\/null$/.test(name);
}

/** Splits what follows `diff --git `. Names may hold spaces, so the split that gives the same file twice wins. */
export function splitGitNames(field: string): [string, string] | undefined {
  const firstQuoted = STARTS_QUOTED.exec(field)?.[0];
  if (firstQuoted) return [unquote(firstQuoted), unquote(field.slice(firstQuoted.length + 1))];
  const splitAt = (index: number): [string, string] => [field.slice(0, index), unquote(field.slice(index + 1))];
  const spaces = Array.from(field.slice(0, 4096).matchAll(/ /g), (match) => match.index);
  const chosen =
    spaces.find((index) => {
      const [first, second] = splitAt(index);
      return first === second || (first.includes('/') && withoutFolder(first) === withoutFolder(second));
    }) ??
    spaces.find((index) => /^"|^b\//.test(field.slice(index + 1, index + 3))) ??
    spaces[0];
  return chosen === undefined ? undefined : splitAt(chosen);
}

export function withoutFolder(name: string): string {
  return name.slice(name.indexOf('/') + 1);
}

export function withoutKnownPrefix(name: string): string {
  return name.replace(KNOWN_PREFIX, '');
}

/** The repository paths behind a header's two names, whatever prefixes or comparison folders they carry. */
export function stripPrefixes(oldName: string, newName: string): [string, string] {
  if (oldName === newName) return [oldName, newName];
  if (KNOWN_PREFIX.test(oldName) && KNOWN_PREFIX.test(newName) && oldName[0] !== newName[0]) {
    return [withoutFolder(oldName), withoutFolder(newName)];
  }
  const shared = sharedTail(oldName.split('/'), newName.split('/'));
  // Dropping folders must not turn a refused path into an accepted one.
  return shared && !whyUnsafe(newName) ? [shared, shared] : [oldName, newName];
}

function sharedTail(first: string[], second: string[]): string {
  let length = 0;
  while (length < Math.min(first.length, second.length) && first.at(-1 - length) === second.at(-1 - length)) length++;
  return length ? first.slice(-length).join('/') : '';
}
