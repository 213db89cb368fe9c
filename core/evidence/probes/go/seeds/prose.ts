import { resultInComment, snippetsIn } from '../../issue-code';
import type { Seed } from '../../language';
import { isPrinting } from '../program';
import { topLevelOf } from '../split';
import { statementOf, type Statement } from '../statement';
import { bracketed, isClosed, listIn, statementsIn } from '../tokens';
import { withNeeded } from './calls';
import { scriptOf, type Context } from './scripts';

export type Example = Pick<Seed, 'script' | 'stated'>;

export function exampleOf(script: Example['script'], stated: string | undefined): Example {
  const last = script.statements.length - 1;
  return {
    script,
    ...(stated !== undefined && { stated: script.statements.map((_, index) => (index === last ? stated : undefined)) }),
  };
}

/** A later block may use what an earlier one has imported or defined. */
export async function examplesInMarkdown(markdown: string, context: Omit<Context, 'imports'>): Promise<Example[]> {
  const examples: Example[] = [];
  const earlier: Statement[] = [];
  for (const { code, language, wanted, shown } of snippetsIn(markdown)) {
    if (language !== undefined && !/^go(lang)?$/.test(language)) continue;
    const found: { statements: string[]; stated?: string }[] = [];
    const all = topLevelOf(code).flatMap((one) => {
      const body = /^func (Test|Example)/.test(one.text) ? bracketed(one.text, '}')?.inside : undefined;
      return body === undefined ? one : statementsIn(body).map(({ text }) => ({ text, end: code.length }));
    });
    for (const { text, end } of all.filter((one) => isClosed(one.text))) {
      const statement = statementOf(text);
      const comment = resultInComment(/^[ \t]*\/\/.*/.exec(code.slice(end))?.[0] ?? '');
      const looked = lookedAt(statement);
      for (const one of looked)
        found.push({
          statements: withNeeded(one, earlier),
          stated: looked.length === 1 ? (comment.wanted ?? comment.shown) : undefined,
        });
      earlier.push(statement);
    }
    const imports = earlier.flatMap((one) => one.imports);
    for (const one of found) {
      const script = await scriptOf(one.statements, { ...context, imports });
      if (script) examples.push(exampleOf(script, one === found.at(-1) ? (wanted ?? one.stated ?? shown) : one.stated));
    }
  }
  return examples;
}

/** What is printed, or the call whose results are kept. */
function lookedAt({ text, kind }: Statement): string[] {
  if (isPrinting(text)) return listIn(bracketed(text, ')')?.inside ?? '').filter((value) => !/^["`]|^os\./.test(value));
  if (kind === 'expression') return [text];
  const value = kind === 'var' ? /^[^=]*=\s*(.*\))$/s.exec(text)?.[1] : undefined;
  return value === undefined ? [] : [value];
}
