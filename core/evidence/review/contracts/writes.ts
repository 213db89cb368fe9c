import { definitionsOf } from '../../../repo/definitions';
import { decoratorsOf } from '../../../repo/signatures';
import { ancestorOf, fieldOf, statementsOf, type SyntaxNode } from '../../../repo/syntax-tree';
import { bindingsOf, topLevelValue, valuesOf, type Body } from './bodies';
import { bare, holds, isCall, isIndex, isMember, partsOfAssignment, partsOfCall, plainText, rootOf } from './nodes';
import type { Comparison } from './shift';

const MUTATES =
  /^(append|extend|insert|remove|pop|popitem|clear|sort|reverse|update|setdefault|add|discard|push|shift|unshift|splice|fill|set|delete|put|addAll|putAll)$/;
const MUTATES_ITS_FIRST =
  /^(setattr|delattr|shuffle|heap\w+|insort\w*|assign|defineProperty|Ints|Strings|Slice|delete)$/;
const MEMOIZES = /@[\w.]*\b(lru_cache|cache|cached\w*|memoi[sz]e\w*)\b/;

/** The object that a node changes, as it is written. `a.b` for `a.b.c = 1` and for `a.b.append(1)`. */
function changedBy(node: SyntaxNode, { tree }: Body): SyntaxNode | undefined {
  const isRemoval =
    /^(delete_statement|update_expression|inc_statement)$/.test(node.type) ||
    (node.type === 'unary_expression' && tree.textOf(node).startsWith('delete '));
  const target = isRemoval ? statementsOf(node)[0] : partsOfAssignment(node)?.target;
  if (target) return isMember(target) || isIndex(target) ? statementsOf(target)[0] : undefined;
  if (!isCall(node)) return undefined;
  const { name, receiver, passed } = partsOfCall(node, tree);
  if (MUTATES_ITS_FIRST.test(name) && /^(|Object|random|heapq|bisect|sort)$/.test(tree.textOf(receiver)))
    return passed[0];
  // Values that never change have methods of these names too, and their results are then used.
  const isForItsEffect =
    node.parent?.type === 'expression_statement' || /^(sort|reverse|pop|shift|splice|setdefault)$/.test(name);
  return MUTATES.test(name) && isForItsEffect ? receiver : undefined;
}

/** The names of the objects from outside that an expression may be, or be part of. */
function originsOf(node: SyntaxNode, body: Body, depth = 0): string[] {
  const root = rootOf(node);
  const { tree, definition } = body;
  if (root.type !== 'identifier' || depth > 2) {
    const isChoice = /^(or|\|\||\?\?)$/.test(tree.textOf(fieldOf(root, 'operator')));
    return isChoice
      ? statementsOf(root)
          .slice(0, 1)
          .flatMap((part) => originsOf(part, body, depth + 1))
      : [];
  }
  const name = tree.textOf(root);
  const earlier = valuesOf(body, name).filter((value) => value.end <= node.start);
  const isRebound = earlier.some((value) => {
    const block = ancestorOf(value, ({ type }) => type.endsWith('block'));
    return holds(block, node) && holds(definition.callable, block ?? value);
  });
  const isLocal = isRebound || (!body.parameters.some((one) => one.name === name) && earlier.length > 0);
  return [...(isLocal ? [] : [name]), ...earlier.flatMap((value) => originsOf(value, body, depth + 1))];
}

function changesIn(body: Body): { changed: SyntaxNode; at: SyntaxNode }[] {
  return body.nodes.flatMap((at) => {
    const callee = body.callees.get(at);
    const bound = callee && bindingsOf(at, body, callee);
    const objects = callee ? [...mutatedBy(callee).keys()].map((name) => bound?.get(name)) : [changedBy(at, body)];
    return objects.flatMap((changed) => (changed ? { changed, at } : []));
  });
}

function mutatedBy(body: Body): Map<string, SyntaxNode> {
  const names = new Set(body.parameters.filter(({ rest }) => !rest).map(({ name }) => name));
  const { grammar } = body.tree;
  // Rust says so in the signature. In Go a struct is copied, so only what is indexed or pointed to counts.
  const reaches = (name: string, at: SyntaxNode): boolean =>
    grammar !== 'rust' &&
    (grammar !== 'go' ||
      body.tree.textOf(at).includes('[') ||
      isCall(at) ||
      body.tree.textOf(fieldOf(body.definition.callable, 'parameters')).includes(`${name} *`));
  const found = changesIn(body).flatMap(({ changed, at }) =>
    originsOf(changed, body).flatMap((name) => (names.has(name) && reaches(name, at) ? [[name, at] as const] : [])),
  );
  return new Map(found.reverse());
}

