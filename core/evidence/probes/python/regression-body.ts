import type { SyntaxReader } from '../../../repo/syntax';
import { ancestorOf, fieldOf, LinedText, statementsOf } from '../../../repo/syntax-tree';
import type { SyntaxNode, SyntaxTree } from '../../../repo/syntax-tree';
import type { Expectation } from '../language';
import type { Outcome } from '../script';

/** One test, less the line that defines it. */
export interface Body {
  /** What only works at the top of a module. */
  top: string[];
  statements: string[];
  actual: string;
  expected: string;
  /** It compares the value with a literal, and nothing else. */
  isPlain?: boolean;
  /** Whether its values are as their repr shows them. */
  isSimple: boolean;
  /** The names that it mentions. */
  names: Set<string>;
  /** The argument of its `inside`. */
  target?: string;
}

const DISPLAY = /^(list|dictionary|set|tuple)(_comprehension)?$/;
const OWN_SCOPE = /^lambda$|_comprehension$|^generator_expression$|^function_definition$/;
const ONLY_AT_TOP = /^from \S+ import \*|^from __future__ /;
/** All up to such a statement stays global, as it was in the script. */
const NEEDS_GLOBALS = /^\s*global |\bsettings\.configure\(|\bdjango\.setup\(/m;

export async function parsePython(text: string, syntax: SyntaxReader): Promise<SyntaxTree | undefined> {
  const source = new LinedText(text);
  const { tree } = await syntax.parse('test.py', source, [[1, source.lineCount]]);
  return tree?.errorLine === undefined ? tree : undefined;
}

/** Undefined if no test could tell this outcome from others. */
export async function bodyOf(
  { script, outcome, unwanted }: Expectation,
  syntax: SyntaxReader,
): Promise<Body | undefined> {
  const expected = expectedOf(outcome);
  const steps = [...script.setup, ...script.statements];
  if (!expected || steps.length === 0) return undefined;
  const body: Body = { top: [], statements: [], actual: '', expected, isSimple: isSimple(outcome), names: new Set() };
  const lastGlobal = steps.slice(0, -1).findLastIndex((code) => NEEDS_GLOBALS.test(code));
  for (const [index, code] of steps.entries()) {
    const target = /^inside\(\s*["'](.+?)["']\s*\)$/.exec(code)?.[1];
    body.target ??= target;
    if (target !== undefined || /^from patchjury_probe import /.test(code)) continue;
    const tree = await parsePython(code, syntax);
    if (!tree || /^async (for|with)\b/.test(code)) return undefined;
    for (const node of tree.nodes.filter(isName)) body.names.add(tree.textOf(node));
    const [statement] = statementsOf(tree.root);
    const isExpression =
      statement?.type === 'expression_statement' && !/assignment$/.test(statement.children[0]?.type ?? '');
    const text = rewritten(tree, tree.root, new Map());
    if (index === steps.length - 1) {
      if (!isExpression) body.statements.push(`def statement():\n${indented(text)}`);
      if (!isExpression && expected === '{}') body.expected = '{"value": "None"}';
      body.actual = isExpression ? observation(tree, statement) : '_outcome(statement)';
      if (isExpression && isToldByValue(outcome, unwanted) && !/\n|#|\b_settled\(/.test(text)) {
        const isOperand = /^(call|attribute|subscript|identifier)$/.test(statement.children[0]?.type ?? '');
        const actual = isOperand && statement.children.length === 1 ? text : `(${text})`;
        Object.assign(body, { actual, expected: outcome.value, isPlain: true });
      }
    } else if (index <= lastGlobal || ONLY_AT_TOP.test(code)) body.top.push(text);
    // In a probe, one that fails does not stop the rest.
    else body.statements.push(isExpression && index >= script.setup.length ? `_outcome(lambda: (${text}))` : text);
  }
  return body;
}

/** Whether the value is a literal, and `==` tells it from all the others. To Python, 1, 1.0 and True are equal. */
function isToldByValue({ value = '', ...rest }: Outcome, unwanted: readonly Outcome[] | undefined): boolean {
  const isLiteral = (text: string): boolean =>
    /^(None|True|False|[-\d.,:\s()[\]{}])*$/.test(text.replace(/b?'(\\.|[^\\'])*'|b?"(\\.|[^\\"])*"/g, '0')) &&
    !text.includes('...');
  const loosely = (text: string): string =>
    text
      .replace(/\bTrue\b/g, '1')
      .replace(/\bFalse\b|-0\.0\b/g, '0')
      .replace(/\.0\b/g, '');
  const differs = (other: Outcome): boolean =>
    other.value === undefined
      ? other.raises !== undefined
      : isLiteral(other.value) && loosely(other.value) !== loosely(value);
  return value !== '' && isLiteral(value) && !Object.values(rest).some(Boolean) && !!unwanted?.every(differs);
}

function expectedOf({ value, printed, raises, changes, ends, notRun }: Outcome): string | undefined {
  const exits = /^exits with (\d+)$/.exec(ends ?? '')?.[1];
  const isWhole = ![value, printed, changes].some((text) => /… #\w{8}$|<temporary>|\[redacted/i.test(text ?? ''));
  if (notRun !== undefined || (ends !== undefined && exits === undefined) || !isWhole) return undefined;
  const parts = { value, raises: raises?.type, exits: exits && Number(exits), prints: printed || undefined };
  const entries = Object.entries({ ...parts, changes: changes?.split('; ').sort() });
  const written = entries.flatMap(([key, part]) => (part === undefined ? [] : `"${key}": ${JSON.stringify(part)}`));
  return `{${written.join(', ')}}`;
}

function isSimple({ value = '', changes = '' }: Outcome): boolean {
  const withoutStrings = (text: string): string => text.replace(/'(\\.|[^\\'])*'|"(\\.|[^\\"])*"/g, "''");
  const changed = withoutStrings(changes).replace(/[\w.]* becomes |warns \w+|True|False|None/g, '');
  const isRepr = /^([^<]*|\[[^<]*\] <iterator>|(?![[{(']|b')[^<{]* <\w+>)$/.test(withoutStrings(value));
  return isRepr && !/[^\W\d]|</.test(changed);
}

function isName({ type, field, parent }: SyntaxNode): boolean {
  return type === 'identifier' && field !== 'attribute' && !(field === 'name' && parent?.type === 'keyword_argument');
}

/** The call of `_outcome`, which is also given the arguments that may be changed. */
function observation(tree: SyntaxTree, statement: SyntaxNode): string {
  const written = new Map<SyntaxNode, string>();
  const named = new Set<string>();
  for (const node of tree.nodes) {
    const holder = node.field === 'value' && node.parent?.type === 'keyword_argument' ? node.parent : node;
    const isApart = ancestorOf(node, (above) => OWN_SCOPE.test(above.type) || written.has(above));
    if (holder.parent?.type !== 'argument_list' || !node.named || isApart) continue;
    const text = tree.textOf(node);
    if (/^(identifier|attribute)$/.test(node.type) && /^[\w.]+$/.test(text)) named.add(text);
    else if (DISPLAY.test(node.type) || (node.type === 'call' && /^(list|dict|set|bytearray)\([^()]*\)$/.test(text)))
      written.set(node, `argument${written.size + 1}`);
  }
  const expression = rewritten(tree, statement, written);
  const isBare = statementsOf(statement).length === 1 && !expression.includes(':=');
  const call = `lambda${written.size > 0 ? ' ' : ''}${[...written.values()].join(', ')}: ${isBare ? expression : `(${expression})`}`;
  const names = [...named].map((name) => (name.includes('.') ? `**{"${name}": ${name}}` : `${name}=${name}`));
  const values = [...written.keys()].map((node) => rewritten(tree, node, new Map()));
  return `_outcome(${[call, ...values, ...names].join(', ')})`;
}

/** With these nodes replaced, and able to stand in a plain function at any depth. */
function rewritten(tree: SyntaxTree, node: SyntaxNode, replaced: ReadonlyMap<SyntaxNode, string>): string {
  const own = replaced.get(node);
  if (own !== undefined) return own;
  if (node.type === 'string') return tree.textOf(node).replaceAll('\n', KEPT_BREAK);
  const awaited =
    node.type === 'await' && node.named ? (fieldOf(node, 'argument') ?? statementsOf(node)[0]) : undefined;
  if (awaited && !ancestorOf(node, ({ type }) => type === 'function_definition'))
    return `_settled(${rewritten(tree, awaited, replaced)})`;
  let [text, position] = ['', node.start];
  for (const child of node.children) {
    text += tree.source.text.slice(position, child.start) + rewritten(tree, child, replaced);
    position = child.end;
  }
  return text + tree.source.text.slice(position, node.end);
}

/** Stands for a line break inside a string, after which nothing may be indented. */
export const KEPT_BREAK = '\0';

export function indented(text: string): string {
  return text.replace(/^(?=.)/gm, '    ');
}
