import { nameNodeOf } from '../repo/definitions';
import { CLASS_TYPES, FUNCTION_TYPES, grammarOf, type Grammar } from '../repo/grammars';
import type { LineRange, SyntaxReader } from '../repo/syntax';
import { fieldOf, LinedText, type SyntaxNode, type SyntaxTree } from '../repo/syntax-tree';
import { exportNameOf, scriptNamesOf, type SymbolNames } from './script-names';

/** A class if it has no `function_name`. A nested function is part of its outer one. */
export interface CodeSymbol extends SymbolNames {
  line: number;
  end_line: number;
}

const SCRIPTS = new Set<Grammar | undefined>(['javascript', 'typescript', 'tsx']);
/** What stands around a definition and belongs to it. */
const WRAPPER = /^(decorated_definition|template_declaration|export_statement)$/;
const NAME = /^([#~]?[\p{L}_$][\p{L}\d_$]*[?!=]?|operator\b.*|[-+*/%<>=!~^&|[\]@]+)$/u;
const CPP_KEYWORD = /^(if|for|while|switch|catch|return|namespace|class|struct|enum)$/;
const CPP_BARE_MACRO =
  /(?<=^[ \t]*(?:template ?<.*> )?(?:(?:class|struct|static|inline|friend|explicit) )*(?:[A-Z]+_\w+ )*)[A-Z]+_[A-Z\d_]+(?= +[A-Za-z~]|\r?$)|(?<=\)(?: const)? )[A-Z]+_[A-Z\d_]+(?= [{:]|\r?$)/gm;

/** A file's classes and functions, outer before inner. Undefined if it is in a known language and cannot be parsed. */
export async function symbolsOf(syntax: SyntaxReader, path: string, text: string): Promise<CodeSymbol[] | undefined> {
  const grammar = grammarOf(path);
  const source = new LinedText(withoutMacros(text, grammar));
  // Scripts define functions inside values and arguments, which an outline leaves out.
  const focus: LineRange[] = SCRIPTS.has(grammar) ? [[1, source.lineCount]] : [];
  const { tree, failure } = await syntax.parse(path, source, focus);
  if (failure !== undefined) return undefined;
  return tree ? symbolsUnder(tree.root, undefined, tree) : [];
}

/** Macros hide the definitions in and after them from the parser. Lines keep their numbers. */
function withoutMacros(text: string, grammar: Grammar | undefined): string {
  if (grammar === 'rust') return text.replace(/^([ \t]*)(cfg_\w+|feature)! \{/gm, '$1mod $2 {');
  if (grammar !== 'cpp') return text;
  return text.replace(/^.{1,300}$/gm, (line) => (/[A-Z]_[A-Z]/.test(line) ? line.replace(CPP_BARE_MACRO, '') : line));
}

function symbolsUnder(parent: SyntaxNode, owner: string | undefined, tree: SyntaxTree): CodeSymbol[] {
  const isScript = SCRIPTS.has(tree.grammar);
  return parent.children.flatMap((node): CodeSymbol[] => {
    if (!node.named) return [];
    const names = isScript ? scriptNamesOf(node, owner, tree) : namesOf(node, owner, tree);
    if (names?.function_name !== undefined) return [{ ...names, ...linesOf(node, tree) }];
    const inner = symbolsUnder(node, names?.class_name ?? holderNameOf(node, tree) ?? owner, tree);
    if (names) return [{ ...names, ...linesOf(node, tree) }, ...inner];
    const exported = isScript ? exportNameOf(node, tree) : undefined;
    if (exported === undefined) return inner;
    // An exported function with no name is only a wrapper if it is mostly the functions that it defines.
    const whole = { function_name: exported, ...linesOf(node, tree) };
    const defined = inner.reduce((sum, symbol) => sum + (symbol.function_name ? lengthOf(symbol) : 0), 0);
    return 2 * defined >= lengthOf(whole) ? inner : [whole];
  });
}

function namesOf(node: SyntaxNode, owner: string | undefined, tree: SyntaxTree): SymbolNames | undefined {
  const isClass = CLASS_TYPES.has(node.type) && (!node.type.endsWith('_specifier') || !!fieldOf(node, 'body'));
  if (!isClass && !FUNCTION_TYPES.has(node.type)) return undefined;
  const [name = '', qualifier] = pathOf(tree.textOf(nameNodeOf(node))).reverse();
  if (!NAME.test(name)) return undefined;
  if (isClass) return { class_name: name };
  if (tree.grammar === 'cpp' && (CPP_KEYWORD.test(name) || !hasParameters(node))) return undefined;
  const receiver = /(\w+)(\[[^\]]*\])?\s*\)$/.exec(tree.textOf(fieldOf(node, 'receiver')))?.[1];
  return { class_name: receiver ?? (qualifier === '' ? undefined : qualifier) ?? owner, function_name: name };
}

/** After a macro that it does not know, the parser takes a namespace or a class for a function. */
function hasParameters(node: SyntaxNode): boolean {
  return /declarator$|^operator_cast$|^qualified_identifier$/.test(fieldOf(node, 'declarator')?.type ?? '');
}

/** `['ns', 'Box', 'get']` for `ns::Box<T>::get`. */
function pathOf(qualifiedName: string): string[] {
  const [, head = '', operator = ''] = /^(.*?)(\boperator\b\s*(?:\(\)|[^(]*).*)?$/s.exec(qualifiedName) ?? [];
  let plain = head;
  for (let before = ''; before !== plain; plain = plain.replace(/(?<=\w\s*)<[^<>]*>/g, '')) before = plain;
  return `${plain.replace(/\s+/g, '')}${operator.replace(/(?<!operator)\(.*/s, '').trim()}`.split('::');
}

/** Rust's `impl` and Ruby's `module` own functions without being classes. */
function holderNameOf(node: SyntaxNode, tree: SyntaxTree): string | undefined {
  const field = node.type === 'impl_item' ? 'type' : node.type === 'module' ? 'name' : undefined;
  if (field === undefined) return undefined;
  const type = tree.textOf(fieldOf(node, field)).replace(/^(&('\w+ )?|mut |dyn )+/, '');
  return /\w+/.exec(pathOf(type).at(-1) ?? '')?.[0];
}

function linesOf(node: SyntaxNode, tree: SyntaxTree): Pick<CodeSymbol, 'line' | 'end_line'> {
  let first = node;
  while (first.parent && WRAPPER.test(first.parent.type)) first = first.parent;
  const siblings = first.parent?.children ?? [];
  for (let index = siblings.indexOf(first) - 1; /^(attribute_item|decorator)$/.test(siblings[index]?.type ?? '');)
    first = siblings[index--] ?? first;
  return { line: tree.lineOf(first), end_line: tree.endLineOf(node) };
}

function lengthOf({ line, end_line }: CodeSymbol): number {
  return end_line - line + 1;
}
