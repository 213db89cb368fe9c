import { stripVTControlCharacters } from 'node:util';
import { withoutBom } from '../../support/text';

// A long issue is mostly logs. Its start says what is wrong, and the error is at its end or in a line that cries out.
const READ = { head: 16_000, tail: 6000, alarms: 4000, line: 2000 };
const ALARM = /error|exception|panic|fatal|fail|File "|^\s*at /i;

/** What the reporter wrote: no template comments, colours or invisible marks. */
export function writtenPart(issue: string): string {
  const text = stripVTControlCharacters(withoutBom(issue))
    .replace(/\r\n?/g, '\n')
    .replace(/[\u200B-\u200D]/g, '')
    .replace(/\u00A0/g, ' ');
  const [first = '', ...rest] = text.split('<!--');
  const afterComments = rest.map((part) => (part.includes('-->') ? part.slice(part.indexOf('-->') + 3) : part));
  return [first, ...afterComments].join('').trim();
}

/** The lines worth matching: none twice, and no tick boxes or lists of versions. */
export function tellingLines(text: string): string[] {
  const shapes = new Set<string>();
  const lines = text.split('\n').flatMap((whole, index) => {
    const line = whole.slice(0, READ.line).replace(/https?:\/\/[^\s)>]+/g, (url) => pathInLink(url));
    const isNoise =
      index > 0 && /^\s*([-*] \[[ xX]\] |[-*]? ?[\w.*@/ -]{1,30}(: *|==| +)(v?\d+\.\d\S*|None)$)/.test(line);
    const shape = line.trim().replace(/\d+/g, '0');
    const isRepeat = shapes.has(shape) && !/^(```|~~~)/.test(shape);
    shapes.add(shape);
    return isNoise || isRepeat ? [] : [line];
  });
  const joined = lines.join('\n');
  if (joined.length <= READ.head + READ.tail) return lines;
  const middle = joined.slice(READ.head, -READ.tail).split('\n');
  const alarms = middle.filter((line, index) => ALARM.test(line) || middle[index - 1]?.includes('File "')).join('\n');
  return [joined.slice(0, READ.head), alarms.slice(0, READ.alarms), joined.slice(-READ.tail)].join('\n').split('\n');
}

/** Of a link, only the part that can name code: a file in a repository, or the last step and anchor of a manual. */
function pathInLink(url: string): string {
  const file = /\/(?:blob|tree|blame)\/[^/]+\/(.+)/.exec(url)?.[1];
  if (file) return file;
  const last = /\/([\w.-]{1,80})\/?(?:#([\w.-]{1,80}))?$/.exec(url);
  return /\/docs?[./]/.test(url) ? `${last?.[1]?.replace(/\.html?$/, '') ?? ''} ${last?.[2] ?? ''}` : '';
}
