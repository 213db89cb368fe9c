import { once } from 'node:events';

// Control characters, and the marks that reorder text on screen.
const UNSAFE = /[\p{Cc}\u061C\u200E\u200F\u2028-\u202E\u2066-\u2069]/gu;
const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

export type Style = keyof typeof STYLES;
/** A line of output. Text stays apart from style, so that all of it can be escaped in one place. */
export type Line = string | (string | [Style, string])[];

export function indented(indent: string, line: Line): Line {
  return [indent, ...(typeof line === 'string' ? [line] : line)];
}

export function escaped(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function render(line: Line, inColour: boolean): string {
  if (typeof line === 'string') return escaped(line);
  const parts = line.map((part) => {
    if (typeof part === 'string') return escaped(part);
    return inColour ? `\x1b[${STYLES[part[0]]}m${escaped(part[1])}\x1b[0m` : escaped(part[1]);
  });
  return parts.join('');
}

async function write(text: string): Promise<void> {
  clearProgress();
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

export function printLines(lines: readonly Line[]): Promise<void> {
  const inColour = process.stdout.isTTY && process.stdout.hasColors();
  return write(lines.map((line) => `${render(line, inColour)}\n`).join(''));
}

/** The escapes are JSON's own, so a parser gets the original text back. */
export function printJson(value: unknown, indent?: number): Promise<void> {
  return printLines(JSON.stringify(value, null, indent).split('\n'));
}

/** Prints each row's answer as soon as it and those before it are there. `begin` resolves when the next row may start. */
export async function printInOrder<Row>(
  rows: AsyncIterable<Row>,
  mostUnprinted: number,
  begin: (row: Row) => Promise<{ answer: string | Promise<string> }>,
): Promise<void> {
  const printing: Promise<void>[] = [];
  try {
    for await (const row of rows) {
      const { answer } = await begin(row);
      printing.push(Promise.all([answer, printing.at(-1)]).then(([text]) => printLines([text])));
      if (printing.length > mostUnprinted) await printing.shift();
    }
  } finally {
    await printing.at(-1);
  }
}

export function warn(message: string): void {
  clearProgress();
  process.stderr.write(`${escaped(message)}\n`);
}

let progressIsShown = false;

/** Unless it lasts, it is shown only on a terminal, where the next message overwrites it. */
export function showProgress(message: string, lasts = false): void {
  if (lasts) warn(message);
  if (lasts || !process.stderr.isTTY) return;
  process.stderr.write(`\r\x1b[K${escaped(message).slice(0, (process.stderr.columns || 80) - 1)}`);
  progressIsShown = true;
}

export function clearProgress(): void {
  if (progressIsShown) process.stderr.write('\r\x1b[K');
  progressIsShown = false;
}
