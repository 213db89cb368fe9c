import { fieldOf, statementsOf, type SyntaxNode } from '../../../repo/syntax-tree';
import { bindingsOf, topLevelValue, valuesOf, type Body } from './bodies';
import { bare, isCall, isIndex, isMember, nodesIn, partsOfCall, plainText, rootOf } from './nodes';

/** A value can be one of these, a tuple of some length, an `argument NAME`, or `shared NAME`. */
export const [NOTHING, LAZY, OPAQUE, PART] = [
  'nothing',
  'a lazy iterator',
  'whatever a call gives',
  'part of something',
];
const [TEXT, NUMBER, FLAG, LIST, MAP, SET] = ['text', 'a number', 'a boolean', 'a list', 'a mapping', 'a set'];

const BY_NODE: [RegExp, string][] = [
  [/^(none|null|undefined|nil|null_literal)$/, NOTHING],
  [/^(string|concatenated_string|template_string|\w*string_literal)$/, TEXT],
  [/^(integer|float|number|\w*(int|integer|float|floating_point)_literal)$/, NUMBER],
  [/^(true|false|not_operator|comparison_operator|boolean_literal)$/, FLAG],
  [/^(list|list_comprehension|array)$/, LIST],
  [/^(dictionary|dictionary_comprehension|object)$/, MAP],
  [/^(set|set_comprehension)$/, SET],
  [/^generator_expression$/, LAZY],
];
const BY_FUNCTION: [RegExp, string][] = [
  [/^(str|repr|String)$/, TEXT],
  [/^(int|float|len|round|Number|parseInt|parseFloat)$/, NUMBER],
  [/^(bool|isinstance|any|all|Boolean)$/, FLAG],
  [/^(list|sorted)$/, LIST],
  [/^tuple$/, 'a tuple'],
  [/^dict$/, MAP],
  [/^(set|frozenset|Set)$/, SET],
  [/^(map|filter|zip|iter|enumerate|reversed|islice|chain)$/, LAZY],
];
const BY_METHOD: [RegExp, string][] = [
  [/^(join|[lr]?strip|lower|upper|trim\w*|toString|to(Lower|Upper)Case|toFixed|pad(Start|End))$/, TEXT],
  [/^(split|splitlines|flatMap|toSorted)$/, LIST],
];
const PICKS = /^(get|find|at|setdefault)$/;
const MUTABLE = /^([[{]|new (?!RegExp)|(dict|list|set|\w*[dD]ict|deque)\()/;
const DEEPEST = 6;

const lookUp = (table: [RegExp, string][], name: string): string | undefined =>
  table.find(([form]) => form.test(name))?.[1];

/** Each kind of value that a function can give, with the place in it that gives it. */
export function resultsOf(body: Body, depth = 0): Map<string, SyntaxNode> {
  const { callable } = body.definition;
  const [block, own] = [fieldOf(callable, 'body'), nodesIn(callable, false)];
  const yields = own.find(({ type }) => type.startsWith('yield'));
  if (yields || !block) return new Map(yields && [[LAZY, yields]]);
  if (!/block$/.test(block.type)) return new Map(kindsOf(block, body, depth).map((kind) => [kind, block]));
  const results = new Map<string, SyntaxNode>();
  for (const node of own.filter(({ type }) => /^return_(statement|expression)$/.test(type))) {
    const [value] = statementsOf(node);
    for (const kind of value ? kindsOf(value, body, depth) : [NOTHING]) if (!results.has(kind)) results.set(kind, node);
  }
  const isDynamic = /^(python|\w+script|tsx)$/.test(body.tree.grammar);
  const last = statementsOf(block).at(-1) ?? block;
  // A last call in Python may well be one that always raises.
  const mayEnd =
    results.size === 0 ||
    (last.type === 'if_statement' ? fallsThrough(last) : /^for/.test(last.type) && !fieldOf(last, 'alternative'));
  if (isDynamic && mayEnd && !results.has(NOTHING) && !/^(raise|throw)/.test(last.type)) results.set(NOTHING, last);
  return results;
}

function fallsThrough(statement: SyntaxNode): boolean {
  const rest = statement.children.findLast(({ field }) => field === 'alternative');
  const [chained] = statementsOf(rest);
  return rest?.type !== 'else_clause' || (chained?.type === 'if_statement' && fallsThrough(chained));
}

function kindsOf(given: SyntaxNode, body: Body, depth: number): string[] {
  const [node, { tree }] = [bare(given), body];
  const parts = statementsOf(node);
  const of = (inner: SyntaxNode | undefined): string[] => (inner ? kindsOf(inner, body, depth + 1) : []);
  const plain = lookUp(BY_NODE, node.type);
  if (plain !== undefined || depth > DEEPEST) return [plain ?? OPAQUE];
  if (/^(tuple|expression_list)$/.test(node.type))
    return [
      tree.grammar === 'go'
        ? OPAQUE
        : parts.some(({ type }) => type.includes('splat'))
          ? 'a tuple'
          : `a tuple of ${parts.length}`,
    ];
  if (node.type === 'conditional_expression') return [...of(parts[0]), ...of(parts[2])];
  if (node.type === 'ternary_expression') return [...of(parts[1]), ...of(parts[2])];
  if (node.type === 'identifier') return kindsOfName(tree.textOf(node), body, of);
  if (isMember(node) || isIndex(node)) return [sharedIn(node, body, isIndex(node)) ?? PART];
  const operator = tree.textOf(fieldOf(node, 'operator'));
  if (/^(or|\|\||\?\?)$/.test(operator)) return [...of(parts[0]).filter((kind) => kind !== NOTHING), ...of(parts[1])];
  if (/^([=!]==?|[<>]=?|!|instanceof)$/.test(operator)) return [FLAG];
  if (/^[+%]$/.test(operator) && parts.some((part) => of(part).includes(TEXT))) return [TEXT];
  if (!isCall(node)) return [OPAQUE];

  const callee = body.callees.get(node);
  if (callee) {
    const bound = bindingsOf(node, body, callee);
    return [...resultsOf(callee, depth + 1).keys()].flatMap((kind) =>
      kind.startsWith('argument ') ? of(bound.get(kind.slice('argument '.length))) : kind,
    );
  }
  const { name, receiver, passed } = partsOfCall(node, tree);
  const picked = receiver && PICKS.test(name) ? sharedIn(receiver, body, true) : undefined;
  if (picked !== undefined) return [picked];
  if (name === 'get' && passed.length === 2) return of(passed[1]).map((kind) => (kind === NOTHING ? OPAQUE : kind));
  return [lookUp(receiver ? BY_METHOD : BY_FUNCTION, name) ?? OPAQUE];
}

function kindsOfName(name: string, body: Body, of: (node: SyntaxNode) => string[]): string[] {
  const assigned = valuesOf(body, name).flatMap(of);
  // `found = None` before a search is seldom what comes back, and a test of the name keeps it in.
  const isTested = body.nodes.some(
    (node) => node.field === 'condition' && plainText(node, body.tree).split(/\W+/).includes(name),
  );
  const kinds = assigned.map((kind) =>
    kind === NOTHING && isTested && valuesOf(body, name).length > 1 ? OPAQUE : kind,
  );
  if (body.parameters.some((one) => one.name === name)) return [`argument ${name}`, ...kinds];
  if (kinds.length > 0) return kinds;
  return [MUTABLE.test(topLevelValue(body, name) ?? '') ? `shared ${name}` : OPAQUE];
}

/** An item of a table at the top of the file is shared too, if the table holds objects. */
function sharedIn(node: SyntaxNode, body: Body, isItem: boolean): string | undefined {
  const name = body.tree.textOf(rootOf(node));
  const table = isItem && valuesOf(body, name).length === 0 ? topLevelValue(body, name) : undefined;
  return table !== undefined && /^[[{][^]*(\bnew (?!RegExp)|[:,[]\s*[[{])/.test(table) ? `shared ${name}` : undefined;
}
