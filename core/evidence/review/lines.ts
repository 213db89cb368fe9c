import { startsInDocstring, usesHashComments } from '../../agreement/code-lines';
import type { Hunk, HunkLine } from '../../patch/model';
import { isComment, type SyntaxTree } from '../../repo/syntax-tree';
import { readable, withoutEnding } from '../../support/text';

/** A line of a patch, with its code told apart from its comments and strings. */
export interface Line {
  kind: HunkLine['kind'];
  text: string;
  /** The text with comments and the insides of strings blanked. Columns stay as they are. */
  code: string;
  comment: string;
  /** In the file after the patch. For a removed line, where it would be. */
  number: number;
  oldNumber: number;
}

/** Adjacent edited lines. */
export interface Run {
  added: Line[];
  removed: Line[];
  line: number;
  oldLine: number;
}

const LONGEST_LINE = 500;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?!\w+[>,] |\w+ [\w[&(]|\w+>)(?:[^'\\]|\\.)*'`;
const HASH_PIECES = new RegExp(`"""|'''|#.*|${QUOTED}`, 'g');
const SLASH_PIECES = new RegExp(String.raw`\/\*|\/\/.*|${QUOTED}|\x60[^\x60]*\x60`, 'g');
const STRING_TYPE = /^(string|template_string|\w*string_literal|encapsed_string|heredoc\w*|regex|jsx_text|text_block)$/;

/** Numbers a file's hunks, and masks each line by the look of its text. */
export function linesOf(path: string, hunks: readonly Hunk[]): Line[][] {
  const hashComments = usesHashComments(path);
  let shift = 0;
  return hunks.map((hunk) => {
    const isInsertion = hunk.lines.every(({ kind }) => kind === '+') && !hunk.enclosing;
    let oldNumber = Math.max(1, (hunk.oldStart ?? 0) + Number(isInsertion));
    const open = hashComments ? startsInDocstring(hunk) : undefined;
    const closers = { old: open, new: open };
    return hunk.lines.map(({ kind, text: raw }) => {
      const text = readable(withoutEnding(raw.slice(0, LONGEST_LINE)));
      const line: Line = { kind, text, code: text, comment: '', number: oldNumber + shift, oldNumber };
      const closer = mask(line, hashComments, kind === '-' ? closers.old : closers.new);
      if (kind !== '+') closers.old = closer;
      if (kind !== '-') closers.new = closer;
      if (kind !== '+') oldNumber++;
      shift += kind === '+' ? 1 : kind === '-' ? -1 : 0;
      return line;
    });
  });
}

function blank(line: Line, start: number, end: number): void {
  if (end > start) line.code = line.code.slice(0, start) + ' '.repeat(end - start) + line.code.slice(end);
}

/** Returns what closes a block comment or docstring that the line leaves open. */
function mask(line: Line, hashComments: boolean, openUntil: string | undefined): string | undefined {
  const { text } = line;
  const pieces = hashComments ? HASH_PIECES : SLASH_PIECES;
  let closer = openUntil ?? (!hashComments && /^\s*\*(\s|\/|$)/.test(text) ? '\n' : undefined);
  for (let [from, search] = [0, 0]; ;) {
    if (closer !== undefined) {
      const at = text.indexOf(closer, search);
      search = at === -1 ? text.length : at + closer.length;
      if (!hashComments) line.comment += text.slice(from, search);
      blank(line, from, search);
      if (at === -1) return closer === '\n' ? undefined : closer;
      closer = undefined;
    }
    pieces.lastIndex = search;
    const piece = pieces.exec(text);
    if (!piece) return undefined;
    [from, search] = [piece.index, pieces.lastIndex];
    if (/^("""|'''|\/\*)$/.test(piece[0])) closer = piece[0] === '/*' ? '*/' : piece[0];
    else if (/^["'`]/.test(piece[0])) blank(line, from + 1, search - 1);
    else {
      line.comment += piece[0];
      blank(line, from, search);
    }
  }
}

/** Masks lines again from a syntax tree, which knows what the text alone has to guess. */
export function maskFromTree(lines: readonly Line[], tree: SyntaxTree, side: 'number' | 'oldNumber'): void {
  const byNumber = new Map(lines.map((line) => [line[side], Object.assign(line, { code: line.text, comment: '' })]));
  for (const node of tree.nodes) {
    const isText = node.named && STRING_TYPE.test(node.type);
    if (!isText && !(node.type.endsWith('comment') && !(node.parent && isComment(node.parent)))) continue;
    const quotes = isText
      ? (/^[a-zA-Z@$]{0,3}["'`]/.exec(tree.source.text.slice(node.start, node.start + 4))?.[0].length ?? 0)
      : 0;
    const [first, last] = [tree.lineOf(node), tree.endLineOf(node)];
    const isDocstring = node.parent?.type === 'expression_statement' && tree.grammar === 'python';
    const [from, to] = quotes && !isDocstring ? [node.start + quotes, node.end - 1] : [node.start, node.end];
    for (let number = first; number <= last; number++) {
      const line = byNumber.get(number);
      if (!line) continue;
      const offset = tree.source.startOf(number);
      const [start, end] = [Math.max(0, from - offset), Math.min(line.text.length, to - offset)];
      if (!isText) line.comment += line.text.slice(start, end);
      blank(line, start, end);
    }
  }
}

export function runsOf(hunks: readonly Line[][]): Run[] {
  const runs: Run[] = [];
  for (const lines of hunks) {
    let run: Run | undefined;
    for (const line of lines) {
      if (line.kind === ' ') run = undefined;
      else if (!run) runs.push((run = { added: [], removed: [], line: line.number, oldLine: line.oldNumber }));
      (line.kind === '+' ? run?.added : run?.removed)?.push(line);
    }
  }
  return runs;
}

export function hasCode(line: Line): boolean {
  return line.code.trim() !== '';
}

/** A line's code with its strings, but without its comment. */
export function uncommented(line: Line): string {
  return line.text.slice(0, line.code.trimEnd().length).trim();
}
