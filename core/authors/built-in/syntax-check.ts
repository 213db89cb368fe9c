import { errorsAreReliable } from '../../repo/grammars';
import type { SyntaxReader } from '../../repo/syntax';
import { LinedText, type SyntaxNode, type SyntaxTree } from '../../repo/syntax-tree';
import { messageOf } from '../../support/errors';
import { excerpt } from '../../support/text';
import { sharedEnds } from './file-text';

/** Describes a syntax error that an edit brings in. Errors that the file had already are not held against it. */
export async function newSyntaxError(
  syntax: SyntaxReader,
  path: string,
  before: string,
  after: string,
): Promise<string | undefined> {
  if (path.endsWith('.json')) return jsonError(before) === undefined ? jsonError(after) : undefined;
  const parse = async (text: string): Promise<SyntaxTree | undefined> => {
    const source = new LinedText(text);
    return (await syntax.parse(path, source, [[1, source.lineCount]])).tree;
  };
  const now = await parse(after);
  if (now?.errorLine === undefined || !errorsAreReliable(now.grammar)) return undefined;
  const then = await parse(before);
  if (!then) return undefined;
  const line = then.errorLine === undefined ? now.errorLine : addedErrorLine(then, now);
  return line === undefined ? undefined : `a syntax error at line ${line}: ${excerpt(now.source.line(line), 120)}`;
}

/** In a file that was already broken, only a further error that touches the edit is the edit's. */
function addedErrorLine(then: SyntaxTree, now: SyntaxTree): number | undefined {
  const errors = errorsOf(now);
  if (errors.length <= errorsOf(then).length) return undefined;
  const { head, tail } = sharedEnds(then.source.text, now.source.text);
  const [first, last] = [now.source.lineAt(head), now.source.lineAt(now.source.text.length - tail)];
  const inEdit = errors.find((node) => now.lineOf(node) <= last && now.endLineOf(node) >= first);
  return inEdit && Math.max(first, now.lineOf(inEdit));
}

/** A token that the parser had to make up has no width. */
function errorsOf({ nodes }: SyntaxTree): SyntaxNode[] {
  return nodes.filter(({ type, named, start, end }) => type === 'ERROR' || (!named && start === end));
}

function jsonError(text: string): string | undefined {
  try {
    if (text !== '') JSON.parse(text);
    return undefined;
  } catch (error) {
    return `invalid JSON: ${messageOf(error)}`;
  }
}
