import { plural } from '../../../core';
import { escaped } from '../terminal';

const LONGEST_TEXT = 4000;
const LONGEST_CODE = 500;
// GitHub refuses a comment of more than 65,536 characters. The rest is room for what a job adds.
const MOST_BYTES = 60_000;
const SMALLEST_SHARE = 4000;
const NOTICE_BYTES = 120;

function oneLine(text: string, most: number, keepsSpaces = false): string {
  const line = text.replace(/\s+/g, (gap) => (keepsSpaces && !/[^ ]/.test(gap) ? gap : ' '));
  return escaped(line.length > most ? `${line.slice(0, most)}…` : line).toWellFormed();
}

/** Text from a patch or a model must not become markup, a link, an emoji, a mention or a reference to an issue. */
export function plain(text: string): string {
  return oneLine(text, LONGEST_TEXT)
    .replace(/[\\`*_[\]|~$!]/g, '\\$&')
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/@|(?<!&)#|\/(?=\/)|:(?=[\w+\\-]{1,40}:)|(?<=www)\.|(?<=gh)-(?=\d)/gi, '$&&#8203;');
}

/** For text that starts a line or an item, where it could open a list, a heading, a rule or a bot's command. */
export function paragraph(text: string): string {
  return plain(text.trim()).replace(/^(\d+(?=[.)](?: |$))|(?=[-+=#/]))/, '&#8203;$1');
}

/** It keeps its spaces, as they may be all that tells one value from another. */
export function code(text: string): string {
  const line = oneLine(text, LONGEST_CODE, true);
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longest + 1);
  const padding = longest ? ' ' : '';
  // Were blank code to vanish, the text on either side could join into a link.
  return line.trim() ? `${fence}${padding}${line}${padding}${fence}` : ' ';
}

/** Code for a table's cell, which a bar would end even inside code. */
export function codeAsText(text: string): string {
  return text
    .split(/(?<= ) /)
    .map(plain)
    .join('&nbsp;');
}

/** Our own sentences mark names with backticks. */
export function sentence(text: string): string {
  return text
    .slice(0, LONGEST_TEXT)
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? code(part) : plain(part)))
    .join('');
}

export function list(items: readonly string[]): string[] {
  return items.length ? [...items, ''] : [];
}

export function table(head: readonly string[], rows: readonly string[][]): string[] {
  return list(rows.length ? [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`) : []);
}

function sizeOf(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);
}

const leftOut = (what: string): string[] => ['', `_${what} left out to fit a comment. \`--format json\` has all._`, ''];

/** No markup here spans lines, so a cut between two of them leaves nothing open. */
function cut(lines: readonly string[], room: number): string[] {
  if (sizeOf(lines) <= room) return [...lines];
  let left = room - NOTICE_BYTES;
  const end = lines.findIndex((line) => (left -= sizeOf([line])) < 0);
  return [...lines.slice(0, end), ...leftOut(plural(lines.slice(end).filter(Boolean).length, 'line'))];
}

/** Keeps a report within the size of a comment. The sections share the room, and the last give way first. */
export function fitted(head: readonly string[], sections: readonly string[][], foot: readonly string[]): string[] {
  const whole = [...head, ...sections.flat(), ...foot];
  if (sizeOf(whole) <= MOST_BYTES) return whole;
  const [lines, end] = [cut(head, MOST_BYTES / 3), cut(foot, MOST_BYTES / 6)];
  for (const [index, section] of sections.entries()) {
    const room = MOST_BYTES - NOTICE_BYTES - sizeOf(lines) - sizeOf(end);
    const share = Math.max(room / (sections.length - index), SMALLEST_SHARE);
    if (room < Math.min(SMALLEST_SHARE, sizeOf(section)))
      return [...lines, ...leftOut(`The details of ${plural(sections.length - index, 'candidate')} are`), ...end];
    lines.push(...cut(section, Math.min(share, room)));
  }
  return [...lines, ...end];
}
