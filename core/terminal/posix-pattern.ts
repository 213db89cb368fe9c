import { messageOf } from '../support/errors';
import { CommandError } from './problems';

const TOKEN = /\[\^?\]?(?:\[:\w+:\]|[^\][]|\[(?!:\w+:\]))*\]|\\?[^]/gu;
const CLASSES: Record<string, string> = {
  alpha: 'a-zA-Z',
  digit: '0-9',
  alnum: 'a-zA-Z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
  blank: ' \\t',
  xdigit: '0-9a-fA-F',
  punct: '!-/:-@\\[-`{-~',
  print: ' -~',
};
const ESCAPES: Record<string, string> = { '\\<': '\\b', '\\>': '\\b' };

/** A pattern of grep or sed, basic or extended, in the syntax that ripgrep and JavaScript share. */
export function fromPosix(pattern: string, isExtended: boolean): string {
  // In a basic pattern these are operators with a backslash, and in an extended one without.
  const tokens = (pattern.match(TOKEN) ?? []).map((token) =>
    isExtended || !/^\\?[(){}|+?]$/.test(token) ? token : token.length === 1 ? `\\${token}` : token.slice(1),
  );
  let inInterval = false;
  const translated = tokens.map((token, at) => {
    const isFirst = ['(', '|', undefined].includes(tokens[at - 1]);
    if (token === '{') {
      inInterval = /^\{(\d+,?\d*|,\d+)\}/.test(tokens.slice(at, at + 16).join(''));
      return !inInterval ? '\\{' : tokens[at + 1] === ',' ? '{0' : '{';
    }
    if (token === '}') {
      const closes = inInterval;
      inInterval = false;
      return closes ? '}' : '\\}';
    }
    if (token === '*' && (isFirst || tokens[at - 1] === '^')) return isExtended ? '' : '\\*';
    if (token === '^' && !isExtended && !isFirst) return '\\^';
    if (token === '$' && !isExtended && ![')', '|', undefined].includes(tokens[at + 1])) return '\\$';
    if (token.length > 2 && token.startsWith('[')) return bracketOf(token);
    if (/^\\[^wWsSbBdt1-9\\.*+?()[\]{}|^$]/u.test(token)) return ESCAPES[token] ?? token.slice(1);
    return token;
  });
  return translated.join('');
}

function bracketOf(token: string): string {
  const members = token
    .slice(1, -1)
    .replace(/\[:(\w+):\]|[\\[\]&~]/g, (member, name?: string) => (name ? (CLASSES[name] ?? '') : `\\${member}`));
  return `[${members}]`;
}

/** Run it only inside `withPatternLimit`. */
export function regExpOf(source: string, flags = ''): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw new CommandError(messageOf(error));
  }
}
