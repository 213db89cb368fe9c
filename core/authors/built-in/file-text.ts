import { BOM, decodeFile, readable, toLatin1Bytes, withoutBom } from '../../support/text';

/** A file as a model reads it: no byte order mark, and LF endings. */
export function textOf(content: Buffer | undefined): string {
  return content ? readable(withoutBom(decodeFile(content).text)).replaceAll('\r\n', '\n') : '';
}

/** The file with this text, in its own encoding and line endings. Bytes before and after the change stay as they are. */
export function withText(content: Buffer | undefined, text: string): Buffer {
  const wanted = withoutBom(text.toWellFormed()).replaceAll('\r\n', '\n');
  if (!content) return Buffer.from(wanted);
  const { text: decoded, encode } = decodeFile(content);
  const [raw, current] = [withoutBom(decoded), textOf(content)];
  const { head, tail } = sharedEnds(current, wanted);
  const [start, end] = [rawOffset(raw, head), rawOffset(raw, current.length - tail)];
  const nearestBreak = raw.includes('\n', start) ? raw.indexOf('\n', start) : raw.lastIndexOf('\n');
  const middle = wanted
    .slice(head, wanted.length - tail)
    .replaceAll('\n', raw[nearestBreak - 1] === '\r' ? '\r\n' : '\n');
  const encoded = raw.isWellFormed() ? middle : toLatin1Bytes(middle);
  return encode((decoded.startsWith(BOM) ? BOM : '') + raw.slice(0, start) + encoded + raw.slice(end));
}

/** False where the text has a NUL, or brings a character beyond Latin-1 into a file that is not Unicode. */
export function canHold(content: Buffer | undefined, text: string): boolean {
  if (text.includes('\0')) return false;
  const current = content ? decodeFile(content).text : '';
  return current.isWellFormed() || (text.match(/[\u0100-\uFFFF]/g) ?? []).every((one) => current.includes(one));
}

/** How many characters two texts share at the start, and how many more at the end. */
export function sharedEnds(first: string, second: string): { head: number; tail: number } {
  const shortest = Math.min(first.length, second.length);
  let [head, tail] = [0, 0];
  while (head < shortest && first[head] === second[head]) head++;
  while (tail < shortest - head && first.at(-1 - tail) === second.at(-1 - tail)) tail++;
  return { head, tail };
}

function rawOffset(raw: string, offset: number): number {
  let at = 0;
  for (let seen = 0; seen < offset; seen++) at += raw.startsWith('\r\n', at) ? 2 : 1;
  return at;
}
