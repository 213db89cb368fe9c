import { fieldOf, statementsOf, type SyntaxNode } from '../../../repo/syntax-tree';
import { topLevelValue, valuesOf, type Body } from './bodies';
import { bare, isCall, isIndex, isMember, partsOfAssignment, partsOfCall, plainText } from './nodes';
import type { Comparison, Shift } from './shift';

const NOTHING = /^(None|null|undefined|nil)$/;
const LITERAL = /^(-?[\d._]+|"[^"]*"|[Tt]rue|[Ff]alse)$/;
const FALSY = /^(0|""|[Ff]alse)$/;
const [MISSING, EMPTY, ABSENT] = ['missing', 'falsy', 'absent'];

interface Fact {
  value: string;
  at: SyntaxNode;
}
type Facts = Map<string, Fact[]>;

/** Its own, and those of its callees at the places of their calls. */
function gathered(body: Body, read: (node: SyntaxNode, body: Body) => [subject: string, value: string][]): Facts {
  const facts: Facts = new Map();
  for (const at of body.nodes) {
    const callee = body.callees.get(at);
    const inner = [...(callee ? gathered(callee, read) : [])].flatMap(([subject, all]) =>
      all.map(({ value }) => [subject, value] as const),
    );
    for (const [subject, value] of [...read(at, body), ...inner])
      facts.set(subject, [...(facts.get(subject) ?? []), { value, at }]);
  }
  return facts;
}

function operatorOf(node: SyntaxNode, { tree }: Body): string {
  const [left, right] = statementsOf(node);
  return left && right && /binary|boolean|comparison/.test(node.type)
    ? tree.source.text.slice(left.end, right.start).trim()
    : '';
}

/** A constant stands for its value. */
function constantOf(node: SyntaxNode | undefined, body: Body): string {
  const text = plainText(node, body.tree);
  const isOwn = valuesOf(body, text).length > 0 || body.parameters.some(({ name }) => name === text);
  return (isOwn ? undefined : topLevelValue(body, text)?.replaceAll("'", '"')) ?? text;
}

/** How a node asks whether something is there. */
function presenceTests(node: SyntaxNode, body: Body): [string, string][] {
  const { tree } = body;
  const [operator, [left, right]] = [operatorOf(node, body), statementsOf(node).map(bare)];
  const subjectOf = (own: SyntaxNode | undefined): string => {
    const [value, ...others] = own?.type === 'identifier' ? valuesOf(body, tree.textOf(own)) : [];
    const source = value && others.length === 0 && isCall(value) ? value : own;
    const { name, receiver, passed } = source && isCall(source) ? partsOfCall(source, tree) : { passed: [] };
    return name === 'get' && passed.length === 1
      ? `${plainText(receiver, tree)}[${plainText(passed[0], tree)}]`
      : plainText(own, tree);
  };
  if (/^(is( not)?|[=!]==?)$/.test(operator) && NOTHING.test(tree.textOf(right))) return [[subjectOf(left), MISSING]];
  if (operator === '??') return [[subjectOf(left), MISSING]];
  if (/^(not )?in$/.test(operator)) return [[`${plainText(right, tree)}[${plainText(left, tree)}]`, ABSENT]];
  const call = isCall(node) ? partsOfCall(node, tree) : undefined;
  if (call?.name === 'has') return [[`${plainText(call.receiver, tree)}[${plainText(call.passed[0], tree)}]`, ABSENT]];

  let outer = node;
  while (outer.parent?.type === 'parenthesized_expression') outer = outer.parent;
  const { parent } = outer;
  const joins = (one: SyntaxNode | undefined): boolean => !!one && /^(and|or|&&|\|\|)$/.test(operatorOf(one, body));
  const isTested =
    outer.field === 'condition' ||
    parent?.type === 'not_operator' ||
    (parent?.type === 'unary_expression' && tree.textOf(parent).startsWith('!')) ||
    (parent?.type === 'conditional_expression' && statementsOf(parent)[1] === outer) ||
    (joins(parent) &&
      (outer.field === 'left' || parent?.field === 'condition' || parent?.parent?.field === 'condition'));
  const isValue = node.type === 'identifier' || isMember(node) || isIndex(node) || call?.name === 'get';
  return isTested && isValue && /^(python|\w+script|tsx)$/.test(tree.grammar) ? [[subjectOf(node), EMPTY]] : [];
}

/** Where a comparison draws its line. `a < b` and `a >= b` draw the same one, and so do `n < 3` and `n <= 2`. */
function bounds(node: SyntaxNode, body: Body): [string, string][] {
  const operator = operatorOf(node, body);
  if (!/^[<>]=?$/.test(operator) || statementsOf(node).length !== 2) return [];
  const [left = '', right = ''] = statementsOf(node).map((side) => constantOf(side, body));
  const isNumber = (text: string): boolean => /^-?\d+$/.test(text);
  const isSwapped = isNumber(left) || (!isNumber(right) && left > right);
  const [subject, limit] = isSwapped ? [right, left] : [left, right];
  const isBelow = /^(<|>=)$/.test(operator) !== isSwapped;
  return [
    isNumber(limit)
      ? [subject, String(Number(limit) + (isBelow ? -0.5 : 0.5))]
      : [`${subject}\` and \`${limit}`, String(isBelow)],
  ];
}

