import { parse, type ParserPlugin } from '@babel/parser';
import type { File, Node, Statement } from '@babel/types';

export const EXTENSIONS = ['ts', 'js', 'mjs', 'cjs', 'mts', 'cts', 'tsx', 'jsx'];

export function isScriptFile(path: string): boolean {
  return /\.([cm]?[jt]s|[jt]sx)$/.test(path) && !/\.d\.[cm]?ts$/.test(path);
}

/** Reads any dialect, since a statement does not say which it is in. Throws a `SyntaxError` that has a `loc`. */
export function parseCode(text: string): File {
  const read = (...plugins: ParserPlugin[]): File =>
    parse(text, {
      sourceType: 'module',
      // It lets through what only a whole module forbids, such as a name that is declared twice.
      errorRecovery: true,
      attachComment: false,
      plugins: [...plugins, 'decorators-legacy'],
    });
  try {
    return read('typescript');
  } catch (error) {
    if (!text.includes('<')) throw error;
    return read('typescript', 'jsx');
  }
}

export function tryParse(text: string): File | undefined {
  try {
    return parseCode(text);
  } catch {
    return undefined;
  }
}

/** The parser takes strings at the top for directives, but in a probe they are values like any other. */
export function topLevelOf({ program }: File): Statement[] {
  const strings = program.directives.map(({ start, end, loc, value }): Statement => {
    const expression = { ...value, type: 'StringLiteral' } as const;
    return { type: 'ExpressionStatement', start, end, loc, expression };
  });
  return [...strings, ...program.body].filter(({ type }) => type !== 'EmptyStatement');
}

export const startOf = (node: Pick<Node, 'start'>): number => node.start ?? 0;
export const endOf = (node: Pick<Node, 'end'>): number => node.end ?? 0;
export const codeOf = (text: string, node: Node): string => text.slice(startOf(node), endOf(node));

/** Parents first. Where `visit` returns false, the children are passed over. */
export function walk(
  node: Node,
  visit: (node: Node, parent?: Node, key?: string) => unknown,
  parent?: Node,
  key?: string,
): void {
  if (visit(node, parent, key) === false) return;
  for (const [name, value] of Object.entries(node) as [string, unknown][]) {
    if (typeof value !== 'object' || name === 'loc' || name === 'extra') continue;
    for (const child of Array.isArray(value) ? (value as unknown[]) : [value])
      if (typeof child === 'object' && child !== null && 'type' in child) walk(child as Node, visit, node, name);
  }
}

export function isFunction({ type }: Node): boolean {
  return /^((Arrow)?Function(Expression|Declaration)|(Object|Class|ClassPrivate)Method)$/.test(type);
}

/** Without `await`, `!` and casts. */
export function bare(node: Node): Node {
  if (node.type === 'AwaitExpression') return bare(node.argument);
  return /^TS(As|Satisfies|NonNull)Expression|^TSTypeAssertion/.test(node.type) && 'expression' in node
    ? bare(node.expression as Node)
    : node;
}

/** The names that a declaration, an import or a pattern binds. */
export function namesBound(node: Node | null | undefined): string[] {
  if (!node || ('declare' in node && node.declare)) return [];
  if (node.type === 'Identifier') return [node.name];
  if (node.type === 'VariableDeclaration') return node.declarations.flatMap(({ id }) => namesBound(id));
  if (node.type === 'ImportDeclaration') return node.specifiers.map(({ local }) => local.name);
  if (node.type === 'ObjectPattern') return node.properties.flatMap(namesBound);
  if (node.type === 'ArrayPattern') return node.elements.flatMap(namesBound);
  if (node.type === 'ObjectProperty') return namesBound(node.value);
  if (node.type === 'AssignmentPattern') return namesBound(node.left);
  if (node.type === 'RestElement') return namesBound(node.argument);
  if (node.type === 'TSParameterProperty') return namesBound(node.parameter);
  if (node.type === 'ExportNamedDeclaration') return namesBound(node.declaration);
  return /^(Function|Class|TSEnum|TSImportEquals)Declaration$/.test(node.type) && 'id' in node
    ? namesBound(node.id)
    : [];
}

const TYPE_KEYS = /^(typeAnnotation|returnType|(superT|t)ype(Parameters|Arguments)|implements|label|id|meta)$/;

/** The values that code takes from around it. A name that it binds anywhere counts as its own. */
export function namesUsed(root: Node): string[] {
  const [used, own] = [new Set<string>(), new Set<string>()];
  walk(root, (node, parent, key = '') => {
    if (TYPE_KEYS.test(key) || /^(ImportDeclaration|TS(Interface|TypeAlias)Declaration)$/.test(node.type)) return false;
    const bound = [
      ...namesBound(node.type === 'Identifier' ? undefined : node),
      ...(isFunction(node) && 'params' in node ? (node.params as Node[]).flatMap(namesBound) : []),
      ...(node.type === 'CatchClause' ? namesBound(node.param) : []),
      ...(node.type === 'FunctionExpression' || node.type === 'ClassExpression' ? namesBound(node.id) : []),
    ];
    if (node.type !== 'ObjectProperty') for (const name of bound) own.add(name);
    const isLabel = /^(key|property)$/.test(key) && !(parent && 'computed' in parent && parent.computed);
    if (node.type === 'Identifier' && !isLabel) used.add(node.name);
    if (node.type === 'JSXIdentifier' && !isLabel && parent?.type !== 'JSXAttribute' && /^[A-Z]/.test(node.name))
      used.add(node.name);
    return true;
  });
  return [...used].filter((name) => !own.has(name));
}

export type Edit = [start: number, end: number, replacement: string];

/** Edits must not overlap. Insertions at one place keep their order. */
export function edited(text: string, edits: readonly Edit[], from = 0, to = text.length): string {
  let [result, at] = ['', from];
  for (const [start, end, replacement] of edits.toSorted((a, b) => a[0] - b[0])) {
    result += text.slice(at, start) + replacement;
    at = end;
  }
  return result + text.slice(at, to);
}
