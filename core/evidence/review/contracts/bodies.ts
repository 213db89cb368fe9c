import type { Codebase } from '../../../repo/codebase';
import { definitionsOf, isCallable, type Definition } from '../../../repo/definitions';
import { parametersOf, type Parameter } from '../../../repo/signatures';
import type { SyntaxReader } from '../../../repo/syntax';
import { ancestorOf, fieldOf, type SyntaxNode, type SyntaxTree } from '../../../repo/syntax-tree';
import { isCall, nodesIn, partsOfAssignment, partsOfCall } from './nodes';

/** A function, with the functions of the repository that it calls. */
export interface Body {
  path: string;
  tree: SyntaxTree;
  definition: Definition & { callable: SyntaxNode };
  parameters: Parameter[];
  /** Those of its callbacks too. */
  nodes: SyntaxNode[];
  /** By the node of the call. */
  callees: Map<SyntaxNode, Body>;
}

/** One side of a patch. */
export interface World {
  codebase?: Codebase;
  syntax: SyntaxReader;
}

const DEEPEST = 2;
const MOST_CALLEES = 10;

/** A file's outermost functions. One that is only assigned or exported, as to `module.exports`, goes by that place. */
export function functionsOf(tree: SyntaxTree): Body['definition'][] {
  const named = new Map(definitionsOf(tree).map((one) => [one.callable, one]));
  return tree.nodes.flatMap((callable) => {
    if (!isCallable(callable) || ancestorOf(callable, isCallable)) return [];
    const { parent } = callable;
    const place =
      parent?.type === 'export_statement'
        ? 'default'
        : tree.textOf(fieldOf(parent, 'left') ?? fieldOf(parent, 'key') ?? fieldOf(callable, 'name'));
    const [line, endLine] = [tree.lineOf(callable), tree.endLineOf(callable)];
    const made = {
      name: place.split('.').at(-1) ?? '',
      fullName: place,
      kind: 'function' as const,
      node: callable,
      line,
      endLine,
      isPublic: true,
    };
    const definition = named.get(callable) ?? (place ? made : undefined);
    return definition ? { ...definition, callable } : [];
  });
}

export function bodyOf(path: string, tree: SyntaxTree, definition: Body['definition']): Body {
  const [parameters, nodes] = [parametersOf(definition, tree), nodesIn(definition.callable, true)];
  return { path, tree, definition, parameters, nodes, callees: new Map() };
}

/** Its calls, and the names that it hands to others, which may be functions for them to call. */
function sitesOf({ nodes, tree }: Body): { node: SyntaxNode; name: string; through?: string }[] {
  return nodes.flatMap((node) => {
    if (node.type === 'identifier' && /^argument/.test(node.parent?.type ?? ''))
      return { node, name: tree.textOf(node) };
    if (!isCall(node)) return [];
    const { name, receiver } = partsOfCall(node, tree);
    return { node, name, through: receiver && tree.textOf(receiver) };
  });
}

export function calledNames(body: Body): Set<string> {
  return new Set(sitesOf(body).map(({ name }) => name));
}

/** Whether it makes a call that the other side does not, and whose code was not found. */
export function delegatesUnseen(body: Body, other: Body): boolean {
  const known = calledNames(other);
  return sitesOf(body).some(({ node, name }) => isCall(node) && !known.has(name) && !body.callees.has(node));
}

/** Fills in its callees, apart from those with these names. */
export async function follow(body: Body, world: World, passedOver: ReadonlySet<string>, depth = 1): Promise<void> {
  const found = new Map<string, Body | undefined>();
  for (const { node: call, name, through } of sitesOf(body)) {
    if (body.callees.has(call) || passedOver.has(name) || name === body.definition.name) continue;
    const key = `${through ?? ''}.${name}`;
    if (!found.has(key) && body.callees.size < MOST_CALLEES) {
      const callee = await calleeOf(body, name, through, world);
      if (callee && depth < DEEPEST) await follow(callee, world, passedOver, depth + 1);
      found.set(key, callee);
    }
    const callee = found.get(key);
    if (callee) body.callees.set(call, callee);
  }
}

async function calleeOf(
  from: Body,
  name: string,
  through: string | undefined,
  { codebase, syntax }: World,
): Promise<Body | undefined> {
  const { owner } = from.definition;
  const isOwn = through === undefined ? from.tree.grammar === 'java' : /^(self|cls|this|Self)$/.test(through);
  if ((through !== undefined && !isOwn) || isLocal(from, through ?? name, isOwn)) return undefined;
  const pick = (tree: SyntaxTree | undefined, wanted: string): Body['definition'] | undefined => {
    const all = definitionsOf(tree ?? from.tree).filter(
      (one) => one.name === wanted && one.owner === (isOwn ? owner : undefined),
    );
    const [only] = all;
    return tree && all.length === 1 && only?.callable ? { ...only, callable: only.callable } : undefined;
  };
  let [path, tree, wanted]: [string, SyntaxTree | undefined, string] = [from.path, from.tree, name];
  const entry =
    isOwn || pick(tree, name) ? undefined : codebase?.file(path)?.imports.find(({ local }) => local === name);
  if (entry) {
    const file = codebase?.file(codebase.resolve(path, entry.from) ?? '');
    if (!file) return undefined;
    [path, tree] = [file.path, (await syntax.parse(file.path, file, [])).tree];
    wanted = /^(\*|default)$/.test(entry.imported) ? name : entry.imported;
  }
  let definition = pick(tree, wanted);
  if (tree && definition && !definition.callable.whole) {
    ({ tree } = await syntax.parse(path, tree.source, [[definition.line, definition.endLine]]));
    definition = pick(tree, wanted);
  }
  return tree && definition && bodyOf(path, tree, definition);
}

function isLocal(body: Body, name: string, isOwn: boolean): boolean {
  return !isOwn && (body.parameters.some((one) => one.name === name) || valuesOf(body, name).length > 0);
}

const knownValues = new WeakMap<Body, Map<string, SyntaxNode[]>>();

/** All that a function assigns to a local name. */
export function valuesOf(body: Body, name: string): readonly SyntaxNode[] {
  let byName = knownValues.get(body);
  if (!byName) {
    knownValues.set(body, (byName = new Map<string, SyntaxNode[]>()));
    for (const node of body.nodes) {
      const { target, value, isUpdate } = partsOfAssignment(node) ?? {};
      if (!target || !value || isUpdate) continue;
      const text = body.tree.textOf(target);
      byName.set(text, [...(byName.get(text) ?? []), value]);
    }
  }
  return byName.get(name) ?? [];
}

/** The text of a top-level variable's value. Outside the focus that is all there is of it. */
export function topLevelValue({ tree }: Body, name: string): string | undefined {
  const { node } = definitionsOf(tree).find((one) => one.kind === 'variable' && one.name === name) ?? {};
  const value = fieldOf(node, 'right') ?? fieldOf(node, 'value');
  return value && tree.textOf(value);
}

/** The parameter of a callee that each argument goes to. */
export function bindingsOf(call: SyntaxNode, caller: Body, callee: Body): Map<string, SyntaxNode> {
  return new Map(
    partsOfCall(call, caller.tree).passed.flatMap((passed, at): [string, SyntaxNode][] => {
      const isNamed = passed.type === 'keyword_argument';
      const name = isNamed ? caller.tree.textOf(fieldOf(passed, 'name')) : callee.parameters[at]?.name;
      return name === undefined ? [] : [[name, (isNamed && fieldOf(passed, 'value')) || passed]];
    }),
  );
}
