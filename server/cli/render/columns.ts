import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { escaped } from '../terminal';

// Text as wide as the terminal draws it.

const LONGEST_VALUE = 400;

export function terminalWidth(): number {
  return Math.max(process.stdout.isTTY ? process.stdout.columns || 100 : 100, 40);
}

export const widthOf = (text: string): number => stringWidth(escaped(text));
export const widest = (texts: readonly string[]): number => Math.max(0, ...texts.map(widthOf));
export const padded = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - widthOf(text)));

/** A value keeps all its spaces, as they may be what tells it from another. */
export function wrapped(text: string, width: number, isCode = false): string[] {
  const shown = isCode && text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE).toWellFormed()}…` : text;
  return wrapAnsi(escaped(shown), width, { hard: true, trim: !isCode }).split('\n');
}
