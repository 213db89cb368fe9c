import { extensionOf } from '../patch/file-roles';

// C and C++ are left out: valid code there too often parses with errors.
const EXTENSIONS_BY_GRAMMAR = {
  python: ['py', 'pyi'],
  javascript: ['js', 'jsx', 'mjs', 'cjs'],
  typescript: ['ts', 'mts', 'cts'],
  tsx: ['tsx'],
  go: ['go'],
  java: ['java'],
  rust: ['rs'],
  'c-sharp': ['cs'],
  ruby: ['rb'],
  php: ['php'],
};
export type Grammar = keyof typeof EXTENSIONS_BY_GRAMMAR;
export const GRAMMARS = Object.keys(EXTENSIONS_BY_GRAMMAR) as Grammar[];

export function grammarOf(path: string): Grammar | undefined {
  const extension = extensionOf(path);
  return GRAMMARS.find((grammar) => EXTENSIONS_BY_GRAMMAR[grammar].includes(extension));
}
