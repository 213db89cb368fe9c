import { expect, it } from 'vitest';
import { trialProject, tryEdits } from '../support/trial-project';

const calc = (double: string, half = 'n / 2') => ({
  'calc.js': `exports.double = (n) => ${double};\nexports.half = (n) => ${half};\n`,
});
const RESULTS = `const { double, half } = require('./calc');
const results = Object.entries({ doubles: double(4) === 8, halves: half(8) === 4 });
process.exitCode = Number(results.some(([, ok]) => !ok));
const tap = () => console.log(['1..2', ...results.map(([name, ok]) => (ok ? 'ok - ' : 'not ok - ') + name)].join('\\n'));
`;
const EDITS = { good: calc('n * 2'), swaps: calc('n * 2', 'n / 4'), idle: calc('2 + n') };

async function tryWith(runner: string, edits: Parameters<typeof tryEdits>[1] = EDITS, setup?: string) {
  const { repo } = trialProject({ ...calc('n + 2'), 'run-tests.js': RESULTS + runner, '.gitignore': 'build\n' });
  return (await tryEdits(repo, edits, { test: 'node run-tests.js', setup })).of;
}

it('claims only the exit status of a runner that it cannot read', async () => {
  const of = await tryWith('');
  expect(of.good).toMatchObject({ outcome: 'passed', summary: 'fixes the test command' });
  expect(of.swaps).toMatchObject({ outcome: 'failed', summary: 'the test command fails, as on the base' });
});

it('reads Mocha', async () => {
  const test = `node ${require.resolve('mocha/bin/mocha.js')}`;
  const tests = `const { double, half } = require('../calc'), { equal } = require('assert');
describe('calc', () => { it('doubles', () => equal(double(4), 8)); it('halves', () => equal(half(8), 4)); });`;
  const { repo } = trialProject({ ...calc('n + 2'), 'test/calc.js': tests });
  const { of } = await tryEdits(repo, { ...EDITS, exits: { 'calc.js': 'process.exit(0);\n' } }, { test });
  expect(of.good).toMatchObject({ outcome: 'passed', summary: 'fixes 1 test and breaks nothing' });
  expect(of.swaps).toMatchObject({ outcome: 'failed', fixed: ['calc > doubles'], broken: ['calc > halves'] });
  expect(of.exits).toMatchObject({ outcome: 'failed', fixed: [], broken: ['calc > halves'] });
});

it.each([undefined, 'node run-tests.js || true'])(
  'makes a build tool run the tests again although its reports are up to date, after the setup %s',
  async (setup) => {
    const runner = `const fs = require('fs'), folder = 'build/test-results/test', report = folder + '/TEST-Calc.xml';
if (!process.exitCode && fs.existsSync(report)) console.log('> Task :test UP-TO-DATE');
else {
  const cases = results.map(([name, ok]) => '<testcase name="' + name + '">' + (ok ? '' : '<failure/>') + '</testcase>');
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(report, '<testsuite>' + cases.join('') + '</testsuite>');
}`;
    const { good } = await tryWith(runner, { good: EDITS.good }, setup);
    expect(good).toMatchObject({ outcome: 'passed', fixed: ['doubles'], broken: [], flaky: [] });
  },
);

it('takes a repeat that names no test as no evidence', async () => {
  const runner = `const fs = require('fs');
if (!fs.existsSync('build')) tap();
if (!process.exitCode) fs.mkdirSync('build', { recursive: true });`;
  const { good } = await tryWith(runner, { good: EDITS.good });
  expect(good).toMatchObject({ outcome: 'passed', fixed: ['doubles'], broken: [], flaky: [] });
});

it('finds nothing fixed or broken where a command names tests only if one fails', async () => {
  const { good } = await tryWith('if (process.exitCode) tap();', { good: EDITS.good });
  expect(good).toMatchObject({ outcome: 'not-run', fixed: [], broken: [], standing: 0 });
  expect(good.summary).toBe('the test command passes but names no test');
});

it('does not say that nothing breaks when the runner stops at the first failure', async () => {
  const runner = `const stop = results.findIndex(([, ok]) => !ok);
for (const [name, ok] of results.slice(0, stop + 1 || 2)) console.log('a.py::' + name + (ok ? ' PASSED' : ' FAILED'));
if (stop >= 0) console.log('!!! stopping after 1 failures !!!');`;
  const of = await tryWith(runner);
  expect(of.good.summary).toBe('fixes 1 test and breaks nothing');
  expect(of.idle.summary).toBe('leaves 1 test failing that a rival fixes');
  expect(of.swaps).toMatchObject({
    outcome: 'not-run',
    summary: 'fixes 1 test; 1 test could not be compared with the base',
  });
});

it('does not pass a fix while the runner counts failures that it does not name', async () => {
  const runner = `console.log('a.py::doubles ' + (results[0][1] ? 'PASSED' : 'FAILED'));
console.log('=== 3 failed in 0.1s ===');
process.exitCode = 1;`;
  const { swaps } = await tryWith(runner, { swaps: EDITS.swaps });
  expect(swaps).toMatchObject({ outcome: 'not-run', summary: 'fixes 1 test; the test command failed on the base too' });
});
