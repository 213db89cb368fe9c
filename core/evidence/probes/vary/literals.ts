const STRING = /^([A-Za-z]*)("""|'''|["'`])([^]*)\2$/;
const ESCAPED: Record<string, string> = { n: '\n', t: '\t', r: '\r', 0: '\0', '\n': '' };

/** The value of a string literal, in any of the languages. */
export function stringValue(literal: string): string {
  const [, prefix = '', quote, body = ''] = STRING.exec(literal) ?? [];
  if (/r/i.test(prefix) || quote === '`') return body;
  return body.replace(/\\(x[\da-f]{2}|u[\da-f]{4}|[^])/gi, (whole, code: string) =>
    code.length > 1
      ? String.fromCharCode(parseInt(code.slice(1), 16))
      : (ESCAPED[code] ?? (/[\\'"]/.test(code) ? code : whole)),
  );
}

/** A literal for `value`, with the quotes of `like`, and of bytes if that is. */
export function stringLiteral(value: string, like = '""'): string {
  const [, prefix = '', quotes = '"'] = STRING.exec(like) ?? [];
  const isBytes = /b/i.test(prefix);
  const body = JSON.stringify(
    isBytes ? Buffer.from(value, /[^\0-\xff]/.test(value) ? 'utf8' : 'latin1').toString('latin1') : value,
  )
    .slice(1, -1)
    .replace(/\\(\\|u00([01][\da-f]))|[\x7f-\xff]/g, (whole, _, code?: string) =>
      code ? `\\x${code}` : isBytes && whole.length === 1 ? `\\x${whole.charCodeAt(0).toString(16)}` : whole,
    );
  const quote = quotes.startsWith("'") && !/['"]/.test(value) ? "'" : '"';
  return `${isBytes ? 'b' : ''}${quote}${body}${quote}`;
}

/** Undefined for one that arithmetic here would not keep exact, or that has a suffix. */
export function numberValue(literal: string): number | undefined {
  const value = Number(literal.replace(/[_\s]/g, ''));
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : undefined;
}

export function isFraction(literal: string): boolean {
  return !/^-?0x/i.test(literal) && /[.e]/i.test(literal);
}

/** Without the noise of binary fractions. */
export function numberLiteral(value: number, asFraction = false): string {
  const text = String(Number.isInteger(value) ? value : Number(value.toPrecision(12)));
  return asFraction && !isFraction(text) ? `${text}.0` : text;
}

/** Runs of letters, runs of digits, and each other character. */
export function piecesOf(text: string): string[] {
  return text.match(/\p{L}+|\d+|[^]/gu) ?? [];
}

export function isWord(piece: string): boolean {
  return /^[\p{L}\d]/u.test(piece);
}

/** A form's `$`, filled. */
export function filled(form: string, text: string): string {
  return form.replaceAll('$', () => text);
}
