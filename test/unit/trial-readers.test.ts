import { describe, expect, it } from 'vitest';
import { readTestOutput } from '../../core/evidence/tests/output/read';

function read(output: string, reports?: string[]) {
  const { tests, isRecognised, ...rest } = readTestOutput(output, reports);
  expect(isRecognised).toBe(true);
  const entries = [...tests].map(([name, { status, isWhole }]) => [name, isWhole ? `wholly ${status}` : status]);
  return Object.fromEntries([...entries, ...Object.entries(rest).filter(([, value]) => value)]);
}

// Shortened from what pytest 9.2, pytest-subtests, Python 3.11, Mocha 12, cargo-nextest 0.9 and Nx 24 print.
describe('subtests', () => {
  const summary = (lines: string, totals: string) =>
    `=== short test summary info ===\n${lines}\n=== ${totals} in 0.04s ===\n`;

  it.each([
    ['pytest 9', 'SUBFAILED(n=6) a.py::T::test_half - AssertionError: 6 != 4'],
    ['an awkward description', "SUBFAILED[a (b) c::d] (n='x) y') a.py::T::test_half - AssertionError: 6 != 4"],
    ['the plugin', '[m] (n=6) SUBFAIL a.py::T::test_half - AssertionError: 6 != 4'],
  ])('fail their test with %s', (_, line) => {
    const lines = `${line}\nPASSED a.py::T::test_half\nPASSED a.py::test_fine`;
    const output = summary(lines, '1 failed, 2 passed, 7 subtests passed');
    expect(read(output)).toEqual({ 'a.py::T::test_half': 'failed', 'a.py::test_fine': 'passed' });
    expect(readTestOutput(output).tests.get('a.py::T::test_half')?.message).toContain('6 != 4');
  });

  it.each([
    'a.py::test_x[1 2] SUBFAILED[m] (i=1)  [ 87%]\na.py::test_x[1 2] PASSED',
    'a.py::test_x[1 2] [m] (i=1) SUBFAIL  [ 87%]\na.py::test_x[1 2] PASSED',
    "[gw1] [ 25%] SUBFAILED(n='2') a.py::test_x[1 2] \n[gw1] [ 25%] PASSED a.py::test_x[1 2]",
  ])('are read without a summary from %j', (lines) => {
    expect(read(`${lines}\n=== 1 failed, 1 passed in 0.04s ===`)).toEqual({ 'a.py::test_x[1 2]': 'failed' });
  });

  it('are missed where only the totals tell of them', () => {
    const output = 'a.py::test_x PASSED\na.py::test_y FAILED\n=== 2 failed, 1 passed in 0.04s ===';
    expect(read(output)).toMatchObject({ hasUnnamedFailures: true });
  });

  it('fail their test in unittest, also after one that is skipped', () => {
    const output = `test_a (m.T.test_a) ... 
  test_a (m.T.test_a) (n=1) ... skipped 'later'
  test_a (m.T.test_a) (n=2) ... FAIL
test_b (m.T.test_b) ... ok
FAIL: test_a (m.T.test_a) (n=2)
Ran 2 tests in 0.001s

FAILED (failures=1, skipped=1)`;
    expect(read(output)).toEqual({ 'm.T.test_a': 'failed', 'm.T.test_b': 'passed' });
  });

  it('fail their test in a report, where a test that did not run does not pass', () => {
    const xml =
      '<testsuite><testcase name="a"><skipped/><failure/></testcase><testcase name="b" status="notrun"/></testsuite>';
    expect(read('', [xml])).toEqual({ a: 'failed', b: 'skipped' });
  });
});

