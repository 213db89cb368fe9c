import type { Node } from '@babel/types';
import { describe } from '../runner/describe';
import { bare, tryParse } from '../syntax';

const NAMED: Record<string, unknown> = { undefined, NaN, Infinity };

function valueOf(node: Node): unknown {
  if (/^(String|Numeric|Boolean)Literal$/.test(node.type) && 'value' in node) return node.value;
  if (node.type === 'NullLiteral') return null;
  if (node.type === 'Identifier' && Object.hasOwn(NAMED, node.name)) return NAMED[node.name];
  if (node.type === 'UnaryExpression' && node.operator === '-') return -Number(valueOf(node.argument));
  if (node.type === 'TemplateLiteral' && node.quasis.length === 1) return node.quasis[0]?.value.cooked;
  if (node.type === 'ArrayExpression' && !node.elements.includes(null)) return (node.elements as Node[]).map(valueOf);
  if (node.type !== 'ObjectExpression') throw new TypeError('It is not plain data.');
  return Object.fromEntries(
    node.properties.map((one) => {
      if (one.type !== 'ObjectProperty' || one.computed) throw new TypeError('It is not plain data.');
      return [one.key.type === 'Identifier' ? one.key.name : String(valueOf(one.key)), valueOf(one.value)];
    }),
  );
}

/** The text that an outcome has whose value is this literal. Nothing is run. */
export function literalText(node: Node): string | undefined {
  try {
    return describe(valueOf(bare(node)));
  } catch {
    return undefined;
  }
}

/** What prose gives as a result, less any remark after it. A sentence, or one that is cut short with dots, is none. */
export function statedResult(text: string | undefined): string | undefined {
  const whole = text?.trim() ?? '';
  const ends = [whole.length, ...[...whole.matchAll(/[,;]? /g)].map(({ index }) => index).reverse()].slice(0, 40);
  for (const end of ends) {
    const [only, ...rest] = tryParse(`(${whole.slice(0, end)})`)?.program.body ?? [];
    const literal =
      only?.type === 'ExpressionStatement' && rest.length === 0 ? literalText(only.expression) : undefined;
    if (literal !== undefined && (end === whole.length || /["'`\]}]$/.test(whole.slice(0, end)) || whole[end] === ','))
      return literal;
  }
  return whole && !/\.\.\.|…|( [a-z]+){4}/.test(whole) ? whole : undefined;
}
