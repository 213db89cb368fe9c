import { describe, expect, it } from 'vitest';
import { expectationOf, solverOutcome } from '../../lab/rewards/solver';
import { compareRepeats, compareRuns, VANISHED } from '../../core/evidence/tests/compare';
import type { TestStatus } from '../../core/evidence/tests/output/results';
import { testOfCase, titlesIn } from '../../core/evidence/tests/parametrized';
import { suggestCommands } from '../../core/evidence/tests/suggest';
import { Suites } from '../../core/evidence/tests/suites';
import { WHOLE_COMMAND, type TestRun } from '../../core/evidence/tests/test-run';
import { scratch } from '../support/fixtures';

/** A name that ends in ".py" is a file that failed as a whole. */
function run(statuses: Record<string, TestStatus>, unnamedPasses = 0): TestRun {
  const wholeFailures = Object.keys(statuses).filter((name) => name.endsWith('.py') || name === WHOLE_COMMAND);
  const tests = new Map(
    Object.entries(statuses).map(([name, status]) => [name, { status, isWhole: wholeFailures.includes(name) }]),
  );
  return { ending: 'finished', tests, unnamedPasses, wholeFailures, log: '', truncated: false };
}

describe('comparing runs', () => {
  it.each([
    ['a test that is now skipped', run({ a: 'passed' }), run({ a: 'skipped' }), { broken: ['a'] }],
    ['a failure that is now skipped', run({ a: 'failed' }), run({ a: 'skipped' }), { stillFailing: ['a'] }],
    ['an unnamed pass that fails', run({}, 3), run({ a: 'failed' }, 2), { broken: ['a'] }],
    ['a failure that became an unnamed pass', run({ a: 'failed' }, 2), run({}, 3), { fixed: ['a'] }],
    ['a failure that is neither named nor counted', run({ a: 'failed' }, 2), run({}, 2), { stillFailing: ['a'] }],
    [
      'a test that the runner did not get to',
      run({ a: 'failed', b: 'passed' }),
      { ...run({ a: 'failed' }), isPartial: true },
      { stillFailing: ['a'], unseen: ['b'] },
    ],
    [
      'a run that a cache answered',
      run({ a: 'passed' }),
      { ...run({ [WHOLE_COMMAND]: 'passed' }), isPartial: true },
      { unseen: [WHOLE_COMMAND] },
    ],
    ['unnamed passes that vanish', run({}, 3), run({}, 2), { broken: [VANISHED] }],
    [
      'a failure hidden by a file that no longer loads',
      run({ a: 'failed' }, 2),
      run({ 'x.py': 'failed' }, 2),
      { broken: ['x.py'], stillFailing: ['a'] },
    ],
    [
      'a file that now loads',
      run({ 'x.py': 'failed' }),
      run({ a: 'passed', b: 'failed' }),
      { fixed: ['x.py'], stillFailing: ['b'] },
    ],
    [
      'a runner that got further than on the base',
      run({ a: 'failed' }),
      run({ a: 'passed', b: 'failed' }),
      { fixed: ['a'], stillFailing: ['b'] },
    ],
  ])('judges %s', (_, base, own, expected) => {
    expect(compareRuns(base, own)).toMatchObject({ fixed: [], broken: [], stillFailing: [], ...expected });
  });

  const [failing, passing] = [run({ a: 'failed', b: 'passed' }), run({ a: 'passed', b: 'passed' })];
  it.each([
    ['crashes', run({ [WHOLE_COMMAND]: 'failed' }), { fixed: ['a'], flaky: [WHOLE_COMMAND] }],
    ['leaves a test out', { ...run({ b: 'passed' }), isPartial: true }, { fixed: ['a'], flaky: [] }],
    ['fails a test again', failing, { fixed: [], flaky: ['a'] }],
  ])('calls flaky only what was seen to differ when a repeat %s', (_, repeat, expected) => {
    expect(compareRepeats([failing], [passing, repeat], new Set())).toMatchObject({ broken: [], ...expected });
  });

  it('gives no reward for a test that a patch keeps from being counted', () => {
    const listed = { fail_to_pass: ['a'], pass_to_pass: ['b'] };
    const expectation = expectationOf(listed, run({ a: 'failed' }, 1), run({}, 2));
    expect(solverOutcome(expectation, run({}, 2)).reward).toBe(1);
    expect(solverOutcome(expectation, run({}, 1)).reward).toBe(0);
  });
});

