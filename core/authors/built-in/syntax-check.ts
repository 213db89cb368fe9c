import { syntaxVerdict, type Side } from '../../evidence/review/syntax/verdict';
import type { SyntaxReader } from '../../repo/syntax';
import { LinedText } from '../../repo/syntax-tree';
import { excerpt } from '../../support/text';

/** Describes a syntax error that an edit brings in. Errors that the file had already are not held against it. */
export async function newSyntaxError(
  syntax: SyntaxReader,
  path: string,
  before: string,
  after: string,
): Promise<string | undefined> {
  const sideOf = async (text: string): Promise<Side> => {
    const source = new LinedText(text);
    return { source, tree: (await syntax.parse(path, source, [[1, source.lineCount]])).tree };
  };
  const now = await sideOf(after);
  const { fault } = await syntaxVerdict(path, { source: new LinedText(before) }, now, syntax);
  return (
    fault && `a syntax error at line ${fault.line}: ${excerpt(now.source.line(fault.line), 120)} (${fault.message})`
  );
}
