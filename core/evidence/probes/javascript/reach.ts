import type { Node } from '@babel/types';
import { REACH } from './runner/protocol';
import { edited, endOf, isFunction, startOf, tryParse, walk, type Edit } from './syntax';

/** A file's text with a call before the statement that holds each of these lines. No line moves. */
export function withReachMarks(path: string, text: string, lines: readonly number[]): string | undefined {
  const file = tryParse(text);
  if (!file) return undefined;
  const around = new Map<number, { node: Node; wrapping: [string, string, string] }>();
  const inside = (root: Node): void =>
    walk(root, (node, parent, key = '') => {
      const own = lines.filter((line) => node.loc && node.loc.start.line <= line && line <= node.loc.end.line);
      const wrapping = parent && wrappingOf(node, parent, key);
      // A line is reached as soon as the first thing that starts on it is.
      for (const line of own)
        if (wrapping && around.get(line)?.node.loc?.start.line !== line) around.set(line, { node, wrapping });
      return own.length > 0;
    });
  walk(file.program, (node) => {
    if (isFunction(node)) inside(node);
    return !isFunction(node);
  });
  const edits: Edit[] = [];
  const places = new Map([...around.values()].map(({ node, wrapping }) => [node, wrapping]));
  for (const [node, [open, between, close]] of [...places].sort(([a], [b]) => startOf(a) - startOf(b))) {
    const names = [...around].flatMap(([line, place]) => (place.node === node ? `${path}:${line}` : []));
    edits.push([startOf(node), startOf(node), `${open}globalThis.${REACH}?.(${JSON.stringify(names)})${between}`]);
    edits.unshift([endOf(node), endOf(node), close]);
  }
  return edited(text, edits);
}

function wrappingOf(node: Node, parent: Node, key: string): [string, string, string] | undefined {
  if (node.type === 'BlockStatement' || !/^(body|consequent|alternate)$/.test(key)) return undefined;
  if (parent.type === 'BlockStatement' || parent.type === 'SwitchCase') return [';', ';', ''];
  if (parent.type === 'ArrowFunctionExpression' || parent.type === 'ConditionalExpression') return ['(', ', ', ')'];
  return /^(If|For\w*|While|DoWhile)Statement$/.test(parent.type) ? ['{', ';', '}'] : undefined;
}
