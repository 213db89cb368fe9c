import { CLASS_TYPES, FUNCTION_TYPES } from './grammars';
import { ancestorOf, fieldOf, type SyntaxNode, type SyntaxTree } from './syntax-tree';

export interface Definition {
  name: string;
  /** The class or type that it belongs to. */
  owner?: string;
  /** `Cart.total` */
  fullName: string;
  kind: 'function' | 'class' | 'variable';
  node: SyntaxNode;
  /** The node that has the parameters and the body. For `const f = () => …` that is not `node`. */
  callable?: SyntaxNode;
  line: number;
  endLine: number;
  /** Whether code in other files is meant to use it. */
  isPublic: boolean;
}

export const LAMBDA_TYPES = new Set(
  'arrow_function function_expression generator_function lambda lambda_expression func_literal closure_expression anonymous_function'.split(
    ' ',
  ),
);

const VARIABLE_TYPES = new Set(
  'variable_declarator field_definition public_field_definition assignment const_item const_spec'.split(' '),
);

export function isCallable(node: SyntaxNode): boolean {
  return node.named && (FUNCTION_TYPES.has(node.type) || LAMBDA_TYPES.has(node.type));
}

const cache = new WeakMap<SyntaxTree, Definition[]>();

/** A file's functions, classes and top-level variables. One nested in a function counts as part of that function. */
export function definitionsOf(tree: SyntaxTree): Definition[] {
  const definitions =
    cache.get(tree) ?? tree.nodes.map((node) => definitionAt(node, tree)).filter((found) => found !== undefined);
  cache.set(tree, definitions);
  return definitions;
}

/** The innermost definition that holds a line. */
export function definitionAround(tree: SyntaxTree, line: number): Definition | undefined {
  return definitionsOf(tree).findLast((definition) => definition.line <= line && line <= definition.endLine);
}

function definitionAt(node: SyntaxNode, tree: SyntaxTree): Definition | undefined {
  if (!node.named) return undefined;
  const isVariable = VARIABLE_TYPES.has(node.type);
  if (!isVariable && !FUNCTION_TYPES.has(node.type) && !CLASS_TYPES.has(node.type)) return undefined;
  if (ancestorOf(node, (outer) => isCallable(outer) || outer.type === 'object' || outer.type === 'do_block'))
    return undefined;
  if (node.type.endsWith('_specifier') && !fieldOf(node, 'body')) return undefined;

  const value = fieldOf(node, 'value');
  const callable = FUNCTION_TYPES.has(node.type) ? node : value && LAMBDA_TYPES.has(value.type) ? value : undefined;
  const [name = '', qualifier] = tree.textOf(nameNodeOf(node)).split('::').reverse();
  const owner = qualifier ?? ownerOf(node, tree);
  if (!/^[#~]?[\p{L}_$][\p{L}\d_$]*[?!=]?$/u.test(name) || (isVariable && !callable && owner)) return undefined;

  const outermost = node.parent?.type === 'decorated_definition' ? node.parent : node;
  return {
    name,
    owner,
    fullName: owner ? `${owner}.${name}` : name,
    kind: callable ? 'function' : isVariable ? 'variable' : 'class',
    node,
    callable,
    line: tree.lineOf(outermost),
    endLine: tree.endLineOf(node),
    isPublic: isPublic(node, name, owner, tree),
  };
}

export function nameNodeOf(node: SyntaxNode): SyntaxNode | undefined {
  let declarator = fieldOf(node, 'declarator');
  if (!declarator) return fieldOf(node, 'name') ?? fieldOf(node, 'left') ?? fieldOf(node, 'property');
  // C wraps the name in one declarator for each `*`, `&` and parameter list.
  while (declarator.type.endsWith('declarator')) {
    const inner: SyntaxNode | undefined =
      fieldOf(declarator, 'declarator') ?? declarator.children.find((child) => child.named);
    if (!inner) break;
    declarator = inner;
  }
  return declarator;
}

function ownerOf(node: SyntaxNode, tree: SyntaxTree): string | undefined {
  const receiver = fieldOf(node, 'receiver');
  if (receiver) return /(\w+)(\[[^\]]*\])?\s*\)$/.exec(tree.textOf(receiver))?.[1];
  const holder = ancestorOf(
    node,
    (outer) => CLASS_TYPES.has(outer.type) || outer.type === 'impl_item' || (outer.type === 'module' && !!outer.parent),
  );
  return holder && /^[\w$]+/.exec(tree.textOf(fieldOf(holder, 'name') ?? fieldOf(holder, 'type')))?.[0];
}

function isPublic(node: SyntaxNode, name: string, owner: string | undefined, tree: SyntaxTree): boolean {
  const modifiers = tree.source.text.slice(node.start, nameNodeOf(node)?.start);
  switch (tree.grammar) {
    case 'python':
    case 'ruby':
      return !name.startsWith('_') || name.endsWith('__');
    case 'go':
      return /^\p{Lu}/u.test(name);
    case 'rust':
      return (
        /\bpub\b/.test(modifiers) ||
        ancestorOf(node, (outer) => outer.type === 'trait_item' || !!fieldOf(outer, 'trait')) !== undefined
      );
    case 'javascript':
    case 'typescript':
    case 'tsx':
      return owner
        ? !/\bprivate\b/.test(modifiers) && !name.startsWith('#')
        : ancestorOf(node, (outer) => outer.type === 'export_statement') !== undefined;
    case 'cpp':
      return owner !== undefined || !/\bstatic\b/.test(modifiers);
    default:
      return !/\bprivate\b/.test(modifiers);
  }
}
