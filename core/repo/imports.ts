import { languageOf } from '../patch/file-roles';

/** `imported` is a name, `default`, or `*` for the module as a whole. `local` is `*` where all names are taken over. */
export interface Import {
  local: string;
  imported: string;
  from: string;
  start: number;
  end: number;
}

const PYTHON_FROM = /^[ \t]*from[ \t]+([\w.]+)[ \t]+import[ \t]*(\([^)]*\)|(?:\\\n|[^\n#;])+)/gm;
const PYTHON_IMPORT = /^[ \t]*import[ \t]+([^\n#;]+)/gm;
const SCRIPT_FROM =
  /\b(?:import|export)\s+(?:type\s+)?([\w$]+\s*,\s*)?(\{[^{}]{0,5000}\}|\*(?:\s*as\s+[\w$]+)?|[\w$]+)\s*from\s*['"]([^'"\n]+)['"]/g;
const SCRIPT_REQUIRE =
  /(?:\b(?:const|let|var|import)\s+(\{[^{}]{0,5000}\}|[\w$]+)|\bmodule\.exports)\s*=\s*(?:require|await import)\(\s*['"]([^'"\n]+)['"]\s*\)(?:\.([\w$]+))?/g;

export function isScript(path: string): boolean {
  return /script$/.test(languageOf(path) ?? '');
}

/**
 * The imports and re-exports of a Python, JavaScript or TypeScript file. They are read from the text, because
 * following one name can open hundreds of files.
 */
export function importsOf(path: string, text: string): Import[] {
  const imports: Import[] = [];
  const add = (match: RegExpExecArray, from: string, imported: string, local = imported): void => {
    imports.push({ local, imported, from, start: match.index, end: match.index + match[0].length });
  };
  const addList = (match: RegExpExecArray, from: string, list: string): void => {
    for (const [imported = '', local] of namesIn(list)) add(match, from, imported, local);
  };

  if (languageOf(path) === 'python') {
    for (const match of text.matchAll(PYTHON_FROM)) addList(match, match[1] ?? '', match[2] ?? '');
    for (const match of text.matchAll(PYTHON_IMPORT)) {
      for (const [module = '', local] of namesIn(match[1] ?? '')) add(match, module, '*', local ?? module);
    }
  } else if (isScript(path)) {
    for (const match of text.matchAll(SCRIPT_FROM)) {
      const [, first, clause = '', from = ''] = match;
      if (first) add(match, from, 'default', first.replace(/[\s,]/g, ''));
      if (/^[{*]/.test(clause)) addList(match, from, clause);
      else add(match, from, 'default', clause);
    }
    for (const match of text.matchAll(SCRIPT_REQUIRE)) {
      const [, target = '*', from = '', member] = match;
      if (target.startsWith('{')) addList(match, from, target);
      else add(match, from, member ?? '*', target);
    }
  }
  return imports;
}

/** Reads `a, b as c` and `{ a, b: c }` into each name and its alias. */
export function namesIn(list: string): string[][] {
  return list
    .replace(/(#|\/\/).*|\/\*.*?\*\/|[(){}\\]/g, '')
    .split(',')
    .map((item) =>
      item
        .trim()
        .replace(/^type\s+(?!as\b)/, '')
        .split(/\s*\bas\s+|\s*:\s*/),
    )
    .filter(([name]) => name);
}
