import { definitionsOf } from '../repo/definitions';
import type { SyntaxReader } from '../repo/syntax';
import { LinedText } from '../repo/syntax-tree';

/** A class if it has no `function_name`. A nested function is part of its outer one. */
export interface CodeSymbol {
  class_name?: string;
  function_name?: string;
  line: number;
  end_line: number;
}

/** A file's classes and functions, outer before inner. Undefined if it is in a known language and cannot be parsed. */
export async function symbolsOf(syntax: SyntaxReader, path: string, text: string): Promise<CodeSymbol[] | undefined> {
  const { tree, failure } = await syntax.parse(path, new LinedText(text), []);
  if (failure !== undefined) return undefined;
  return (tree ? definitionsOf(tree) : []).flatMap(({ kind, name, owner, line, endLine }) => {
    if (kind === 'variable') return [];
    const names = kind === 'class' ? { class_name: name } : { class_name: owner, function_name: name };
    return [{ ...names, line, end_line: endLine }];
  });
}
