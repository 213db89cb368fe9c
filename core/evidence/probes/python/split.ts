import type { SyntaxReader } from '../../../repo/syntax';
import { LinedText, statementsOf } from '../../../repo/syntax-tree';
import { InputError } from '../../../support/errors';

const STRING = /'''(?:\\.|[^\\])*?'''|"""(?:\\.|[^\\])*?"""|'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*"/sy;
const GOES_ON = /^(\s|(else|elif|except|finally)\b)/;

/**
 * The grammar may lag behind the language, so what it does not accept is split by its lines, and the interpreter says
 * what is wrong with a statement. Only a bracket or string that is left open, which hides where statements end, is refused.
 */
export async function splitPython(written: string, name: string, syntax: SyntaxReader): Promise<string[]> {
  const source = new LinedText(written.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'));
  const { tree } = await syntax.parse('probe.py', source, [[1, source.lineCount]]);
  if (tree && tree.errorLine === undefined) return statementsOf(tree.root).map((node) => tree.textOf(node).trimEnd());
  const statements: string[] = [];
  let isDecorated = false;
  for (const line of logicalLines(source, name)) {
    if (/^\s*(#.*)?$/.test(line)) continue;
    const before = isDecorated || GOES_ON.test(line) ? statements.pop() : undefined;
    statements.push(before === undefined ? line : `${before}\n${line}`);
    isDecorated = line.startsWith('@');
  }
  return statements;
}

function* logicalLines(source: LinedText, name: string): Generator<string> {
  const { text } = source;
  const refuse = (offset: number, what: string): InputError =>
    new InputError(`${name}, line ${source.lineAt(offset)}: ${what} is never closed.`);
  const marks = /#.*|\\\n|[\n'"()[\]{}]/g;
  const open: number[] = [];
  let start = 0;
  for (let found = marks.exec(text); found; found = marks.exec(text)) {
    const { 0: mark, index } = found;
    if ('([{'.includes(mark)) open.push(index);
    else if (')]}'.includes(mark)) open.pop();
    else if (mark === '"' || mark === "'") {
      STRING.lastIndex = index;
      const length = STRING.exec(text)?.[0].length ?? 0;
      if (length < (text.startsWith(mark.repeat(3), index) ? 6 : 2)) throw refuse(index, 'a string');
      marks.lastIndex = index + length;
    } else if (mark === '\n' && open.length === 0) {
      yield text.slice(start, index);
      start = index + 1;
    }
  }
  if (open[0] !== undefined) throw refuse(open[0], `"${text.charAt(open[0])}"`);
  yield text.slice(start);
}
