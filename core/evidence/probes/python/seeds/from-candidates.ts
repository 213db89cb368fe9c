import { posix } from 'node:path';
import { decodeSource } from '../../../../support/text';
import type { Seed } from '../../language';
import type { Step } from './assertions';
import { DJANGO_APP } from './django';
import { boundBy, isExpression, isImport, readBy } from './names';
import { observationsOf, tidied } from './observations';
import { isTestPath, type Project } from './project';
import { absolute, scriptOfTest, seedOf, standsAlone, supportFor } from './scripts';
import { blockOf, type Block } from './statements';
import { parametersOf, stepsOf, TEST_FILE, TestFile, type Test } from './test-file';
import { hostFor, membersOf, sceneryOf, transplanted } from './transplant';

const MOST = { scripts: 4, seeds: 16, bytes: 500_000 };
/** These start a test runner or another process, wait for a person, or only find the project. */
const BESIDE_THE_POINT =
  /\b(subprocess\.|os\.(system|chdir)|(unittest|pytest)\.main|get_runner|run_tests|TextTestRunner|sys\.path\.)|(?<![\w.])(input|breakpoint)\(/;
const CONFIGURES = /^(os\.environ|settings\.configure|django\.setup)/;

/** Each candidate's new and changed tests and its scratch scripts. The candidates take turns. */
export function fromCandidates(project: Project): Seed[] {
  const all = project.scene.candidates.map(({ id, changes, files }) => {
    const written = changes.flatMap(({ path, after }) => {
      const role = files.find((file) => file.path === path)?.role;
      if (
        !after ||
        !path.endsWith('.py') ||
        after.content.length > MOST.bytes ||
        (role !== 'test' && role !== 'scratch')
      )
        return [];
      return { file: new TestFile({ path, text: decodeSource(after.content).replaceAll('\r\n', '\n') }), role };
    });
    const tests = written.flatMap(({ file, role }) => (role === 'test' ? ofTests(file, project) : []));
    const scripts = written
      .filter(({ role, file }) => role === 'scratch' && file.source.path !== 'setup.py')
      .sort((a, b) => promiseOf(b.file) - promiseOf(a.file))
      .map(({ file }) => ofScript(file, project))
      .filter((seeds) => seeds.length > 0);
    return [...tests, ...scripts.slice(0, MOST.scripts).flat()]
      .filter(({ script }) => script.statements.some(isExpression))
      .map((seed) => ({ ...seed, author: id }));
  });
  return Array.from({ length: MOST.seeds }, (_, turn) => all.flatMap((seeds) => seeds[turn] ?? [])).flat();
}

/** A script that checks cases says more than one that dumps internals. */
function promiseOf({ source: { path, text } }: TestFile): number {
  return (
    Math.min(5, text.split(/\bassert/).length) +
    3 * Number(/edge|repro|compreh/.test(path)) -
    5 * Number(/debug|trace/.test(path))
  );
}

function ofTests(file: TestFile, project: Project): Seed[] {
  const { path } = file.source;
  const before = project.files.get(path);
  const own = before ? new TestFile(before).tests : [];
  const known = new Set(own.map(({ text }) => text));
  const fresh = file.tests
    .filter(({ text }) => !known.has(text))
    .map((test) => ({ ...test, older: own.find(({ id }) => id === test.id) }));
  if (fresh.length === 0 && !before && TEST_FILE.test(path)) return ofScript(file, project);
  const hosts = own.length > 0 || fresh.length === 0 ? own : neighboursOf(path, project);
  return fresh.map((test): Seed => {
    const host = standsAlone(test, stepsOf(test).fixtures, project) ? undefined : hostFor(test, hosts);
    if (host) return transplanted('candidate', test, host);
    if (!before) return alone(file, test, project);
    const { setup, steps } = scriptOfTest(test, project);
    return seedOf('candidate', setup, steps);
  });
}

function neighboursOf(path: string, project: Project): Test[] {
  const paths = [...project.files.keys()].filter(
    (other) => posix.dirname(other) === posix.dirname(path) && TEST_FILE.test(other) && isTestPath(other),
  );
  return project
    .nearest(paths)
    .slice(0, 5)
    .flatMap((other) => new TestFile(project.files.get(other) ?? { path, text: '' }).tests);
}

/** A test in a file that the base lacks, with as much of its class and module as it needs. */
function alone(file: TestFile, test: Test, project: Project): Seed {
  const body = [...sceneryOf(test), ...membersOf(test), ...stepsOf(test).steps];
  const self = project.usesDjango
    ? ['import django.test', 'self = django.test.SimpleTestCase()']
    : ['import unittest', 'self = unittest.TestCase()'];
  const steps = body.some(({ code }) => readBy(code).includes('self'))
    ? [...self.map((code) => ({ code })), ...body]
    : body;
  return withSupport(file, steps, project);
}

/** A seed for the script's top level, and one for each of its tests and each function that it calls without arguments. */
function ofScript(file: TestFile, project: Project): Seed[] {
  const functions = file.statements.flatMap((statement): Block | [] => {
    const block = blockOf(statement);
    const isEntry = block?.keyword === 'def' && !block.name?.startsWith('test') && parametersOf(block).length === 0;
    return isEntry && /\b(print|assert)/.test(statement.mask) && !isPreparation(block) ? block : [];
  });
  const entries = new Set([...functions, ...file.tests.map(({ block }) => block)].map(({ name }) => name));
  const own = (steps: Step[]): Step[] =>
    steps.filter(({ code }) => ![...readBy(code), ...boundBy(code)].some((name) => entries.has(name)));
  const top = own(topOf(file).filter(({ code }) => !isImport(code) && !CONFIGURES.test(code)));
  return [
    ...[top, ...functions.map(({ body }) => own(observationsOf(body)))].map((steps) =>
      withSupport(file, steps, project, steps === top),
    ),
    ...file.tests.map((test) => alone(file, test, project)),
  ].filter(({ script }) => script.statements.some(isExpression));
}

function isPreparation({ name = '' }: Block): boolean {
  return /^(set_?up|create|init|configure|clean|tear)/i.test(name);
}

function topOf(file: TestFile): Step[] {
  const suites = new Set(file.tests.map(({ owner }) => owner?.name));
  return observationsOf(file.statements.filter(({ mask }) => !suites.has(/^class (\w+)/m.exec(mask)?.[1] ?? '')));
}

function withSupport(file: TestFile, body: readonly Step[], project: Project, isTop = false): Seed {
  const isUseful = ({ code }: Step): boolean => !BESIDE_THE_POINT.test(code);
  const steps = tidied(body.filter(isUseful));
  const top = topOf(file)
    .filter(isUseful)
    .map(({ code }) => code);
  const prepares = (code: string): boolean =>
    CONFIGURES.test(code) || (!isTop && /^with .*schema_editor|^(set_?up|create_tables?)\w*\(\)$/.test(code));
  const offered = top.filter((code) => !isTop || isImport(code) || CONFIGURES.test(code));
  const support = supportFor(steps, offered, prepares).map((code) => absolute(code, file.source.path, project));
  const isConfigured = /settings\.configure|DJANGO_SETTINGS_MODULE/.test(file.source.text);
  return seedOf('candidate', project.usesDjango && !isConfigured ? [...DJANGO_APP, ...support] : support, steps);
}
