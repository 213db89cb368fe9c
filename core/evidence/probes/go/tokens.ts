export interface Token {
  text: string;
  start: number;
  end: number;
  /** How many brackets are around it. A bracket is outside itself. */
  depth: number;
}

const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|[\p{L}_][\p{L}\p{N}_]*|\.?\d(?:[eEpP][+-]|[\w.])*|:=|\.\.\.|\+\+|--|<-|(?:<<|>>|&\^|[-+*/%&|^<>=!])=|\n|\S/gu;
const KEYWORDS = new Set(
  `break case chan const continue default defer else fallthrough for func go goto if import interface map package range
  return select struct switch type var`.split(/\s+/),
);
const CLOSING: Record<string, string> = { '(': ')', '[': ']', '{': '}' };

export const isName = (text: string): boolean => /^[\p{L}_]/u.test(text) && !KEYWORDS.has(text);

/** With line breaks, and without comments. */
export function tokensOf(code: string): Token[] {
  const tokens: Token[] = [];
  let depth = 0;
  for (const { 0: text, index: start } of code.matchAll(TOKEN)) {
    if (/^\/[/*]/.test(text)) continue;
    if (/^[)\]}]$/.test(text)) depth--;
    tokens.push({ text, start, end: start + text.length, depth });
    if (/^[([{]$/.test(text)) depth++;
  }
  return tokens;
}

/** Whether code ends all the brackets, strings and comments that it begins, so that it cannot swallow what follows. */
export function isClosed(code: string): boolean {
  const open: string[] = [];
  for (const { text, start } of tokensOf(code)) {
    if (/^["'`]$/.test(text) || code.startsWith('/*', start)) return false;
    if (/^[([{]$/.test(text)) open.push(CLOSING[text] ?? '');
    else if (/^[)\]}]$/.test(text) && open.pop() !== text) return false;
  }
  return open.length === 0;
}

/** Splits where Go puts its semicolons. */
export function statementsIn(code: string): { text: string; start: number; end: number }[] {
  const statements: ReturnType<typeof statementsIn> = [];
  let [first, last]: (Token | undefined)[] = [];
  for (const token of [...tokensOf(code), undefined]) {
    const canEnd =
      last && (isName(last.text) || /^([\d"'`)\]}]|\.\d|(\+\+|--|return|break|continue)$)/.test(last.text));
    const isInHeader = /^(if|for|switch)$/.test(first?.text ?? '') && last?.text !== '}';
    const ends = !token || (token.depth <= 0 && (token.text === ';' ? !isInHeader : token.text === '\n' && canEnd));
    if (ends && first && last)
      statements.push({ text: code.slice(first.start, last.end), start: first.start, end: last.end });
    if (ends) first = last = undefined;
    else if (token.text !== '\n') [first, last] = [first ?? token, token];
  }
  return statements;
}

/** Splits at the commas that are in no brackets. */
export function listIn(code: string): string[] {
  const commas = tokensOf(code).filter(({ text, depth }) => text === ',' && depth === 0);
  const parts = [...commas, undefined].map((comma, index) => code.slice(commas[index - 1]?.end ?? 0, comma?.start));
  return parts.flatMap((part) => {
    const tokens = tokensOf(part).filter(({ text }) => text !== '\n');
    return tokens.length > 0 ? part.slice(tokens[0]?.start, tokens.at(-1)?.end) : [];
  });
}

/** Code that ends in brackets, as what comes before them and what is in them. */
export function bracketed(code: string, closing: ')' | '}'): { head: string; inside: string } | undefined {
  const outer = tokensOf(code).filter(({ text, depth }) => depth === 0 && text !== '\n');
  const [open, close] = outer.slice(-2);
  if (!open || close?.text !== closing) return undefined;
  return { head: code.slice(0, open.start), inside: code.slice(open.end, close.start) };
}

/** The names that are not fields or methods. */
export function namesIn(code: string): Token[] {
  return tokensOf(code).filter(({ text }, index, all) => isName(text) && all[index - 1]?.text !== '.');
}

/** For code that moves into the package that it names. */
export function unqualified(code: string, name: string): string {
  const places = namesIn(code).filter(({ text, end }) => text === name && code[end] === '.');
  return places.reduceRight((result, { start, end }) => result.slice(0, start) + result.slice(end + 1), code);
}
