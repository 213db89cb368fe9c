import { posix } from 'node:path';
import type { Node, Statement } from '@babel/types';
import { importsOf } from '../../../../repo/imports';
import { resultInComment } from '../../issue-code';
import type { Seed } from '../../language';
import { bare, codeOf, endOf, isFunction, namesBound, namesUsed, topLevelOf, tryParse } from '../syntax';
import { observationIn } from './assertions';
import { importLine } from './exported';
import { needed, shortened, type Line } from './lines';
import type { Project } from './project';
import { literalText, statedResult } from './stated';

const LONGEST_SCRIPT = 1200;
const OF_FRAMEWORKS = /^(vi|jest|sinon|t|expect|assert|describe|it|test)$/;

const NO_EXAMPLE = /\b(t|assert)\.\w+\(|\bexpect\(|^require\([^()]*\);$/;

export type Example = Pick<Seed, 'script' | 'stated'>;

/** Turns each thing that a test, a script or an example looks at into a script with only the statements that it needs. */
export async function examplesIn(project: Project, text: string, path = 'example.ts'): Promise<Example[]> {
  const file = tryParse(text);
  if (!file) return [];
  const imports = importLines(project, text, path);
  const found: { lines: Line[]; stated?: string }[] = [];
  const lineOf = (node: Node): Line => ({
    node,
    declares: node.type === 'Identifier' ? [] : namesBound(node),
    uses: namesUsed(node),
  });

  const visit = (statements: readonly Statement[], outer: readonly Line[]): Line[] => {
    const lines = [...outer];
    for (const [index, node] of statements.entries()) {
      if (node.type === 'ImportDeclaration' || namesBound(node).some((name) => imports.has(name))) continue;
      if (node.type === 'BlockStatement' || node.type === 'TryStatement') {
        visit((node.type === 'TryStatement' ? node.block : node).body, lines);
        continue;
      }
      const observation = node.type === 'ExpressionStatement' ? observationIn(text, node.expression) : undefined;
      const body = observation ? undefined : testBodyOf(text, node);
      if (body) {
        const inner = visit(body.statements, lines);
        if (body.isHook) lines.push(...inner.slice(lines.length));
        continue;
      }
      const line = lineOf(observation?.subject ?? (node.type === 'ExpressionStatement' ? node.expression : node));
      lines.push(line);
      const init = node.type === 'VariableDeclaration' ? node.declarations.at(-1)?.init : undefined;
      const stated = observation?.wanted ? literalText(observation.wanted) : statedAfter(text, node);
      const isLeftUnread = (): boolean =>
        !statements.slice(index + 1).some((later) => namesUsed(later).some((name) => line.declares.includes(name)));
      if (node.type === 'ExpressionStatement' && node.expression.type !== 'AssignmentExpression')
        found.push({ lines: [...lines], stated });
      else if (init && /^(Call|New)Expression$/.test(bare(init).type) && (stated !== undefined || isLeftUnread()))
        found.push({ lines: [...lines.slice(0, -1), lineOf(init)], stated });
    }
    return lines;
  };
  visit(topLevelOf(file), []);

  const examples: Example[] = [];
  for (const { lines, stated } of found) {
    const kept = needed(lines);
    const own = new Set(kept.flatMap(({ declares }) => declares));
    const free = [...new Set(kept.flatMap(({ uses }) => uses))].filter((name) => !own.has(name));
    const statements = shortened(text, kept);
    const code = statements.join('\n');
    if (code.length > LONGEST_SCRIPT || free.some((name) => OF_FRAMEWORKS.test(name))) continue;
    if (NO_EXAMPLE.test(code)) continue;
    const setup: (string | undefined)[] = [];
    for (const name of free.filter((one) => imports.has(one) || !(one in globalThis || one === 'require'))) {
      const members = [...code.matchAll(/([\w$]+)\.([\w$]+)/g)].flatMap(([, owner, member = '']) =>
        owner === name ? member : [],
      );
      setup.push(imports.get(name) ?? (await project.importFor(name, members)));
    }
    const complete = setup.filter((line) => line !== undefined);
    if (complete.length < setup.length || (setup.length === 0 && !/\b(require|import)\(/.test(code))) continue;
    const results = statements.map((_, index) => (index === statements.length - 1 ? stated : undefined));
    examples.push({ script: { setup: complete, statements }, ...(stated !== undefined && { stated: results }) });
  }
  return examples;
}

/** By name. An import that leads nowhere here is undefined, and the name is then looked for. */
function importLines({ scene }: Project, text: string, path: string): Map<string, string | undefined> {
  const lines = new Map<string, string | undefined>();
  for (const { local, imported, from, start } of importsOf(path, text)) {
    if (local === '*' || text.startsWith('export', start)) continue;
    const isRelative = from.startsWith('.');
    const specifier = isRelative ? `./${posix.join(posix.dirname(path), from)}`.replace(/^\.\/\.\/?$/, '.') : from;
    const isLost = isRelative && specifier !== '.' && scene.codebase && !scene.codebase.resolve(path, from);
    const isCommonJs =
      !text.startsWith('import', start) && !text.slice(start).split(from, 1)[0]?.includes('await import');
    lines.set(local, isLost ? undefined : importLine({ file: '', imported, local, isCommonJs }, specifier));
  }
  return lines;
}

function testBodyOf(text: string, node: Statement): { statements: Statement[]; isHook: boolean } | undefined {
  const call = node.type === 'ExpressionStatement' ? bare(node.expression) : undefined;
  if (call?.type !== 'CallExpression') return undefined;
  const callee = codeOf(text, call.callee);
  const isRunner = /^(describe|context|suite|it|test|specify|before\w*|after\w*|\w+\.test)\b/.test(callee);
  const last = isRunner ? call.arguments.findLast(isFunction) : call.callee;
  if (!last || !isFunction(last) || !('body' in last)) return undefined;
  const body = last.body as Node;
  const single = { ...body, type: 'ExpressionStatement', expression: body } as Statement;
  return { statements: body.type === 'BlockStatement' ? body.body : [single], isHook: callee.startsWith('before') };
}

function statedAfter(text: string, node: Node): string | undefined {
  const comments = /^[ \t]*(\/\/.*)?(\r?\n[ \t]*\/\/.*)*/.exec(text.slice(endOf(node), endOf(node) + 1000))?.[0] ?? '';
  const results = comments.split('\n').map(resultInComment);
  return statedResult(results.find(({ wanted }) => wanted)?.wanted ?? results.find(({ shown }) => shown)?.shown);
}
