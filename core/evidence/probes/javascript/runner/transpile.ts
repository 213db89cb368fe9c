import type { TsConfigJson } from 'get-tsconfig';
import { transform, type Transform } from 'sucrase';
import { parse } from 'sucrase/dist/parser/index.js';
import { TokenType } from 'sucrase/dist/parser/tokenizer/types.js';

/** Holds a module's `import()` and `import.meta`. */
export const MODULE_EXTRAS = '$patchjuryModule';

export interface Compiler {
  transpileModule(text: string, options: object): { outputText: string };
}

const isTyped = (file: string): boolean => /\.([cm]?ts|tsx)$/.test(file);
const mayHaveJsx = (file: string): boolean => !/\.[cm]?ts$/.test(file);

export function toCommonJs(
  text: string,
  file: string,
  options: TsConfigJson.CompilerOptions,
  compiler?: Compiler,
): string {
  const compilerOptions = {
    ...options,
    module: 'esnext',
    moduleResolution: 'bundler',
    target: 'es2022',
    jsx: 'preserve',
  };
  const source = compiler?.transpileModule(text, { fileName: file, compilerOptions }).outputText ?? text;
  const isClassic = options.jsx === 'react' || options.jsxFactory !== undefined || /@jsx\s/.test(text);
  const dialect = isTyped(file) ? 'typescript' : /@flow\b/.test(text) && 'flow';
  return transform(withOwnImports(source, file, true), {
    transforms: ['imports', dialect, mayHaveJsx(file) && 'jsx'].filter(Boolean) as Transform[],
    // This also decides whether a class's fields are defined or assigned.
    disableESTransforms:
      !isTyped(file) || (options.useDefineForClassFields ?? !/^es(3|5|6|201\d|202[01])$/i.test(options.target ?? '')),
    jsxRuntime: isClassic ? 'classic' : 'automatic',
    jsxImportSource: /@jsxImportSource\s+([^\s*]+)/.exec(text)?.[1] ?? options.jsxImportSource,
    jsxPragma: /@jsx\s+([\w$.]+)/.exec(text)?.[1] ?? options.jsxFactory,
    jsxFragmentPragma: options.jsxFragmentFactory,
    production: true,
  }).code;
}

/** Leads `import()` and `import.meta` to our loader, and moves a module's own `require` out of the way of ours. */
export function withOwnImports(text: string, file: string, isModule = false): string {
  const declared = isModule
    ? [...text.matchAll(/^(?:const|let|var)\s+(require|exports)\b/gm)].map(([, name]) => name)
    : [];
  if (declared.length === 0 && !/\bimport\s*(\(|\.meta\b)/.test(text)) return text;
  const { tokens } = parse(text, mayHaveJsx(file), isTyped(file), /@flow\b/.test(text) && !isTyped(file));
  const wordAt = (index: number): string => text.slice(tokens[index]?.start ?? 0, tokens[index]?.end ?? 0);
  let [result, at] = ['', 0];
  for (const [index, { start, end, type, isType, identifierRole }] of tokens.entries()) {
    const [word, next] = [wordAt(index), wordAt(index + 1)];
    if (isType || /^\??\.$/.test(wordAt(index - 1))) continue;
    const isMeta = word === 'import' && next === '.' && wordAt(index + 2) === 'meta';
    const isImport = (type as number) === TokenType._import && next === '(';
    const isOwn = declared.includes(word) && identifierRole !== null && next !== ':';
    if (!isMeta && !isImport && !isOwn) continue;
    result += text.slice(at, start) + (isOwn ? `${word}$own` : `${MODULE_EXTRAS}${isMeta ? '' : '.import'}`);
    at = end;
  }
  return result + text.slice(at);
}
