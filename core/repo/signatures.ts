import type { Definition } from './definitions';
import { fieldOf, statementsOf, type SyntaxNode, type SyntaxTree } from './syntax-tree';

export interface Parameter {
  name: string;
  optional: boolean;
  defaultValue?: string;
  /** Takes any further positional, or named, arguments. */
  rest?: 'positional' | 'named';
  namedOnly: boolean;
}

export interface Call {
  name: string;
  line: number;
  endLine: number;
  positional: number;
  named: string[];
  /** It unpacks a list or map, so its arguments cannot be counted. */
  spreads: boolean;
  /** What stands before the name, such as `self` or `Cart`. */
  receiver: string;
}

const CALL_TYPES =
  /^(call|(call|new|invocation|object_creation|(function|member|scoped)_call)_expression|method_invocation)$/;

function parameterListOf(callable: SyntaxNode | undefined): SyntaxNode | undefined {
  let holder = callable;
  while (holder && !fieldOf(holder, 'parameters')) holder = fieldOf(holder, 'declarator');
  return fieldOf(holder, 'parameters');
}

export function signatureText({ callable }: Definition, tree: SyntaxTree): string {
  const text = tree.textOf(parameterListOf(callable) ?? fieldOf(callable, 'parameter'));
  return `(${text
    .replace(/\s(#|\/\/) .*/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^\( ?|,? ?\)$/g, '')})`;
}

/** The parameters that a caller passes, so without `self`. The definition must be in the tree's focus. */
export function parametersOf(definition: Definition, tree: SyntaxTree): Parameter[] {
  const list = parameterListOf(definition.callable);
  const nodes = list
    ? statementsOf(list)
    : (definition.callable?.children.filter(({ field }) => field === 'parameter') ?? []);
  const parameters: Parameter[] = [];
  let namedOnly = false;
  for (const node of nodes) {
    const text = tree.textOf(node);
    namedOnly ||= text === '*';
    if (/^(\*|\/|void|this\b.*)$/s.test(text) || /^(self|block|attribute)_(parameter|item)$/.test(node.type)) continue;
    const isScript = tree.grammar === 'python' || tree.grammar === 'ruby';
    const rest =
      isScript && text.startsWith('**')
        ? 'named'
        : (isScript && text.startsWith('*')) || /^[^=({]*\.\.\.|^params /.test(text)
          ? 'positional'
          : undefined;
    const equals = node.children.findIndex((child) => child.type === '=');
    const value =
      equals === -1 ? (fieldOf(node, 'value') ?? fieldOf(node, 'default_value')) : node.children[equals + 1];
    const names = node.children.filter(({ field }) => /^(name|pattern|left|declarator)$/.test(field ?? ''));
    for (const name of names.length ? names : [statementsOf(node).at(isScript ? 0 : -1) ?? node]) {
      parameters.push({
        name: /[\w$]+/.exec(tree.textOf(name))?.[0] ?? '',
        optional: value !== undefined || rest !== undefined || node.type === 'optional_parameter',
        defaultValue: value && tree.textOf(value).replace(/\s+/g, '').replaceAll("'", '"'),
        rest,
        namedOnly: namedOnly || node.type === 'keyword_parameter',
      });
    }
    namedOnly ||= isScript && rest === 'positional';
  }
  const takesSelf =
    tree.grammar === 'python' && definition.owner && !/@staticmethod/.test(decoratorsOf(definition, tree));
  return takesSelf && !parameters[0]?.rest ? parameters.slice(1) : parameters;
}

/** Whatever stands on the lines of a definition before the definition proper. */
export function decoratorsOf({ node, line }: Definition, tree: SyntaxTree): string {
  return tree.source.text.slice(tree.source.startOf(line), node.start);
}

/** The calls in the tree's focus. */
export function callsOf(tree: SyntaxTree): Call[] {
  return tree.nodes.flatMap((node) => {
    const list =
      CALL_TYPES.test(node.type) && node.whole
        ? (fieldOf(node, 'arguments') ?? node.children.find(({ type }) => type === 'arguments'))
        : undefined;
    if (!list || !/^argument/.test(list.type)) return [];
    const callee = tree.source.text.slice(Math.max(node.start, list.start - 200), list.start);
    const found = /(?:([\w$)\]>"'?]+)\s*(?:\??\.|->|::)\s*)?([\w$]+[?!]?)\s*(?:(?:::)?<[^()]*>)?\s*$/d.exec(callee);
    if (!found?.[2]) return [];
    const passed = statementsOf(list).filter(({ type }) => type !== 'block_argument');
    const nameOf = (argument: SyntaxNode): string =>
      /^(keyword_argument|pair|argument)$/.test(argument.type)
        ? tree.textOf(fieldOf(argument, 'name') ?? fieldOf(argument, 'key'))
        : '';
    const named = passed.map(nameOf).filter(Boolean);
    return {
      name: found[2],
      line: tree.source.lineAt(list.start - callee.length + (found.indices?.[2]?.[0] ?? 0)),
      endLine: tree.endLineOf(node),
      positional: passed.filter(({ type }) => !/^(dictionary|hash)_splat/.test(type)).length - named.length,
      named,
      spreads: passed.some(
        (argument) => /splat|spread|variadic/.test(argument.type) || tree.textOf(argument).startsWith('...'),
      ),
      receiver: found[1] ?? '',
    };
  });
}

/** Why a call does not fit these parameters, or undefined if it does. */
export function misfit(call: Call, parameters: readonly Parameter[]): string | undefined {
  const byPosition = parameters.filter(({ rest, namedOnly }) => !rest && !namedOnly);
  const takesAny = (rest: Parameter['rest']): boolean => parameters.some((parameter) => parameter.rest === rest);
  if (call.positional > byPosition.length && !takesAny('positional') && !call.spreads)
    return 'passes too many arguments';
  const unknown = call.named.find((name) => !parameters.some((parameter) => parameter.name === name));
  if (unknown !== undefined && !takesAny('named')) return `passes \`${unknown}\`, which is gone`;
  const missing = parameters.find((parameter) => !parameter.optional && !passes(call, parameter, parameters));
  return missing && !call.spreads ? `does not pass \`${missing.name}\`` : undefined;
}

export function passes(call: Call, parameter: Parameter, parameters: readonly Parameter[]): boolean {
  return (
    call.named.includes(parameter.name) || (!parameter.namedOnly && parameters.indexOf(parameter) < call.positional)
  );
}
