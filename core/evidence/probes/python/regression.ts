import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { roleOf } from '../../../patch/file-roles';
import { isFile } from '../../../patch/tree';
import { fieldOf, statementsOf, type SyntaxNode, type SyntaxTree } from '../../../repo/syntax-tree';
import { decodeSource } from '../../../support/text';
import type { Language } from '../language';
import { bodyOf, indented, KEPT_BREAK, parsePython, type Body } from './regression-body';
import { runnerFolder } from './session';

type Writer = NonNullable<Language['regressionTests']>;
type Project = Parameters<Writer>[1];

const CONFIGURATIONS = ['pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini'];
const SETS_UP_MODULE = /^(setup_module|setup_function|teardown_module|teardown_function|setUpModule|tearDownModule)$/;

/** The file lies beside the tests that its scripts begin inside, so that it has their fixtures and settings. */
export const pythonRegressionTests: Writer = async (expectations, project) => {
  const written = await Promise.all(expectations.map((expectation) => bodyOf(expectation, project.syntax)));
  const bodies = written.filter((body) => body !== undefined);
  const stem = stemOf(project.changed.find((path) => path.endsWith('.py')) ?? 'behaviour.py');
  const neighbour = bodies.map(fileOf).find(Boolean) ?? nearestTest(project, stem);
  const folder = neighbour === undefined ? 'tests' : posix.dirname(neighbour);
  const isUnittest = await usesUnittest(project, neighbour);
  const top = new Set(isUnittest ? ['import unittest'] : []);
  const tests: string[] = [];
  for (const body of bodies.filter((one) => posix.dirname(fileOf(one) ?? `${folder}/.`) === folder)) {
    const test = await testOf(body, tests.length + 1, isUnittest, project);
    if (!test) continue;
    for (const line of [...test.top, ...body.top]) top.add(line);
    tests.push(test.text);
  }
  if (tests.length === 0) return undefined;
  const needsHelper = [...top, ...tests].some((text) => /\b_(outcome|settled)\(/.test(text));
  const helper = needsHelper ? [await helperFor(bodies)] : [];
  const lines = [...top].sort((a, b) => Number(b.includes('__future__')) - Number(a.includes('__future__')));
  const imports = [...lines, ...(needsHelper ? ['import typing'] : [])].join('\n');
  const heading = '"""Behaviour that was chosen when the candidates for a change differed in it."""';
  const text = `${[`${heading}\n\n${imports}`.trimEnd(), ...tests, ...helper].join('\n\n\n').replaceAll(KEPT_BREAK, '\n')}\n`;
  let path = posix.join(folder, `test_${stem}_regression.py`);
  for (let number = 2; project.paths.includes(path); number++)
    path = posix.join(folder, `test_${stem}_regression_${number}.py`);
  return { path, text, count: tests.length };
};

async function testOf(
  { statements, actual, expected, names, target, isPlain }: Body,
  number: number,
  isUnittest: boolean,
  project: Project,
): Promise<{ top: string[]; text: string } | undefined> {
  const [path, ...place] = target?.replace(/\[.*/, '').split('::') ?? [];
  const tree = path === undefined ? undefined : await parsePython(await textOf(project, path), project.syntax);
  if (path !== undefined && !tree) return undefined;
  const top: string[] = [];
  const lines = [...statements];
  let [parameters, decorators, base]: [string[], string[], string | undefined] = [[], [], undefined];
  if (tree && path !== undefined) {
    const isPackage = project.paths.includes(posix.join(posix.dirname(path), '__init__.py'));
    const module = posix.basename(path, '.py');
    const importing = (wanted: string[]): string[] =>
      wanted.length > 0 ? [`from ${isPackage ? '.' : ''}${module} import ${wanted.sort().join(', ')}`] : [];
    const found = place.reduce<SyntaxNode | undefined>((scope, name) => definitionIn(tree, scope, name), tree.root);
    if (!found) return undefined;
    const test = found.type === 'function_definition' ? found : undefined;
    parameters = statementsOf(fieldOf(test, 'parameters')).map((node) => tree.textOf(node));
    decorators = decoratorsOf(tree, test).filter((text) => !/\.(xfail|expectedFailure)\b|^@XFAIL/.test(text));
    const globals = globalsOf(tree);
    const own = new Set(parameters.map((text) => /\w+/.exec(text)?.[0]));
    const mentioned = new Set(
      [...decorators, ...parameters.map((text) => text.replace(/^\w+/, ''))].join(' ').match(/\w+/g),
    );
    const isShared = (name: string): boolean =>
      mentioned.has(name) ||
      name === 'pytestmark' ||
      SETS_UP_MODULE.test(name) ||
      decoratorsOf(tree, definitionIn(tree, tree.root, name)).some((text) => /\bfixture\b/.test(text));
    top.push(...(tree.source.text.match(/^from \S+ import \*/gm) ?? []), ...importing(globals.filter(isShared)));
    lines.unshift(...importing(globals.filter((name) => names.has(name) && !own.has(name))));
    const owners = place.slice(0, test ? -1 : undefined);
    if (owners.length > 0) {
      top.push(isPackage ? `from . import ${module}` : `import ${module}`);
      base = `${module}.${heirOf(tree, owners.join('.'))}`;
    }
    const source = [tree.source.text, await textOf(project, posix.join(posix.dirname(path), 'conftest.py'))].join('');
    if (parameters.some((one) => one !== 'self') && /parametrize|\bparams=/.test(source)) {
      if (!own.has('request')) parameters.splice(Number(own.has('self')), 0, 'request');
      const wanted = /\[(.*)\]$/.exec(target ?? '')?.[1];
      const isOther = wanted ? `case.id != ${JSON.stringify(wanted)}` : 'any(case.indices.values())';
      top.push('import pytest');
      const skip = `if case and ${isOther}:\n    pytest.skip("the outcome was chosen for other parameters")`;
      lines.unshift('case = getattr(request.node, "callspec", None)', skip);
    }
  }
  if (isUnittest && parameters.length === 0) base ??= 'unittest.TestCase';
  if (base !== undefined && parameters[0] !== 'self') parameters.unshift('self');
  const isCase = isUnittest && base !== undefined;
  if (!isPlain) lines.push(`outcome = ${actual}`);
  const subject = isPlain ? actual : 'outcome';
  lines.push(isCase ? `self.assertEqual(${subject}, ${expected})` : `assert ${subject} == ${expected}`);
  const test = [...decorators, `def test_answer_${number}(${parameters.join(', ')}):`, indented(lines.join('\n'))];
  if (base === undefined) return { top, text: test.join('\n') };
  const hiding = `locals().update((name, None) for name in dir(${base}) if name.startswith("test"))`;
  const inherited = base === 'unittest.TestCase' ? [] : ['# Only its set-up is wanted here.', hiding, ''];
  return { top, text: `class TestAnswer${number}(${base}):\n${indented([...inherited, ...test].join('\n'))}` };
}

function definitionIn(tree: SyntaxTree, scope: SyntaxNode | undefined, name: string): SyntaxNode | undefined {
  const definitions = statementsOf(fieldOf(scope, 'body') ?? scope).map((node) => fieldOf(node, 'definition') ?? node);
  return definitions.findLast(
    (node) => node.type.endsWith('_definition') && tree.textOf(fieldOf(node, 'name')) === name,
  );
}

function decoratorsOf(tree: SyntaxTree, definition: SyntaxNode | undefined): string[] {
  const around = definition?.parent?.type === 'decorated_definition' ? definition.parent.children : [];
  return around.filter(({ type }) => type === 'decorator').map((node) => tree.textOf(node).trim());
}

/** A mixin's tests run in the first class that has it. */
function heirOf({ source: { text } }: SyntaxTree, name: string): string {
  const isMixin = !name.startsWith('Test') && new RegExp(`^class ${name}(\\(object\\))?:`, 'm').test(text);
  return (isMixin && new RegExp(`^class (\\w+)\\([^)]*\\b${name}\\b`, 'm').exec(text)?.[1]) || name;
}

/** The names that a module binds. */
function globalsOf(tree: SyntaxTree): string[] {
  const bound = (node: SyntaxNode): SyntaxNode[] => {
    if (node.type.endsWith('_definition') && node.type !== 'decorated_definition')
      return node.children.filter(({ field }) => field === 'name');
    if (node.type.startsWith('import_')) {
      const names = node.children.filter(({ field }) => field === 'name');
      return names.map((name) => fieldOf(name, 'alias') ?? name.children[0] ?? name);
    }
    if (node.type !== 'assignment') return node.children.flatMap(bound);
    const targets = (one: SyntaxNode): SyntaxNode[] =>
      one.type === 'identifier' ? [one] : /pattern/.test(one.type) ? one.children.flatMap(targets) : [];
    return node.children.flatMap((child) => (child.field === 'left' ? targets(child) : bound(child)));
  };
  return [...new Set(bound(tree.root).map((node) => tree.textOf(node)))];
}

function fileOf({ target }: Body): string | undefined {
  return target?.split('::')[0];
}

function stemOf(path: string): string {
  const { name, dir } = posix.parse(path);
  return (name.startsWith('__') ? posix.basename(dir) : name).replace(/\W/g, '_').replace(/^_+/, '') || 'behaviour';
}

/** One that is named after the changed file, then one that shares most folders with it, then the least deep. */
function nearestTest({ paths, changed }: Project, stem: string): string | undefined {
  const folders = new Set(changed.flatMap((path) => posix.dirname(path).split('/')));
  const closeness = (path: string): number => {
    const parts = posix.dirname(path).split('/');
    const isNamesake = [`test_${stem}.py`, `${stem}_test.py`].includes(posix.basename(path));
    return Number(isNamesake) * 3 + parts.filter((part) => folders.has(part)).length * 2 - parts.length / 10;
  };
  const isTest = (path: string): boolean =>
    /(^|\/)(test\w*|\w+_test)\.py$/.test(path) && roleOf({ path, kind: 'modify' }) === 'test';
  return paths.filter(isTest).sort((a, b) => closeness(b) - closeness(a))[0];
}

async function usesUnittest(project: Project, neighbour: string | undefined): Promise<boolean> {
  if (neighbour !== undefined) return /^class \w+\(.*TestCase\b/m.test(await textOf(project, neighbour));
  const settings = await Promise.all(CONFIGURATIONS.map((path) => textOf(project, path)));
  // With no sign of pytest, a test case runs under either.
  return !project.paths.includes('pytest.ini') && !settings.some((text) => text.includes('pytest'));
}

async function textOf({ tree }: Project, path: string): Promise<string> {
  const entry = (await tree.read([path])).get(path);
  return isFile(entry) ? decodeSource(entry.content) : '';
}

/** The short describer does for values that their repr shows. Others need the one that probes use. */
async function helperFor(bodies: readonly Body[]): Promise<string> {
  const read = (name: string): Promise<string> => readFile(join(runnerFolder(), name), 'utf8');
  const helper = await read('regression_helper.py');
  const short = helper
    .slice(helper.indexOf('def _outcome'))
    .trimEnd()
    .replace(/ +# type: .*/g, '');
  if (bodies.every(({ isSimple }) => isSimple)) return short;
  const whole = `_DESCRIBER = {}\nexec(r'''\n${await read('describe.py')}''', _DESCRIBER)`;
  const bindings = '_describe, _settled = _DESCRIBER["describe"], _DESCRIBER["settled"]';
  return `${short.slice(0, short.indexOf('def _settled'))}${whole}\n${bindings}`;
}
