import { fieldOf, statementsOf, type SyntaxNode, type SyntaxTree } from '../../../repo/syntax-tree';
import { isCallable, LAMBDA_TYPES } from '../../../repo/definitions';
import { listOf } from '../../../support/text';
import { delegatesUnseen, type Body } from './bodies';
import { bare, holds, isCall, isIndex, partsOfCall, plainText, rootOf } from './nodes';
import { quoted, type Comparison, type Shift } from './shift';

const EVERYTHING = 'every error';
const CATCHES_ALL = /^(Exception|BaseException|Throwable|RuntimeException)$/;
const KINDS_OF: Record<string, RegExp> = {
  LookupError: /^(Key|Index)Error$/,
  ArithmeticError: /^(ZeroDivision|Overflow|FloatingPoint)Error$/,
  OSError: /^(IO|File\w+|Permission|Timeout|Connection\w*|\w+Directory)Error$/,
  ValueError: /^(Unicode\w*|JSONDecode)Error$/,
  ImportError: /^ModuleNotFoundError$/,
};
const THROWS = /^(raise|throw)_statement$/;

function covers(caught: ReadonlySet<string>, type: string): boolean {
  return [...caught].some((one) => one === EVERYTHING || one === type || KINDS_OF[one]?.test(type));
}

/** The types that the handlers around a node take, apart from those that they only pass on. */
export function caughtAround(node: SyntaxNode, tree: SyntaxTree): Set<string> {
  const caught = new Set<string>();
  for (let outer = node.parent; outer; outer = outer.parent) {
    if (isCallable(outer) && !LAMBDA_TYPES.has(outer.type)) break;
    if (!outer.type.startsWith('try_') || !holds(fieldOf(outer, 'body'), node)) continue;
    for (const handler of outer.children.filter(({ type }) => /^(except|catch)_clause$/.test(type))) {
      const block = statementsOf(handler).at(-1);
      const head = tree.source.text.slice(handler.start, block?.start);
      const last = tree.textOf(statementsOf(block).at(-1));
      const thrown = /^(?:raise|throw)\s*(\w*);?$/.exec(last)?.[1];
      const isWayOut = /\b(return|continue|break)\b/.test(tree.textOf(block));
      if (thrown !== undefined && head.includes(thrown) && !isWayOut) continue;
      const isTyped = /^(python|java)$/.test(tree.grammar);
      const types = isTyped ? (head.replace(/\sas\s[^]*|#.*/g, '').match(/\b_?[A-Z]\w*\b(?!\.)/g) ?? []) : [];
      for (const type of types.length > 0 ? types : [EVERYTHING])
        caught.add(CATCHES_ALL.test(type) ? EVERYTHING : type);
    }
  }
  return caught;
}

/** What it raises on purpose and does not catch itself, each with the place in it that leads there. */
function raisedBy({ nodes, tree, callees }: Body): Map<string, SyntaxNode> {
  const raised = new Map<string, SyntaxNode>();
  for (const node of nodes) {
    const [thrown] = THROWS.test(node.type) ? statementsOf(node).map(bare) : [];
    const name = thrown && (isCall(thrown) ? partsOfCall(thrown, tree).name : tree.textOf(thrown)).split('.').at(-1);
    const panics = isCall(node) && /^(go|rust)$/.test(tree.grammar) && partsOfCall(node, tree).name === 'panic';
    const callee = callees.get(node);
    const types = callee
      ? [...raisedBy(callee).keys()]
      : panics
        ? ['panic']
        : name && /^_?[A-Z]/.test(name)
          ? [name]
          : [];
    for (const type of types) if (!raised.has(type) && !covers(caughtAround(node, tree), type)) raised.set(type, node);
  }
  return raised;
}

interface Guarded {
  caught: Set<string>;
  at: SyntaxNode;
}

/** Each call and look-up, with the errors that are caught wherever it is made. */
function guardsOf({ nodes, tree, callees }: Body): Map<string, Guarded> {
  const guards = new Map<string, Guarded>();
  for (const node of nodes) {
    const isRead = isIndex(node) && node.field !== 'left' && rootOf(node).type === 'identifier';
    if (!isCall(node) && !isRead && !callees.has(node)) continue;
    const [callee, around] = [callees.get(node), caughtAround(node, tree)];
    const own = isRead ? `${plainText(statementsOf(node)[0], tree)}[…]` : `${partsOfCall(node, tree).name}(…)`;
    const inner = callee ? [...guardsOf(callee)].map(([name, { caught }]) => [name, [...caught]] as const) : [];
    for (const [name, caught] of [[own, []] as const, ...inner]) {
      const known = guards.get(name);
      const isFirstCaught = !known?.caught.size && around.size + caught.length > 0;
      guards.set(name, {
        caught: new Set([...(known?.caught ?? []), ...around, ...caught]),
        at: known && !isFirstCaught ? known.at : node,
      });
    }
  }
  return guards;
}

const named = (types: readonly string[]): string => (types.includes(EVERYTHING) ? EVERYTHING : listOf(quoted(types)));

export const errorShifts: Comparison = (before, after) => [
  ...raiseShifts(before, after),
  ...catchShifts(before, after),
];

function raiseShifts(before: Body, after: Body): Shift[] {
  const [then, now] = [raisedBy(before), raisedBy(after)];
  const [gone, fresh] = [
    [...then.keys()].filter((type) => !now.has(type)),
    [...now.keys()].filter((type) => !then.has(type)),
  ];
  const at = now.get(fresh[0] ?? '');
  if (gone.length === 0)
    return at && !delegatesUnseen(before, after) ? [{ says: `now raises ${named(fresh)}`, at }] : [];
  if (!at) return delegatesUnseen(after, before) ? [] : [{ says: `no longer raises ${named(gone)}` }];
  const breaks: Shift['breaks'] = (call, tree) => {
    const caught = caughtAround(call, tree);
    const stale = gone.find((type) => caught.has(type));
    return stale && !fresh.every((type) => covers(caught, type))
      ? `The handler for \`${stale}\` no longer matches`
      : undefined;
  };
  return [{ says: `now raises ${named(fresh)} in place of ${named(gone)}`, at, breaks }];
}

function catchShifts(before: Body, after: Body): Shift[] {
  const then = guardsOf(before);
  const changes = [...guardsOf(after)].flatMap(([name, { caught, at }]) => {
    const old = then.get(name)?.caught;
    if (!old) return [];
    const [wider, narrower] = [
      [...caught].filter((type) => !covers(old, type)),
      [...old].filter((type) => !covers(caught, type)),
    ];
    return { name, at, wider, narrower };
  });
  const widened = changes.filter(({ wider }) => wider.length > 0);
  const narrowed = changes.filter(({ narrower }) => narrower.length > 0);
  const from = (some: typeof changes): string => listOf(quoted(some.map(({ name }) => name)));
  return [
    ...widened
      .slice(0, 1)
      .map(({ at, wider }) => ({ says: `now also catches ${named(wider)} from ${from(widened)}`, at })),
    ...narrowed
      .slice(0, 1)
      .map(({ at, narrower }) => ({ says: `no longer catches ${named(narrower)} from ${from(narrowed)}`, at })),
  ];
}
