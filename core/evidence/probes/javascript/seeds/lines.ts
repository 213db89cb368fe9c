import type { Node } from '@babel/types';
import { codeOf, edited, endOf, isFunction, startOf, walk } from '../syntax';
import { literalText } from './stated';

const LONGEST_INLINED = 160;

/** A statement, without the assertion around it. */
export interface Line {
  node: Node;
  declares: string[];
  uses: string[];
}

/** The last line, and those before it that make or may change what it uses. */
export function needed(lines: readonly Line[]): Line[] {
  const declared = new Set(lines.flatMap(({ declares }) => declares));
  const isConstant = ({ node }: Line): boolean =>
    node.type === 'VariableDeclaration'
      ? node.kind === 'const' &&
        node.declarations.every(({ init }) => init && (/Literal$/.test(init.type) || isFunction(init)))
      : true;
  const changeable = new Set(lines.filter((line) => !isConstant(line)).flatMap(({ declares }) => declares));
  const wanted = new Set<string>();
  const kept: Line[] = [];
  for (const line of lines.toReversed()) {
    const mayChange = !/^(Identifier|MemberExpression|BinaryExpression|FunctionDeclaration)$/.test(line.node.type);
    const isNeeded =
      kept.length === 0 ||
      line.declares.some((name) => wanted.has(name)) ||
      (mayChange && line.uses.some((name) => wanted.has(name) && changeable.has(name)));
    if (!isNeeded) continue;
    kept.unshift(line);
    for (const name of line.declares) wanted.delete(name);
    for (const name of line.uses) if (declared.has(name)) wanted.add(name);
  }
  return kept;
}

/** A variable that is read once is written in its place, so that a call shows its arguments. */
export function shortened(text: string, lines: readonly Line[]): string[] {
  const values = new Map<string, string>();
  const codes: string[] = [];
  for (const [index, { node, declares }] of lines.entries()) {
    const withValues = (root: Node): string => {
      const edits = placesOf(root, [...values.keys()]).map(({ name, node: place, isBare }) => {
        const value = values.get(name) ?? '';
        return [
          startOf(place),
          endOf(place),
          isBare || /^[\w$.]+\(.*\)$|^["'[]/s.test(value) ? value : `(${value})`,
        ] as [number, number, string];
      });
      return edited(text, edits, startOf(root), endOf(root));
    };
    const [only, ...others] = node.type === 'VariableDeclaration' ? node.declarations : [];
    const later = lines.slice(index + 1);
    const places = later.flatMap((line) => placesOf(line.node, declares));
    const init = only?.id.type === 'Identifier' && others.length === 0 ? only.init : undefined;
    const value = init
      ? withValues(init).replace(
          /\s*\n\s*/g,
          codeOf(text, init).includes('//') || /[`;]|=> \{/.test(codeOf(text, init)) ? '$&' : ' ',
        )
      : '';
    const isMovable = init && (literalText(init) !== undefined || isFunction(init) || later.length === 1);
    if (isMovable && places.length === 1 && places[0]?.isPlain && value.length <= LONGEST_INLINED)
      values.set(declares[0] ?? '', value);
    else {
      const code = withValues(node);
      const isExpression = !/(Statement|Declaration)$/.test(node.type);
      codes.push(
        isExpression
          ? `${/^(\{|function\b|class\b)/.test(code) ? `(${code})` : code};`
          : code.replace(/(?<![;}])$/, ';'),
      );
      for (const name of declares) values.delete(name);
    }
  }
  return codes;
}

function placesOf(
  root: Node,
  names: readonly string[],
): { name: string; node: Node; isPlain: boolean; isBare: boolean }[] {
  const places: ReturnType<typeof placesOf> = [];
  const inner: Node[] = [];
  walk(root, (node, parent, key = '') => {
    if (isFunction(node) || /^(For|While)/.test(node.type)) inner.push(node);
    const isLabel = /^(key|property)$/.test(key) && !(parent && 'computed' in parent && parent.computed);
    if (node.type !== 'Identifier' || !names.includes(node.name) || isLabel) return;
    const isRepeated = inner.some((one) => startOf(one) <= startOf(node) && endOf(node) <= endOf(one));
    const isShorthand = parent?.type === 'ObjectProperty' && parent.shorthand;
    const isPlain = !isRepeated && !isShorthand && !/^(left|id)$/.test(key) && parent?.type !== 'UpdateExpression';
    places.push({ name: node.name, node, isPlain, isBare: !parent || /^(arguments|elements|value|init)$/.test(key) });
  });
  return places;
}
