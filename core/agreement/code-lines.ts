import { extensionOf, languageOf } from '../patch/file-roles';
import type { Hunk, HunkLine } from '../patch/model';

/** A hunk's line as tokens, without comments or documentation. */
export interface CodeLine {
  kind: HunkLine['kind'];
  text: string;
  tokens: string[];
}

const LONGEST_LINE = 1000;
const TOKEN =
  /"""|'''|\/\/|\/\*|\*\/|"(?:[^"\\]|\\.)*"|'(?!\w+[>,] |\w+ [\w[&(]\w*[,>);<]|\w+>)(?:[^'\\]|\\.)*'|`[^`]*`|[\p{L}_$][\p{L}\d_$]*|\d[\w.]*|[=!]==?|[<>+\-*|&:]=|&&|\|\||->|=>|::|\?[.?]|\S/gu;
const HASH_COMMENT_LANGUAGES = new Set(['python', 'ruby', 'shell']);
const HASH_COMMENT_EXTENSIONS = new Set(['toml', 'cfg', 'ini', 'yml', 'yaml', 'properties']);
const DOC_MARKUP = /^\s*(>>>|\.\.\.? \w|:\w+[^:]*: |[-=~]{3,}\s*$)/;
const AFTER_DOCSTRING =
  /^\s*($|[@#]|(def|class|if|for|while|with|try)\b.*[:(,]\s*$|(return|raise|import|from|assert|yield|pass)\b|[\w.]+(, \w+)*( = |[([]))/;

const KEYWORDS = new Set(
  `if else elif elsif unless switch case match when default for while loop do in of range return yield break continue
  try except catch finally rescue raise throw throws panic assert def fn func function lambda class struct enum impl
  interface trait type import from use require include using package as with is not and or new delete del pass let var
  const mut final static pub public private protected async await defer go instanceof isinstance typeof self this super
  None null nil undefined True False true false global`.split(/\s+/),
);

export function isName(token: string): boolean {
  const first = token.charCodeAt(0);
  const lowerCase = first | 0x20;
  const isLetter =
    first < 128 ? (lowerCase >= 97 && lowerCase <= 122) || first === 95 || first === 36 : /^\p{L}/u.test(token);
  return isLetter && !KEYWORDS.has(token);
}

export function isString(token: string): boolean {
  return token.length > 1 && `"'\``.includes(token.charAt(0));
}

export function tokenize(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

export function usesHashComments(path: string): boolean {
  return HASH_COMMENT_LANGUAGES.has(languageOf(path) ?? '') || HASH_COMMENT_EXTENSIONS.has(extensionOf(path));
}

/** The quotes that close a docstring which the hunk starts inside. */
export function startsInDocstring({ lines, openQuotes }: Hunk): string | undefined {
  if (openQuotes !== undefined) return openQuotes || undefined;
  const end = lines.findIndex(({ text }) => /"""|'''/.test(text));
  return openDocstring(
    lines.slice(0, end + 2).map(({ kind, text }) => ({ kind, text, tokens: tokenize(text.slice(0, LONGEST_LINE)) })),
  );
}

/** Reads a hunk as code. It works on the hunk alone, so where a block comment begins above it, it has to guess. */
export function toCodeLines(path: string, hunk: Hunk): CodeLine[] {
  const hashComments = usesHashComments(path);
  const lines = hunk.lines.map((line) => {
    const text = line.text.slice(0, LONGEST_LINE);
    return { kind: line.kind, text, tokens: tokenize(text) };
  });
  const closerAtStart = hashComments ? startsInDocstring(hunk) : undefined;
  const closers: Record<'-' | '+', string | undefined> = { '-': closerAtStart, '+': closerAtStart };

  return lines.map((line) => {
    const side = line.kind === '-' ? '-' : '+';
    const { code, closer } = withoutComments(line.tokens, hashComments, closers[side]);
    closers[side] = closer;
    if (line.kind === ' ') closers['-'] = closer;
    const isComment = hashComments ? isProse(line.text, code) : /^\s*\*(\s|\/|$)/.test(line.text);
    return { kind: line.kind, text: line.text, tokens: isComment ? [] : code };
  });
}

function withoutComments(
  tokens: readonly string[],
  hashComments: boolean,
  openUntil: string | undefined,
): { code: string[]; closer: string | undefined } {
  const code: string[] = [];
  let closer = openUntil;
  for (const token of tokens) {
    if (closer !== undefined) {
      if (token.endsWith(closer)) closer = undefined;
    } else if (token === (hashComments ? '#' : '//')) break;
    else if (hashComments && isTripleQuote(token)) closer = token;
    else if (!hashComments && token === '/*') closer = '*/';
    // Quote style is no difference of approach.
    else code.push(isString(token) ? `"${token.slice(1, -1)}"` : token);
  }
  return { code, closer };
}

function isTripleQuote(token: string): boolean {
  return token === '"""' || token === "'''";
}

function openDocstring(lines: readonly CodeLine[]): string | undefined {
  const index = lines.findIndex((line) => line.tokens.some(isTripleQuote));
  const tokens = lines[index]?.tokens ?? [];
  const at = tokens.findIndex(isTripleQuote);
  if (at === -1) return undefined;
  if (at < tokens.length - 1) {
    const isOnlyOne = tokens.findLastIndex(isTripleQuote) === at;
    return isOnlyOne && /^[),]$/.test(tokens[at + 1] ?? '') ? tokens[at] : undefined;
  }
  const otherSide = lines[index]?.kind === '+' ? '-' : '+';
  const following = lines[index + 1]?.text;
  const lineBefore = lines.slice(0, index).findLast((line) => line.tokens.length > 0 && line.kind !== otherSide);
  const tokenBefore = tokens[at - 1] ?? lineBefore?.tokens.at(-1);
  // With nothing above to go by, quotes that open are followed by prose, and those that close by a gap or by code.
  if (tokenBefore === undefined) return AFTER_DOCSTRING.test(following ?? 'prose') ? tokens[at] : undefined;
  return /^([:=(,]|[rfbu]{1,2})$/.test(tokenBefore) ? undefined : tokens[at];
}

/** Code never has three plain names in a row. */
function isProse(text: string, tokens: readonly string[]): boolean {
  let run = 0;
  return DOC_MARKUP.test(text) || tokens.some((token) => (run = isName(token) ? run + 1 : 0) >= 3);
}