describe('Mocha', () => {
  const RECAP = `

  4 passing (69ms)
  1 pending
  2 failing

  1) cart
       total
         clamps:

      AssertionError [ERR_ASSERTION]: 1 == 2
      at Context.<anonymous> (test/a.js:4:50)

  2) hooked
       "before all" hook for "never":
     Error: h
      at Context.<anonymous> (test/a.js:5:50)
`;
  const list = (printed: string) =>
    `\n\n  ✔ top\n  cart\n${printed}    ✔ adds\n${printed}    ✔ adds (61ms)\n    - later\n    total\n      1) clamps\n${printed}      ✔ sums\n\n  hooked\n    2) "before all" hook for "never"\n${RECAP}`;
  const FAILURES = { 'cart > total > clamps': 'failed', 'hooked > "before all" hook for "never"': 'wholly failed' };

  it.each([
    '',
    'hello\n  indented\n',
    '{\n  a: {\n    b: null,\n    c: 1\n  }\n}\n',
    'Error: x\n    at f (a.js:1:2)\n',
  ])('gives the same names when tests print %j', (printed) => {
    expect(read(list(printed))).toEqual({
      top: 'passed',
      'cart > adds': 'passed',
      'cart > adds (2)': 'passed',
      'cart > later': 'skipped',
      'cart > total > sums': 'passed',
      ...FAILURES,
    });
    expect(readTestOutput(list(printed)).tests.get('cart > total > clamps')?.message).toContain('1 == 2');
  });

  it('counts the passes of a reporter that lists none, or whose ticks do not add up', () => {
    expect(read(`\n  ...,!.!${RECAP}`)).toEqual({ ...FAILURES, unnamedPasses: 4 });
    expect(read(list('    ✔ connected\n'))).toEqual({ ...FAILURES, 'cart > later': 'skipped', unnamedPasses: 4 });
  });

  it('reads two runs of one command', () => {
    expect(read(`${list('')}\n\n  more\n    √ works\n\n\n  1 passing (1s)\n`)).toMatchObject({
      ...FAILURES,
      'more > works': 'passed',
    });
  });
});

it("reads nextest's retries and crashes, and not the harness's output inside them", () => {
  const output = `    Starting 6 tests across 2 binaries (1 test skipped)
        SKIP [         ] (───) calc tests::later
        PASS [   0.005s] (1/6) calc tests::adds
        SLOW [> 60.000s] (───) calc tests::slow
     SIGABRT [   0.006s] (2/6) calc tests::aborts
  TRY 1 FAIL [   0.095s] (───) calc::it moody
test moody ... FAILED
test result: FAILED. 0 passed; 1 failed
  TRY 2 PASS [   0.005s] (3/6) calc::it moody
        FAIL [   0.093s]      calc tests::clamps
    assertion failed
     Summary [   0.200s] 4/6 tests run: 2 passed (1 flaky), 2 failed, 1 skipped
   FLAKY 2/2 [   0.005s] (3/6) calc::it moody
        FAIL [   0.093s]      calc tests::clamps`;
  expect(read(output)).toEqual({
    'calc > tests::later': 'skipped',
    'calc > tests::adds': 'passed',
    'calc > tests::aborts': 'failed',
    'calc::it > moody': 'passed',
    'calc > tests::clamps': 'failed',
    isPartial: true,
  });
  expect(readTestOutput(output).tests.get('calc > tests::clamps')?.message).toBe('assertion failed\n');
});

it("parts the output of Nx's projects", () => {
  const output = '> nx run b:test\n\n1..1\nnot ok 1 - x\n\n> nx run a:test\n\n1..1\nok 1 - x\n\n NX   Ran target test';
  expect(read(output)).toEqual({ 'a > x': 'passed', 'b > x': 'failed' });
});

it.each([
  ['> Task :app:test UP-TO-DATE', true],
  ['> Task :integrationTest FROM-CACHE', true],
  ['> Task :compileTestJava UP-TO-DATE\n> Task :testClasses UP-TO-DATE\n> Task :test', false],
  ['ok  \tcalc\t(cached)', true],
  ['[INFO] web ................................. SKIPPED', true],
  ['a:test: cache hit, suppressing logs 0de48f048a95796e', true],
  ['Nx read the output from the cache instead of running the command for 2 out of 2 tasks.', true],
  ['!!!!!!! stopping after 1 failures !!!!!!!', true],
  ['error: test failed, to rerun pass `--lib`', true],
  ['error: test failed, to rerun pass `--lib`\nerror: 1 target failed:', false],
])('tells whether tests were left out from %j', (output, isPartial) => {
  expect(readTestOutput(output).isPartial).toBe(isPartial);
});
