import { extensionOf } from '../patch/file-roles';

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
  cpp: ['c', 'h', 'cc', 'cpp', 'cxx', 'hh', 'hpp', 'hxx'],
};
export type Grammar = keyof typeof EXTENSIONS_BY_GRAMMAR;
export const GRAMMARS = Object.keys(EXTENSIONS_BY_GRAMMAR) as Grammar[];

export function grammarOf(path: string): Grammar | undefined {
  const extension = extensionOf(path);
  return GRAMMARS.find((grammar) => EXTENSIONS_BY_GRAMMAR[grammar].includes(extension));
}

/** The node types of named functions and methods, in all the grammars. */
export const FUNCTION_TYPES = new Set(
  `function_definition function_declaration generator_function_declaration method_definition method_declaration
  constructor_declaration function_item method singleton_method`.split(/\s+/),
);

/** The node types of classes and their like. */
export const CLASS_TYPES = new Set(
  `class_definition class_declaration abstract_class_declaration interface_declaration enum_declaration
  record_declaration struct_declaration trait_declaration type_alias_declaration type_spec struct_item enum_item
  trait_item class_specifier struct_specifier class`.split(/\s+/),
);
