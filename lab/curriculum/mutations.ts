import { FUNCTION_TYPES, type Grammar } from '../../core/repo/grammars';
import { ancestorOf, fieldOf, statementsOf, type SyntaxNode, type SyntaxTree } from '../../core/repo/syntax-tree';

/** Puts `text` in place of a range of the file. */
export interface Mutation {
  kind: string;
  start: number;
  end: number;
  text: string;
}

export interface MutableFunction {
  line: number;
  /** Makes every call fail, which shows whether any test gets here. */
  trap: Mutation;
  mutations: Mutation[];
}

const SWAPS: Record<string, Record<string, string>> = {
  boundary: { '<': '<=', '<=': '<', '>': '>=', '>=': '>' },
  equality: { '==': '!=', '!=': '==', '===': '!==', '!==': '===', is: 'is not', in: 'not in', 'not in': 'in' },
  arithmetic: { '+': '-', '-': '+', '*': '+', '/': '*', '//': '*', '%': '*', '+=': '-=', '-=': '+=' },
  logic: { '&&': '||', '||': '&&', and: 'or', or: 'and', '??': '&&' },
};
const OPPOSITES = new Map(Object.entries({ true: 'false', false: 'true', True: 'False', False: 'True' }));
const OPERATION = /^(binary|comparison_operator|boolean_operator|augmented_assignment|compound_assignment|assignment_)/;
const FUNCTION_VALUE = /^(arrow_function|function_expression|function)$/;
const CALL = /^(call|call_expression|method_invocation|invocation_expression)$/;
const BLOCK = /^(block|statement_block|compound_statement|statement_list|body_statement)$/;
const SCRIPT_TRAP = 'if (Date.now()) throw new Error("reached");';
// Compilers must not see that the rest is unreachable.
const TRAPS: Record<Grammar, string> = {
  python: 'raise SystemError("reached")',
  javascript: SCRIPT_TRAP,
  typescript: SCRIPT_TRAP,
  tsx: SCRIPT_TRAP,
  go: 'if true { panic("reached") };',
  java: 'if (true) throw new Error("reached");',
  rust: 'if true { panic!("reached"); }',
  'c-sharp': 'if (System.Environment.ProcessorCount > 0) throw new System.Exception("reached");',
  ruby: 'raise Exception;',
  php: 'throw new \\Error("reached");',
  cpp: '*(volatile int *)0 = 0;',
};

function isFunction({ type, named }: SyntaxNode): boolean {
  return named && (FUNCTION_TYPES.has(type) || FUNCTION_VALUE.test(type));
}

/** The functions of a whole tree, with the small bugs that each could be given. */
export function mutableFunctions(tree: SyntaxTree): MutableFunction[] {
  const found = new Map<SyntaxNode, MutableFunction>();
  for (const node of tree.nodes) {
    const trap = isFunction(node) ? trapOf(node, tree) : undefined;
    if (trap) found.set(node, { line: tree.lineOf(node), trap, mutations: [] });
    const mutation = mutationOf(node, tree);
    const owner = mutation && ancestorOf(node, (ancestor) => found.has(ancestor));
    // A loop's own condition, changed, seldom gives a bug and often never ends.
    const steersLoop = (ancestor: SyntaxNode): boolean =>
      /^(while|for|do)_/.test(ancestor.parent?.type ?? '') && ancestor.field !== 'body';
    if (!owner || steersLoop(node) || ancestorOf(node, steersLoop)) continue;
    if (node.start >= (fieldOf(owner, 'body')?.start ?? Infinity)) found.get(owner)?.mutations.push(mutation);
  }
  return [...found.values()].filter(({ mutations }) => mutations.length > 0);
}

function trapOf(node: SyntaxNode, tree: SyntaxTree): Mutation | undefined {
  const body = fieldOf(node, 'body');
  const statements = BLOCK.test(body?.type ?? '') ? statementsOf(body) : [];
  // A doctest lives in the docstring, which must stay first.
  const first = statements.find((one) => one.children[0]?.type !== 'string');
  if (!first) return undefined;
  const indent = tree.source.text.slice(tree.source.startOf(tree.lineOf(first)), first.start);
  const gap = tree.grammar !== 'python' ? ' ' : indent.trim() ? '; ' : `\n${indent}`;
  return { kind: 'trap', start: first.start, end: first.start, text: TRAPS[tree.grammar] + gap };
}

function mutationOf(node: SyntaxNode, tree: SyntaxTree): Mutation | undefined {
  const { type, start, end, parent, children } = node;
  const put = (kind: string, text: string): Mutation => ({ kind, start, end, text });
  if (!node.named && parent && OPERATION.test(parent.type)) {
    const [kind, swaps] = Object.entries(SWAPS).find(([, table]) => Object.hasOwn(table, type)) ?? [];
    // Arithmetic on text is a crash that points at itself.
    const isText = kind === 'arithmetic' && parent.children.some((operand) => operand.type.includes('string'));
    return kind && !isText ? put(kind, swaps?.[type] ?? '') : undefined;
  }
  if (!node.named) return undefined;
  const text = end - start < 6 ? tree.textOf(node) : '';
  const opposite = /^(true|false|boolean(_literal)?)$/.test(type) ? OPPOSITES.get(text) : undefined;
  if (opposite) return put('boolean', opposite);
  if (/^(integer|number|\w*int(eger)?_literal)$/.test(type) && /^(0|[1-9]\d?)$/.test(text))
    return put('off-by-one', String(text === '1' ? 0 : Number(text) + 1));
  if (/^(not_operator|unary_expression)$/.test(type) && /^(!|not)$/.test(children[0]?.type ?? ''))
    return put('negation', tree.textOf(children[1]));
  if (CALL.test(type)) return callMutationOf(node, tree);
  return removalOf(node, tree);
}

function callMutationOf(node: SyntaxNode, tree: SyntaxTree): Mutation | undefined {
  const given = statementsOf(fieldOf(node, 'arguments'));
  const [first, second] = given;
  if (first?.type === 'identifier' && second?.type === 'identifier' && tree.textOf(first) !== tree.textOf(second)) {
    const text = tree.textOf(second) + tree.source.text.slice(first.end, second.start) + tree.textOf(first);
    return { kind: 'swapped-arguments', start: first.start, end: second.end, text };
  }
  const method = /\.(strip|[lr]strip|lower|upper|trim|toLowerCase|toUpperCase|copy|reverse)\(\)$/.exec(
    tree.source.text.slice(Math.max(node.start, node.end - 20), node.end),
  );
  return method ? { kind: 'dropped-call', start: node.end - method[0].length, end: node.end, text: '' } : undefined;
}

/** A short guard, or a call for its effect, on lines of its own and with other statements left beside it. */
function removalOf(node: SyntaxNode, tree: SyntaxTree): Mutation | undefined {
  const isGuard = node.type === 'if_statement' && !fieldOf(node, 'alternative');
  const isCall = node.type === 'expression_statement' && CALL.test(node.children[0]?.type ?? '');
  if (!(isGuard || isCall) || !BLOCK.test(node.parent?.type ?? '') || statementsOf(node.parent).length < 2)
    return undefined;
  const [first, last] = [tree.lineOf(node), tree.endLineOf(node)];
  const [start, end] = [tree.source.startOf(first), tree.source.startOf(last + 1)];
  if (last - first > 3 || tree.source.text.slice(start, end).trim() !== tree.textOf(node).trim()) return undefined;
  return { kind: isGuard ? 'dropped-guard' : 'dropped-statement', start, end, text: '' };
}