/** What stands in for a value that is not given. */
function defaults(node: SyntaxNode, body: Body): [string, string][] {
  const { tree } = body;
  const [left, right] = statementsOf(node);
  const pair = (subject: string, value: SyntaxNode | undefined): [string, string][] =>
    LITERAL.test(constantOf(value, body))
      ? [[/([\w$]+)\W*$/.exec(subject)?.[1] ?? subject, constantOf(value, body)]]
      : [];
  const isName = !!left && (bare(left).type === 'identifier' || isMember(bare(left)));
  if (node.type === 'object_assignment_pattern' || (isName && /^(or|\|\||\?\?)$/.test(operatorOf(node, body))))
    return pair(tree.textOf(left), right);
  const call = isCall(node) ? partsOfCall(node, tree) : undefined;
  if (call && /^(get|pop|setdefault)$/.test(call.name) && call.passed[0]?.type === 'string')
    return pair(tree.textOf(call.passed[0]), call.passed[1]);
  const { target, value } = partsOfAssignment(node) ?? {};
  const guard = node.parent?.parent?.parent;
  const name = tree.textOf(target);
  const isFillingIn =
    guard?.type === 'if_statement' &&
    new RegExp(`^(not |!)@$|^@ (is|===?) (None|null|undefined)$`).test(
      plainText(fieldOf(guard, 'condition'), tree).replace(name, '@'),
    );
  return target && isFillingIn && node.parent?.parent?.field === 'consequence' ? pair(name, value) : [];
}

/** For each subject on both sides: one thing that it no longer has, and one that it has instead. */
function exchanged(then: Facts, now: Facts): { subject: string; old: string; fresh: Fact }[] {
  return [...now].flatMap(([subject, facts]) => {
    const earlier = then.get(subject)?.map(({ value }) => value) ?? [];
    const count = (values: readonly string[], wanted: string): number =>
      values.filter((value) => value === wanted).length;
    const values = facts.map(({ value }) => value);
    const old = earlier.find((value) => !values.includes(value));
    const fresh = facts.findLast(({ value }) => count(values, value) > count(earlier, value));
    return old !== undefined && fresh ? { subject, old, fresh } : [];
  });
}

const MEANINGS: Record<string, string> = {
  [`${MISSING} ${EMPTY}`]: 'now takes a `$` that is 0, empty or false for a missing one',
  [`${EMPTY} ${MISSING}`]: 'no longer takes a `$` that is 0, empty or false for a missing one',
  [`${ABSENT} ${MISSING}`]: 'now takes a `$` that holds nothing for one that is not there',
  [`${ABSENT} ${EMPTY}`]: 'now takes a `$` that is 0, empty or false for one that is not there',
};

export const edgeShifts: Comparison = (before, after) => {
  const changes = (read: typeof bounds): ReturnType<typeof exchanged> =>
    exchanged(gathered(before, read), gathered(after, read));
  const [oldDefaults, oldText] = [gathered(before, defaults), before.tree.textOf(before.definition.callable)];
  // An option that had no default was falsy when it was left out.
  const newDefaults = [...gathered(after, defaults)].flatMap(([name, [first]]): Shift | [] =>
    first &&
    first.at.type === 'object_assignment_pattern' &&
    !oldDefaults.has(name) &&
    !FALSY.test(first.value) &&
    oldText.includes(`.${name}`) &&
    !oldText.includes(first.value)
      ? { says: `now takes \`${name}\` to be \`${first.value}\` when it is left out`, at: first.at }
      : [],
  );
  return [
    ...changes(presenceTests).flatMap(({ subject, old, fresh }) => {
      const says = MEANINGS[`${old} ${fresh.value}`]?.replace('$', () => subject);
      return says === undefined ? [] : { says, at: fresh.at };
    }),
    ...changes(bounds).map(({ subject, fresh }) => ({
      says: `draws the line for \`${subject}\` in another place`,
      at: fresh.at,
    })),
    ...changes(defaults).map(({ subject, old, fresh }) => ({
      says: `now takes \`${subject}\` to be \`${fresh.value}\` when it is left out, and not \`${old}\``,
      at: fresh.at,
    })),
    ...newDefaults,
    ...parameterShifts(before, after),
  ];
};

function parameterShifts(before: Body, after: Body): Shift[] {
  const valueIn = (body: Body, text = ''): string => topLevelValue(body, text)?.replaceAll("'", '"') ?? text;
  return after.parameters.flatMap(({ name, defaultValue }) => {
    const [old, now] = [
      valueIn(before, before.parameters.find((one) => one.name === name)?.defaultValue),
      valueIn(after, defaultValue),
    ];
    return old !== now && LITERAL.test(old) && LITERAL.test(now)
      ? {
          says: `now takes \`${name}\` to be \`${now}\` when it is left out, and not \`${old}\``,
          at: after.definition.callable,
        }
      : [];
  });
}
