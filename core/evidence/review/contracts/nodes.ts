import { isCallable, LAMBDA_TYPES } from '../../../repo/definitions';
import { fieldOf, statementsOf, type SyntaxNode, type SyntaxTree } from '../../../repo/syntax-tree';

// The names that the grammars of Python, JavaScript, TypeScript, Go, Java and Rust give to the same things.
const CALL = /^(call|call_expression|new_expression|method_invocation|object_creation_expression|macro_invocation)$/;
const MEMBER = /^(attribute|member_expression|field_access|selector_expression|field_expression)$/;
const INDEX = /^(subscript|subscript_expression|index_expression|array_access)$/;
const WRAPPER =
  /^(parenthesized_expression|non_null_expression|as_expression|satisfies_expression|await|await_expression)$/;
const ASSIGNMENT =
  /^(assignment|augmented_assignment|named_expression|variable_declarator|short_var_declaration|assignment_statement|(augmented_)?assignment_expression|let_declaration|compound_assignment_expr)$/;

export const isCall = ({ type }: SyntaxNode): boolean => CALL.test(type);
export const isMember = ({ type }: SyntaxNode): boolean => MEMBER.test(type);
export const isIndex = ({ type }: SyntaxNode): boolean => INDEX.test(type);

/** Without brackets, casts and `await`. */
export function bare(node: SyntaxNode): SyntaxNode {
  const parts = statementsOf(node);
  const isWrapper = WRAPPER.test(node.type) || (node.type === 'expression_list' && parts.length === 1);
  return isWrapper && parts[0] ? bare(parts[0]) : node;
}

/** `a`, for `a.b[0].c`. */
export function rootOf(node: SyntaxNode): SyntaxNode {
  const own = bare(node);
  const [inner] = isMember(own) || isIndex(own) ? statementsOf(own) : [];
  return inner ? rootOf(inner) : own;
}

export interface CallParts {
  name: string;
  receiver?: SyntaxNode;
  passed: SyntaxNode[];
}

export function partsOfCall(call: SyntaxNode, tree: SyntaxTree): CallParts {
  const callee = ['function', 'constructor', 'name', 'macro', 'type']
    .map((field) => fieldOf(call, field))
    .find(Boolean);
  const [receiver, name] =
    callee && isMember(callee) ? [statementsOf(callee)[0], callee.children.at(-1)] : [fieldOf(call, 'object'), callee];
  const list = fieldOf(call, 'arguments');
  const passed = list?.type === 'generator_expression' ? [list] : statementsOf(list);
  return { name: tree.textOf(name), receiver, passed };
}

export function partsOfAssignment(
  node: SyntaxNode,
): { target: SyntaxNode; value?: SyntaxNode; isUpdate: boolean } | undefined {
  const target =
    ASSIGNMENT.test(node.type) && (fieldOf(node, 'left') ?? fieldOf(node, 'name') ?? fieldOf(node, 'pattern'));
  if (!target) return undefined;
  const value = fieldOf(node, 'right') ?? fieldOf(node, 'value');
  return { target: bare(target), value: value && bare(value), isUpdate: /^(augmented|compound)/.test(node.type) };
}

/** What runs when the function does. With `callbacks`, that includes the anonymous functions which it hands to others. */
export function nodesIn(callable: SyntaxNode, callbacks: boolean): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const visit = (node: SyntaxNode): void => {
    const isCallback = LAMBDA_TYPES.has(node.type) && /^argument/.test(node.parent?.type ?? '');
    if (/^class/.test(node.type) || (isCallable(node) && !(callbacks && isCallback))) return;
    nodes.push(node);
    for (const child of node.children) if (child.named) visit(child);
  };
  const body = fieldOf(callable, 'body');
  if (body) visit(body);
  return nodes;
}

export function holds(outer: SyntaxNode | undefined, inner: SyntaxNode): boolean {
  return !!outer && outer.start <= inner.start && inner.end <= outer.end;
}

/** The same for code that differs only in layout, quotes or optional chaining. */
export function plainText(node: SyntaxNode | undefined, tree: SyntaxTree): string {
  return tree
    .textOf(node && bare(node))
    .replace(/\s+/g, ' ')
    .replaceAll("'", '"')
    .replaceAll('?.', '.');
}