describe("the base's tests", () => {
  const suites = new Suites('sh ci/go.sh && python -m doctest cart.py');
  const file = (text: string) => ({ mode: '100644', content: Buffer.from(text) }) as const;

  it.each([
    'tests/data/out.txt',
    'src/__snapshots__/a.snap',
    'test_new.py',
    'conftest.py',
    'web/vitest.config.ts',
    'ci/go.sh',
  ])('take in %s', (path) => expect(suites.isTestFile(path)).toBe(true));

  it.each(['cart.py', 'django/test/client.py', 'src/contest.js', 'Makefile'])('leave %s to the candidate', (path) =>
    expect(suites.isTestFile(path)).toBe(false),
  );

  it("replace only the runner's part of a shared file", () => {
    const combined = (path: string, code: string, tests: string) =>
      String(suites.combine(path, file(code), file(tests))?.content);
    const manifest = combined(
      'package.json',
      '{"main":"b","jest":{},"scripts":{"pretest":"x","build":"b"}}',
      '{"main":"a","scripts":{"test":"t"}}',
    );
    expect(JSON.parse(manifest)).toEqual({ main: 'b', scripts: { build: 'b', test: 't' } });
    expect(
      combined('setup.cfg', '[tool:pytest]\nb=1\n[metadata]\nv=2\n', '[metadata]\nv=1\n[tool:pytest]\na=1\n'),
    ).toBe('[metadata]\nv=2\n\n[tool:pytest]\na=1\n');
  });
});

describe('parametrized cases', () => {
  const titles = titlesIn(`it.each([[1, 2]])('adds %i and %i', f); test.each(rows)("%s", f); it('adds nothing', f);
    describe.each\`a\n\${1}\`('with $a.b', f); describe('cart', f); it('works', f);`);

  it.each([
    ['tests/a.py::Cart::test_total[1-a[0]::b]', 'tests/a.py::Cart::test_total'],
    ['example.com/cart > TestTotal/no_voucher/#01', 'example.com/cart > TestTotal'],
    ['shop.CartTest > total(int, String)[2]', 'shop.CartTest > total'],
    ['shop.CartTest > total[0: price=1]', 'shop.CartTest > total'],
    ['shop.CartTest > [3] 1, 2', 'shop.CartTest'],
    ['cart > tests::total::case_2_empty', 'cart > tests::total'],
    ['cart > rounds (2)', 'cart > rounds'],
    ['tests/Test/a.py::test_total', 'tests/Test/a.py::test_total'],
    ['Tests/cart.test.js > rounds', 'Tests/cart.test.js > rounds'],
    ['cart > reads list[0]', 'cart > reads list[0]'],
  ])('folds %s into %s', (name, test) => expect(testOfCase(name)).toBe(test));

  it.each([
    ['a.test.js > cart > adds 1 and 2', 'a.test.js > cart > adds %i and %i'],
    ['a.test.js > cart > adds nothing', 'a.test.js > cart > adds nothing'],
    ['a.test.js > with 1 > works', 'a.test.js > with $a.b > works'],
    ['a.test.js > cart > anything', 'a.test.js > cart > %s'],
  ])('folds %s into %s by the titles in its source', (name, test) => expect(testOfCase(name, titles)).toBe(test));
});

describe('suggested commands', () => {
  it.each([
    [
      { 'package.json': '{"scripts":{"test":"rm -rf x","lint":"x"}}', 'yarn.lock': '', 'tsconfig.json': '' },
      ['yarn test'],
      ['yarn run lint', 'tsc --noEmit'],
    ],
    [
      { 'package.json': '{"scripts":{"test":"echo Error: no test specified"}}', 'pnpm-workspace.yaml': '' },
      ['pnpm -r --no-bail test'],
      [],
    ],
    [
      { 'pyproject.toml': '[tool.pytest.ini_options]\n[tool.ruff]\n', '.venv/pyvenv.cfg': '' },
      ['python -m pytest'],
      ['ruff check .'],
    ],
    [{ 'go.mod': '', Makefile: 'test:\n\ttrue\n' }, ['go test ./...', 'make test'], ['go vet ./...']],
    [{ 'package.json': 'not json', 'Makefile/folder': '' }, [], []],
  ])('for %j', async (files, tests, checks) => {
    expect(await suggestCommands(scratch().write(files).root)).toEqual({ tests, checks });
  });

  it.each([
    ['linux', ['./mvnw -B test', './gradlew --no-daemon test']],
    ['win32', ['mvn -B test', '.\\gradlew.bat --no-daemon test']],
  ] as const)('name a wrapper that %s can run', async (platform, tests) => {
    const files = { 'pom.xml': '', mvnw: '', 'build.gradle': '', gradlew: '', 'gradlew.bat': '' };
    expect((await suggestCommands(scratch().write(files).root, platform)).tests).toEqual(tests);
  });
});
