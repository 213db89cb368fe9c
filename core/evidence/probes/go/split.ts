import type { SyntaxReader } from '../../../repo/syntax';
import { LinedText } from '../../../repo/syntax-tree';
import { InputError } from '../../../support/errors';
import { withoutBom } from '../../../support/text';
import { statementOf } from './statement';
import { bracketed, statementsIn } from './tokens';

/** A file's statements, with those of `main` in its place. `end` is where each ends in the text. */
export function topLevelOf(text: string): { text: string; end: number }[] {
  return statementsIn(text).flatMap((statement) => {
    const comment = /^[ \t]*\/\/[ \t]*[\w./@+-]+(?=[ \t]*(\r?\n|$))/.exec(text.slice(statement.end))?.[0] ?? '';
    if (/^package\s/.test(statement.text)) return { ...statement, text: statement.text + comment };
    const main = /^func\s+main\s*\(\s*\)/.test(statement.text) ? bracketed(statement.text, '}') : undefined;
    if (!main) return statement;
    const offset = statement.start + main.head.length + 1;
    return statementsIn(main.inside).map((inner) => ({ text: inner.text, end: offset + inner.end }));
  });
}

export async function splitProbe(source: string, name: string, syntax: SyntaxReader): Promise<string[]> {
  const text = withoutBom(source);
  const statements = topLevelOf(text);
  // The grammar can take an expression at the top of a file for a type, so those are read inside a function.
  let [wrapped, at] = ['', 0];
  for (const { text: code, start, end } of statementsIn(text)) {
    const isBare = /^(expression|action|var)$/.test(statementOf(code).kind);
    wrapped += text.slice(at, start) + (isBare ? `func _() { ${code} }` : code);
    at = end;
  }
  const line = (await syntax.parse('probe.go', new LinedText(`${wrapped}\n`), [])).tree?.errorLine;
  if (line !== undefined) throw new InputError(`${name}, line ${line}: this is not valid Go.`);
  return statements.map((statement) => statement.text);
}
