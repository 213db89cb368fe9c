import { bracketed, isName, listIn, namesIn, statementsIn, tokensOf } from './tokens';

export interface Import {
  path: string;
  alias?: string;
}

export interface Statement {
  text: string;
  kind: 'package' | 'import' | 'func' | 'type' | 'const' | 'var' | 'action' | 'expression';
  declares: string[];
  uses: string[];
  imports: Import[];
}

const ACTION = /^(if|for|switch|select|go|defer|return|break|continue|goto|\{)$/;
const CHANGES = /^(\+\+|--|(<<|>>|&\^|[-+*/%&|^])?=)$/;

export function statementOf(source: string): Statement {
  const tokens = tokensOf(source).filter(({ text }) => text !== '\n');
  const outer = tokens.filter(({ depth }) => depth === 0).map(({ text }) => text);
  const [first = '', second = ''] = outer;
  const text = first === 'package' ? source : source.slice(0, tokens.findLast((token) => token.text !== ';')?.end);
  const made = (kind: Statement['kind'], declares: string[] = [], from = text): Statement => {
    const uses = [...new Set(namesIn(from).map((name) => name.text))];
    return { text, kind, declares: declares.filter((name) => name !== '_'), uses, imports: [] };
  };
  if (first === 'package') return made('package', [], '');
  if (first === 'import') {
    const specs = [
      ...text
        .slice('import'.length)
        .replace(/\/\/[^"\n]*$/gm, '')
        .matchAll(/([\p{L}\d_]+|\.)?[ \t]*["`]([^"`\n]*)["`]/gu),
    ];
    return {
      ...made('import', [], ''),
      imports: specs.map(([, alias, path = '']) => ({ path, ...(alias && { alias }) })),
    };
  }
  const isMethod = second === '(' && isName(outer[3] ?? '') && outer[4] === '(';
  if (first === 'func' && (isName(second) || isMethod)) return made('func', isMethod ? [] : [second]);
  if (first === 'var' || first === 'const' || first === 'type') {
    const specs =
      second === '('
        ? statementsIn(bracketed(text, ')')?.inside ?? '').map((spec) => spec.text)
        : [text.slice(first.length)];
    const names = specs.flatMap((spec) => listIn(/^\s*[\p{L}\d_]+(\s*,\s*[\p{L}\d_]+)*/u.exec(spec)?.[0] ?? ''));
    const statement = made(first, names);
    return { ...statement, uses: statement.uses.filter((name) => !names.includes(name)) };
  }
  if (ACTION.test(first)) return made('action');
  if (outer.includes(':=')) {
    const at = text.indexOf(':=');
    return made('var', listIn(text.slice(0, at)), text.slice(at + 2));
  }
  const sends = outer.some(
    (word, index) => word === '<-' && (isName(outer[index - 1] ?? '') || outer[index - 1] === ']'),
  );
  return made(sends || outer.some((word) => CHANGES.test(word)) ? 'action' : 'expression');
}

/** The line `package NAME // FOLDER` runs a script inside that package. The folder may be left out. */
export function packageOf(text: string): { name: string; folder?: string } | undefined {
  const [, name, folder] = /^\s*package\s+([\p{L}\d_]+)[ \t]*(?:\/\/[ \t]*([\w./@+-]+)[ \t]*$)?/u.exec(text) ?? [];
  return name === undefined || (name === 'main' && folder === undefined) ? undefined : { name, folder };
}

/** What an import is called if the package is named as usual. */
export function usualName({ path, alias }: Import): string {
  return (
    alias ??
    (
      path
        .replace(/[./]v\d+$/, '')
        .split('/')
        .at(-1) ?? ''
    ).replace(/^go-|[-.]go$/g, '')
  );
}

export function importLine({ path, alias }: Import): string {
  return `import ${alias ? `${alias} ` : ''}${JSON.stringify(path)}`;
}
