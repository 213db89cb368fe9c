import { readable } from '../support/text';
import { isString, type CodeLine } from './code-lines';
import type { Whereabouts } from './scopes';
import type { EditRun } from './source-edit';

export interface Token {
  /** As it is compared. */
  value: string;
  /** As it was written, after a space if there was one. */
  written: string;
}

/** Edited lines, joined for as long as a round or square bracket is open. */
export interface Statement {
  tokens: Token[];
  values: string[];
  /** Equal for statements that differ only in layout and quotes. */
  key: string;
  /** The first. */
  line: CodeLine;
  where: Whereabouts;
}

export function statementsOf(run: EditRun, side: 'removed' | 'added'): Statement[] {
  const statements: Omit<Statement, 'key' | 'values'>[] = [];
  let depth = 0;
  run[side].forEach((line, index) => {
    const where = run.whereabouts[index + (side === 'added' ? run.removed.length : 0)] ?? {
      names: [],
      isVague: true,
      isPartial: true,
    };
    if (depth <= 0) statements.push({ tokens: [], line, where });
    statements.at(-1)?.tokens.push(...writtenTokens(line));
    depth = Math.max(depth, 0);
    for (const token of line.tokens)
      depth += token === '(' || token === '[' ? 1 : token === ')' || token === ']' ? -1 : 0;
    // The body of a callback is statements of its own.
    if (line.tokens.at(-1) === '{') depth = 0;
  });
  return statements.map(({ tokens, line, where }) => {
    const values = tokens.map(({ value }) => value);
    return { tokens, line, where, values, key: values.join(' ') };
  });
}

function writtenTokens({ text, tokens }: CodeLine): Token[] {
  let end = 0;
  return tokens.map((value) => {
    const found = isString(value) ? firstSpelling(value, text, end) : text.indexOf(value, end);
    const start = found === -1 ? end : found;
    const space = start > end || end === 0 ? ' ' : '';
    end = start + value.length;
    return { value, written: space + text.slice(start, end) };
  });
}

/** Where a string stands, in any of its quotes. */
function firstSpelling(value: string, text: string, from: number): number {
  const starts = ['"', "'", '`'].map((quote) => text.indexOf(quote + value.slice(1, -1) + quote, from));
  return starts.some((start) => start !== -1) ? Math.min(...starts.filter((start) => start !== -1)) : -1;
}

/** Code in backticks, cut at the end if it is longer than `room`. */
export function quote(tokens: readonly Token[], room: number): string {
  const parts = tokens.map(({ value, written }, index) =>
    /^[)\].]$/.test(value) || /^[([]$/.test(tokens[index - 1]?.value ?? '') ? written.trimStart() : written,
  );
  const text = readable(parts.join('').trim()).replaceAll('`', "'");
  return `\`${
    text.length > room
      ? `${text
          .slice(0, room - 1)
          .trimEnd()
          .toWellFormed()}…`
      : text
  }\``;
}

/** Without the `;`, `{`, `:` or `,` that ends a line. */
export function bare(tokens: readonly Token[]): Token[] {
  return tokens.slice(0, tokens.findLastIndex(({ value }) => !/^[;{:,]$/.test(value)) + 1);
}

/** The index of the bracket that closes the one at `start`, or -1. */
export function closerOf(values: readonly string[], start: number): number {
  let depth = 0;
  for (let at = start; at < values.length; at++) {
    depth += Number(/^[([{]$/.test(values[at] ?? '')) - Number(/^[)\]}]$/.test(values[at] ?? ''));
    if (depth === 0) return at;
  }
  return -1;
}

/** The condition of an `if`, and what follows it in the same statement. */
export function conditionOf({ tokens, values }: Statement): { condition: Token[]; rest: Token[] } | undefined {
  const at = values.findIndex((value) => value !== '}' && value !== 'else');
  if (!/^(if|elif|elsif)$/.test(values[at] ?? '')) return undefined;
  const closer = values[at + 1] === '(' ? closerOf(values, at + 1) : -1;
  const isBracketed = closer !== -1 && /^($|[{:]$|(?!(and|or|in|is|not|if)$)\w)/.test(values[closer + 1] ?? '');
  if (isBracketed) {
    return {
      condition: tokens.slice(at + 2, closer),
      rest: tokens.slice(closer + 1).filter(({ value }) => !/^[{}:]$/.test(value)),
    };
  }
  const exit = values.findIndex((value) => /^(return|raise|throw|continue|break)$/.test(value));
  return {
    condition: bare(tokens.slice(at + 1, exit === -1 ? undefined : exit)),
    rest: exit === -1 ? [] : tokens.slice(exit),
  };
}
