import { isCallable } from '../../../repo/definitions';
import { ancestorOf, fieldOf, statementsOf, type SyntaxNode, type SyntaxTree } from '../../../repo/syntax-tree';

const SELDOM_RIGHT = /^(print_statement|exec_statement|nonlocal_statement|future_import_statement|<>)$/;
const BY_NAME = /^(keyword_argument|\w*default_parameter|dictionary_splat(_pattern)?)$/;
const ENDS_POSITIONS = /^(list_splat(_pattern)?|keyword_separator|positional_separator)$/;

/** Whether the part in focus has something that the grammar accepts and Python may not. The real parser is slow to load. */
export function mayNotCompile(tree: SyntaxTree): boolean {
  const { text } = tree.source;
  return (/^ *\t/m.test(text) && /^ +\S/m.test(text)) || tree.nodes.some((node) => isDoubtful(node, tree));
}

function isDoubtful(node: SyntaxNode, tree: SyntaxTree): boolean {
  const scope = (isLoop = false): SyntaxNode | undefined =>
    ancestorOf(
      node,
      (outer) =>
        isCallable(outer) ||
        outer.type === 'class_definition' ||
        (isLoop && outer.field === 'body' && /^(for|while)_statement$/.test(outer.parent?.type ?? '')),
    );
  switch (node.type) {
    case 'return_statement':
    case 'yield':
      return !/^(function_definition|lambda)$/.test(scope()?.type ?? '');
    case 'await':
    case 'async':
      return !tree.textOf(scope()).startsWith('async');
    case 'break_statement':
    case 'continue_statement':
      return scope(true)?.type !== 'block';
    case 'wildcard_import':
    case 'global_statement':
      return scope() !== undefined;
    case 'try_statement':
      return node.whole && !node.children.some(({ type }) => /^(except|finally)\w*_clause$/.test(type));
    case 'except_clause':
      return (
        /^except\s*:/.test(tree.textOf(node)) &&
        node.parent?.children.findLast(({ type }) => type === node.type) !== node
      );
    case 'parameters':
    case 'argument_list':
      return isMisordered(statementsOf(node), tree);
    default:
      return SELDOM_RIGHT.test(node.type);
  }
}

function isMisordered(items: readonly SyntaxNode[], tree: SyntaxTree): boolean {
  const isDeclared = items[0]?.parent?.type === 'parameters';
  const names = items.flatMap((item) =>
    isDeclared
      ? (/\w+/.exec(tree.textOf(item)) ?? [])
      : item.type === 'keyword_argument'
        ? tree.textOf(fieldOf(item, 'name'))
        : [],
  );
  const named = items.findIndex(({ type }) => BY_NAME.test(type));
  const next = named === -1 ? undefined : items.slice(named).find(({ type }) => !BY_NAME.test(type));
  return (
    new Set(names).size < names.length ||
    (!!next && !ENDS_POSITIONS.test(next.type) && !tree.textOf(next).startsWith('*'))
  );
}
