import type { ImportDeclaration, Node, Statement } from '@babel/types';
import { messageOf } from '../../../support/errors';
import { PROBE, type Step } from './runner/protocol';
import {
  bare,
  codeOf,
  edited,
  endOf,
  isFunction,
  namesBound,
  namesUsed,
  parseCode,
  startOf,
  topLevelOf,
  walk,
  type Edit,
} from './syntax';

const MOST_KEPT = 20_000;
const LOADS = /^(const|let|var|import)\s[^=]*=\s*\(?(require|await import)\([^()]*\)\)?[\w$.]*;?$|^import\b(?!\s*[(.])/;
/** Every subject runs the same statements. */
const known = new Map<string, Step>();

/** Rewrites a statement as the body of a function that assigns to the script's variables. */
export function stepOf(text: string): Step {
  if (known.size > MOST_KEPT) known.clear();
  const step = known.get(text) ?? compile(text);
  known.set(text, step);
  return step;
}

function compile(text: string): Step {
  let nodes: Statement[];
  try {
    nodes = topLevelOf(parseCode(text));
  } catch (error) {
    return { body: `throw new SyntaxError(${JSON.stringify(messageOf(error))});`, declares: [], uses: [] };
  }
  const step: Step = {
    body: nodes.map((node) => bodyOf(text, node, node === nodes.at(-1))).join('\n'),
    declares: nodes.flatMap(namesBound),
    uses: nodes.flatMap(namesUsed),
  };
  const last = nodes.at(-1);
  if (last?.type === 'ExpressionStatement') {
    const { expression } = last;
    step.hasValue = true;
    if (expression.type === 'AssignmentExpression' && expression.operator === '=') {
      step.declares.push(...namesBound(expression.left).filter((name) => !(name in globalThis)));
      step.uses = expression.left.type === 'Identifier' ? namesUsed(expression.right) : step.uses;
    }
  }
  if (nodes.length === 1 && last?.type === 'FunctionDeclaration') step.isHoisted = true;
  if (LOADS.test(text.trim())) step.loads = true;
  for (const root of nodes) {
    walk(root, ({ type }) => {
      if (type.startsWith('JSX')) step.dialect = 'tsx';
      else if (/^(TS|Import$|MetaProperty|Class)/.test(type)) step.dialect ??= 'ts';
    });
  }
  return step;
}

function bodyOf(text: string, node: Node, isLast: boolean): string {
  if (node.type === 'ImportDeclaration') return importing(node);
  if (node.type === 'ExportNamedDeclaration') return node.declaration ? bodyOf(text, node.declaration, false) : '';
  if (node.type === 'ExportAllDeclaration') return '';
  if (node.type === 'ExportDefaultDeclaration') return `(${codeOf(text, node.declaration)});`;
  if (node.type === 'ExpressionStatement' && isLast) {
    const edits = argumentsWatched(text, node.expression).flatMap(({ label, argument }): Edit[] => [
      [startOf(argument), startOf(argument), `${PROBE}.watch(${JSON.stringify(label)}, `],
      [endOf(argument), endOf(argument), ')'],
    ]);
    return `return (${edited(text, edits, startOf(node.expression), endOf(node.expression))});`;
  }
  const [name] = namesBound(node);
  if (name === undefined) return `${codeOf(text, node)};`;
  if (node.type === 'TSImportEqualsDeclaration') return `${name} = ${codeOf(text, node.moduleReference)};`;
  if (node.type !== 'VariableDeclaration') return `${name} = (() => { ${codeOf(text, node)}\nreturn ${name}; })();`;
  const assignments = node.declarations.map(({ id, init }) => {
    const annotation = 'typeAnnotation' in id ? id.typeAnnotation : undefined;
    const target = id.type === 'Identifier' ? id.name : text.slice(startOf(id), annotation?.start ?? endOf(id));
    return `(${target} = (${init ? codeOf(text, init) : 'undefined'}));`;
  });
  return assignments.join(' ');
}

function importing({ source, specifiers, importKind }: ImportDeclaration): string {
  if (importKind === 'type') return '';
  const bindings = specifiers.map((one) => {
    const named = one.type === 'ImportSpecifier' ? one.imported : undefined;
    const whole = one.type === 'ImportDefaultSpecifier' ? 'default' : '*';
    const imported = named ? (named.type === 'Identifier' ? named.name : named.value) : whole;
    const { name } = one.local;
    return `[${JSON.stringify(imported)}, "${name}", (${PROBE}) => { ${name} = ${PROBE}; }]`;
  });
  return `await ${PROBE}.bind(${JSON.stringify(source.value)}, [${bindings.join(', ')}]);`;
}

/** The arguments whose changes a reader could see, in the calls that an expression makes at once. */
export function argumentsWatched(text: string, expression: Node): { label: string; argument: Node }[] {
  const found: { label: string; argument: Node }[] = [];
  walk(expression, (node) => {
    if (isFunction(node) || node.type === 'ClassExpression') return false;
    if (found.some(({ argument }) => argument === node)) return false;
    if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return true;
    const callee = /[\w$]*$/.exec(codeOf(text, node.callee))?.[0] ?? '';
    if (/^(console\.|import$|require$)/.test(codeOf(text, node.callee))) return true;
    for (const [index, argument] of node.arguments.entries()) {
      const inner = bare(argument);
      const code = codeOf(text, inner);
      const isNamed = /^(Identifier|MemberExpression)$/.test(inner.type) && /^[\w$.]+$/.test(code);
      const place = `argument ${index + 1}${node === bare(expression) ? '' : ` of ${callee}`}`;
      if (isNamed ? !/^(undefined|NaN|Infinity)$/.test(code) : /^(Array|Object|New)Expression$/.test(inner.type))
        found.push({ label: isNamed ? code : place, argument });
    }
    return true;
  });
  return found;
}
