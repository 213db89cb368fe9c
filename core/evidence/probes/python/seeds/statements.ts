/**
 * Python by its layout. Code from an issue is often broken, and hundreds of tests are read in a second or two,
 * so a full parse would be both too strict and too slow.
 */
export interface Statement {
  /** Without its indentation and comments. */
  text: string;
  /** The same text with the insides of strings blanked. */
  mask: string;
  /** The comment at its end. */
  comment?: string;
  /** Where it is in the text that was split, from 1. */
  line: number;
  endLine: number;
}

const PIECE =
  /#.*|(\b[rR]?[fF][rR]?)?("""(?:[^"\\]+|\\[^]|"(?!""))*(?:"""|\\?$)|'''(?:[^'\\]+|\\[^]|'(?!''))*(?:'''|\\?$)|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*')/g;
const CLAUSE = /^(else|elif|except|finally)\b/;
const HEADER = /^(async )?(def|class|if|for|while|with|try)\b/;
const blank = (text: string): string => ' '.repeat(text.length);

/** Blanks comments and the insides of strings, but for the fields of f-strings. Offsets stay as they are. */
export function maskOf(code: string): string {
  return code.replace(PIECE, (piece: string, format: string | undefined, quoted: string | undefined) => {
    if (quoted === undefined) return blank(piece);
    const inside = quoted.slice(1, -1);
    const kept = format
      ? inside.replace(
          /\{\{|\{([^{}\n]+?)(=?(?:![rsa])?(?::[^{}()[\]]*)?)\}|[^]/g,
          (all, field?: string, rest?: string) =>
            field === undefined ? blank(all) : `{${maskOf(field)}${blank(rest ?? '')}}`,
        )
      : blank(inside);
    return `${format ?? ''}"${kept}"`;
  });
}

export function depthChange(mask: string): number {
  let depth = 0;
  for (const character of mask) depth += Number('([{'.includes(character)) - Number(')]}'.includes(character));
  return depth;
}

/** The statements at the indentation of the first. */
export function statementsIn(code: string, firstLine = 1): Statement[] {
  const statements: Statement[] = [];
  let [offset, line, depth, margin, isJoined, isDecorated, isBlock] = [0, firstLine, 0, 0, false, false, false];
  for (const masked of maskOf(code).split('\n')) {
    const raw = code.slice(offset, offset + masked.length);
    const [start, endLine] = [line, line + raw.split('\n').length - 1];
    [offset, line] = [offset + masked.length + 1, endLine + 1];
    const [end, indent] = [masked.trimEnd().length, masked.search(/\S/)];
    if (end === 0) continue;
    const last = statements.at(-1);
    const bare = masked.slice(indent);
    const isInside: boolean = depth > 0 || isJoined;
    const continues = isInside || isDecorated || (isBlock && (indent > margin || CLAUSE.test(bare)));
    const comment = raw.slice(end).trim() || undefined;
    if (last && continues) {
      const cut = Math.min(margin, indent);
      last.text += `\n${raw.slice(cut, end)}`;
      last.mask += `\n${masked.slice(cut, end)}`;
      Object.assign(last, { endLine, comment });
    } else {
      [margin, isBlock] = [indent, HEADER.test(bare) || bare.startsWith('@')];
      statements.push({ text: raw.slice(indent, end), mask: masked.slice(indent, end), comment, line: start, endLine });
    }
    if (!isInside) isDecorated = indent === margin && bare.startsWith('@');
    [depth, isJoined] = [Math.max(0, depth + depthChange(masked)), masked[end - 1] === '\\'];
  }
  return statements;
}

/** Cuts code at each match that is outside brackets and strings. */
export function splitOutside(code: string, separator: RegExp): string[] {
  const mask = maskOf(code);
  const pieces: string[] = [];
  let [start, seen, depth] = [0, 0, 0];
  for (const { index, 0: found } of mask.matchAll(new RegExp(separator, 'g'))) {
    [depth, seen] = [depth + depthChange(mask.slice(seen, index)), index];
    if (depth !== 0) continue;
    pieces.push(code.slice(start, index).trim());
    start = index + found.length;
  }
  return [...pieces, code.slice(start).trim()];
}

export function itemsOf(list: string): string[] {
  // The commas of a lambda's parameters part nothing.
  return splitOutside(list, /,(?<!\blambda [\w, *]*,)/).filter(Boolean);
}

/** What comes before the brackets that end an expression, and what is in them. */
export function lastBrackets(code: string): { before: string; opener: string; inside: string } | undefined {
  const mask = maskOf(code);
  if (!/[)\]}]$/.test(mask)) return undefined;
  for (let [at, depth] = [mask.length - 1, 0]; at >= 0; at--) {
    depth += depthChange(mask.charAt(at));
    if (depth === 0) return { before: code.slice(0, at), opener: code.charAt(at), inside: code.slice(at + 1, -1) };
  }
  return undefined;
}

export interface Block {
  keyword: string;
  /** Of a function or class. */
  name?: string;
  decorators: string[];
  /** From the keyword to the colon, without it. */
  header: string;
  /** Of the first clause. */
  body: Statement[];
  /** The `else` and other clauses after it. */
  rest: string;
}

export function blockOf({ text, mask, line }: Statement): Block | undefined {
  const opening = /^(?:async )?(def|class|if|for|while|with|try)\b *(\w+)?/m.exec(mask);
  if (!opening || (opening.index > 0 && !mask.startsWith('@'))) return undefined;
  const [, keyword = '', name] = opening;
  let colon = mask.indexOf(':', opening.index);
  while (colon !== -1 && depthChange(mask.slice(opening.index, colon)) !== 0) colon = mask.indexOf(':', colon + 1);
  if (colon === -1) return undefined;
  const clause = mask.slice(colon).search(/\n(else|elif|except|finally)\b/);
  const end = clause === -1 ? text.length : colon + clause;
  return {
    keyword,
    name: keyword === 'def' || keyword === 'class' ? name : undefined,
    decorators: text
      .slice(0, opening.index)
      .split(/^@/m)
      .slice(1)
      .map((decorator) => decorator.trim()),
    header: text.slice(opening.index, colon),
    body: statementsIn(text.slice(colon + 1, end), line),
    rest: text.slice(end),
  };
}

export function indented(code: string): string {
  let offset = 0;
  const lines = maskOf(code).split('\n');
  return lines.map(({ length }) => `    ${code.slice(offset, (offset += length + 1) - 1)}`).join('\n');
}

/** An expression that was cut out of brackets, as one line. */
export function oneLine(code: string): string {
  const mask = maskOf(code);
  const joined: string[] = [];
  /** For each open `(`, whether it begins a call. Only there can the last comma go: `(a,)` is a tuple. */
  const open: boolean[] = [];
  let start = 0;
  for (const { index, 0: gap } of mask.matchAll(/[()]|(?:,(?=\n\s*[)\]}])| ?\\)?\n\s*/g)) {
    const [before, after] = [mask.charAt(index - 1), mask.charAt(index + gap.length)];
    if (gap === '(') open.push(/[\w)\]]/.test(before));
    else if (gap === ')') open.pop();
    else {
      const comma = gap.startsWith(',') && after === ')' && !open.at(-1) ? ',' : '';
      joined.push(code.slice(start, index), '([{'.includes(before) || ')]}.'.includes(after) ? comma : ' ');
      start = index + gap.length;
    }
  }
  return [...joined, code.slice(start)].join('').trim();
}