/** What it writes that outlives the call and is not the state of one object. */
function sharedWritesOf(body: Body): Map<string, SyntaxNode> {
  const { tree, nodes, parameters, definition } = body;
  const isShared = (name: string): boolean =>
    !parameters.some((one) => one.name === name) &&
    (name === 'cls' ||
      topLevelValue(body, name) !== undefined ||
      definitionsOf(tree).some((one) => one.kind === 'class' && one.name === name));
  const declared = nodes.flatMap((node) =>
    node.type === 'global_statement' ? statementsOf(node).map((one) => tree.textOf(one)) : [],
  );
  const writes = nodes.flatMap((node): (readonly [string, SyntaxNode])[] => {
    const callee = body.callees.get(node);
    if (callee) return [...sharedWritesOf(callee).keys()].map((name) => [name, node]);
    const name = tree.textOf(partsOfAssignment(node)?.target);
    const isDeclaration = (one: SyntaxNode): boolean =>
      /declara/.test(one.type) && tree.textOf(partsOfAssignment(one)?.target) === name;
    const rebinds =
      tree.grammar === 'python'
        ? declared.includes(name)
        : /^\w+$/.test(name) && isShared(name) && !nodes.some(isDeclaration);
    if (rebinds) return [[name, node]];
    const changed = changedBy(node, body);
    const ofClass = changed && /^(type\(self\)|self\.__class__|this\.constructor)/.exec(tree.textOf(changed))?.[0];
    return (ofClass ? [ofClass] : changed ? originsOf(changed, body).filter(isShared) : []).map((one) => [one, node]);
  });
  const memo = MEMOIZES.exec(decoratorsOf(definition, tree))?.[1];
  return new Map([...writes.reverse(), ...(memo === undefined ? [] : [['@cache', definition.callable] as const])]);
}

/** Attributes that it fills once, and gives back ever after. */
function cachesOf({ nodes, tree, definition }: Body): Map<string, SyntaxNode> {
  const returned = nodes
    .filter(({ type }) => type === 'return_statement')
    .map((node) => plainText(statementsOf(node)[0], tree));
  const caches = nodes.flatMap((node) => {
    const { target } = partsOfAssignment(node) ?? {};
    const place = plainText(target, tree);
    if (!target || !/^(self|this)\./.test(place)) return [];
    const name = isIndex(target) ? plainText(statementsOf(target)[0], tree) : place;
    const isOnce =
      /(\?\?|\|\|)=/.test(tree.textOf(fieldOf(node, 'operator'))) ||
      nodes.some(
        (one) =>
          one.field === 'condition' &&
          one.start < node.start &&
          plainText(one, tree).includes(name.replace(/^\w+\./, '')),
      );
    const isGivenBack =
      returned.some((text) => text.startsWith(name)) ||
      (node.parent && bare(node.parent).parent?.type === 'return_statement');
    return isOnce && isGivenBack && !/^(__init__|constructor)$/.test(definition.name) ? [[name, node] as const] : [];
  });
  return new Map(caches);
}

export const mutationShifts: Comparison = (before, after) => {
  const then = mutatedBy(before);
  const placeOf = ({ parameters }: Body, name: string): number => parameters.findIndex((one) => one.name === name);
  return [...mutatedBy(after)]
    .filter(([name]) => placeOf(before, name) !== -1 && !then.has(name))
    .map(([name, at]) => ({
      says: `now changes its argument \`${name}\`, which its caller will see`,
      at,
      // An object that is handed over to be worked on is another matter than data.
      excusedBy: changesData(at, after) ? /\b(in[- ]?place|mutat\w+|modif\w+)\b/i : undefined,
    }));
};

function changesData(at: SyntaxNode, body: Body): boolean {
  const changed = changedBy(at, body);
  return (
    !!changed &&
    bare(changed).type === 'identifier' &&
    (isCall(at)
      ? !/^(set|add|delete|remove|setattr)$/.test(partsOfCall(at, body.tree).name)
      : isIndex(partsOfAssignment(at)?.target ?? at))
  );
}

export const stateShifts: Comparison = (before, after) => {
  const then = new Map([...sharedWritesOf(before), ...cachesOf(before)]);
  const excusedBy = /\b(cach|memoi[sz]|global|regist|shared|once\b|singleton|lazy|lazily)/i;
  const says = (name: string): string =>
    name === '@cache'
      ? 'now keeps its results, and gives the same object again'
      : `now writes to \`${name}\`, which later calls will see`;
  return [...sharedWritesOf(after), ...cachesOf(after)]
    .filter(([name]) => !then.has(name) && !before.tree.textOf(before.definition.callable).includes(`${name} =`))
    .map(([name, at]) => ({ says: says(name), at, excusedBy }));
};
