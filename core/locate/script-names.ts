import { isCallable } from '../repo/definitions';
import { CLASS_TYPES } from '../repo/grammars';
import { fieldOf, type SyntaxNode, type SyntaxTree } from '../repo/syntax-tree';

export interface SymbolNames {
  class_name?: string;
  function_name?: string;
}

const TRANSPARENT = /^(parenthesized|as|satisfies|non_null)_expression$/;
const TARGET_FIELDS: Record<string, string> = {
  variable_declarator: 'name',
  assignment_expression: 'left',
  pair: 'key',
  field_definition: 'property',
  public_field_definition: 'name',
};
const NOT_A_NAME = new Set(['module', 'exports', 'prototype', 'this', 'window', 'globalThis']);

/** In JavaScript and TypeScript, a function or class is often named by what it is assigned to. */
export function scriptNamesOf(node: SyntaxNode, owner: string | undefined, tree: SyntaxTree): SymbolNames | undefined {
  const isClass = CLASS_TYPES.has(node.type);
  if (!isClass && !isCallable(node)) return undefined;
  const ownName = tree.textOf(fieldOf(node, 'name')).replace(/^['"]|['"]$/g, '');
  const holder = node.type === 'method_definition' ? node : holderOf(node, tree);
  const [name = ownName, qualifier] = holder === node ? [] : targetOf(holder, tree).reverse();
  if (isClass) return { class_name: name || 'default' };
  if (name === '' || isCalledAtOnce(node)) return undefined;
  const object = holder?.parent?.type === 'object' ? holder.parent : undefined;
  const objectName = object && targetOf(outside(object).parent, tree).at(-1);
  return { class_name: qualifier ?? objectName ?? owner, function_name: name };
}

/** The name that stands for a function that a module exports without one. */
export function exportNameOf(node: SyntaxNode, tree: SyntaxTree): string | undefined {
  const holder = isCallable(node) ? outside(node).parent : undefined;
  if (holder?.type === 'export_statement') return 'default';
  return tree.textOf(fieldOf(holder, 'left')) === 'module.exports' ? 'exports' : undefined;
}

function outside(node: SyntaxNode): SyntaxNode {
  return node.parent && TRANSPARENT.test(node.parent.type) ? outside(node.parent) : node;
}

function isCalledAtOnce(node: SyntaxNode): boolean {
  return outside(node).field === 'function';
}

/** Looks through calls that wrap a function, as in `const Row = memo(() => { … })`. */
function holderOf(node: SyntaxNode, tree: SyntaxTree): SyntaxNode | undefined {
  let holder = outside(node).parent;
  const spansLines = tree.endLineOf(node) > tree.lineOf(node);
  while (spansLines && holder?.type === 'arguments' && holder.parent) holder = outside(holder.parent).parent;
  return holder;
}

/** `['Cart', 'total']` for `Cart.prototype.total = …`. Empty if the node assigns to no name. */
function targetOf(holder: SyntaxNode | undefined, tree: SyntaxTree): string[] {
  const field = TARGET_FIELDS[holder?.type ?? ''];
  const target = field === undefined ? '' : tree.textOf(fieldOf(holder, field));
  if (holder?.type === 'pair') return [target.replace(/^['"]|['"]$/g, '')];
  return /^[#\p{L}\d_$.]+$/u.test(target) ? target.split('.').filter((part) => !NOT_A_NAME.has(part)) : [];
}
