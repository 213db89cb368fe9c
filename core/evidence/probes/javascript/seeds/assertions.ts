import type { Node } from '@babel/types';
import { bare, codeOf } from '../syntax';

const EQUALS = /^(toBe|to(Strict)?Equal|(deep|strict|deepStrict)?(equals?|same)|eql|is)$/i;
const ASSERTS =
  /^(assert|t|tap|console\.assert)(\.strict)?(\.(?!test$|plan$|end$|teardown$|mock|comment$|pass$|fail$)\w+)?$/;

export interface Observation {
  subject: Node;
  wanted?: Node;
}

/** What a statement looks at, if it is an assertion or prints one thing. */
export function observationIn(text: string, expression: Node): Observation | undefined {
  const outer = bare(expression);
  const [first, second] = outer.type === 'CallExpression' ? outer.arguments : [];
  const callee = codeOf(text, outer.type === 'CallExpression' ? outer.callee : outer);
  const isEquality = EQUALS.test(/\w*$/.exec(callee)?.[0] ?? '') && !/\.not\b/.test(callee);
  if (outer.type === 'CallExpression' && /^console\.(log|info|dir)$/.test(callee)) {
    const shown = outer.arguments.filter(({ type }) => type !== 'StringLiteral');
    return shown[0] && shown.length === 1 ? { subject: shown[0] } : undefined;
  }
  if (first && ASSERTS.test(callee)) {
    if (first.type === 'BinaryExpression' && /^===?$/.test(first.operator))
      return { subject: first.left, wanted: first.right };
    return { subject: called(first), wanted: isEquality ? second : undefined };
  }
  for (let node: Node = outer; node.type === 'CallExpression' || node.type === 'MemberExpression';) {
    const inner: Node = node.type === 'CallExpression' ? node.callee : node.object;
    const [subject] =
      node.type === 'CallExpression' && /^expect(\.soft)?$/.test(codeOf(text, inner)) ? node.arguments : [];
    if (subject) return { subject: called(subject), wanted: isEquality ? first : undefined };
    node = inner;
  }
  return undefined;
}

/** A test for an exception wraps its call in a function. */
function called(node: Node): Node {
  if (node.type !== 'ArrowFunctionExpression' && node.type !== 'FunctionExpression') return node;
  const [only, ...rest] = node.body.type === 'BlockStatement' ? node.body.body : [];
  if (only?.type === 'ExpressionStatement' && rest.length === 0) return only.expression;
  return node.body.type === 'BlockStatement' ? node : node.body;
}
