import { describe, expect, it } from 'vitest';
import { readDiagnostics } from '../../core/evidence/tests/output/diagnostics';
import { readTestOutput } from '../../core/evidence/tests/output/read';

function read(output: string, reports?: string[]) {
  const { tests, unnamedPasses } = readTestOutput(output, reports);
  const entries = [...tests].map(([name, { status, isWhole }]) => [name, isWhole ? `wholly ${status}` : status]);
  return { ...Object.fromEntries(entries), ...(unnamedPasses > 0 && { unnamedPasses }) };
}

// The runners that the integration and system tests start are covered there. These are shortened from real output.
const JEST = `FAIL ./a.test.js
  ✓ top
  cart
    ○ skipped later
    ✎ todo soon
    total
      ✓ adds (1 ms)
      ✕ clamps (27 ms)

  ● cart › total › clamps

    Expected: 2

FAIL ./b.test.js
  ● Test suite failed to run

    Cannot find module './nope' from 'b.test.js'

Test Suites: 2 failed, 2 total
Tests:       1 failed, 1 skipped, 1 todo, 2 passed, 5 total
`;
const NODE_SPEC = `▶ cart
  ▶ total
    ✔ adds (1.079781ms)
    ✖ clamps (0.360084ms)
  ✖ total (2.636605ms)
  ﹣ later (0.178414ms) # SKIP
✖ cart (12.35704ms)
✔ top (0.226484ms)
ℹ tests 4
ℹ pass 2

✖ failing tests:

test at a.test.js:2:74
✖ clamps (0.360084ms)
  Error: no
`;

describe('test output', () => {
  it.each(['\n', '\r\n', ' \n'])('reads Jest with %j between lines', (ending) => {
    expect(read(JEST.replaceAll('\n', ending))).toEqual({
      'a.test.js > top': 'passed',
      'a.test.js > cart > later': 'skipped',
      'a.test.js > cart > soon': 'skipped',
      'a.test.js > cart > total > adds': 'passed',
      'a.test.js > cart > total > clamps': 'failed',
      'b.test.js': 'wholly failed',
    });
  });

  it('counts the passes that Jest does not name', () => {
    const output = 'FAIL ./a.test.js\n  ● Console\n\n  ● cart › clamps\n\nTests:       1 failed, 2 passed, 3 total\n';
    expect(read(output)).toEqual({ 'a.test.js > cart > clamps': 'failed', unnamedPasses: 2 });
  });

  it("reads Node's spec reporter, and finds a failure's reason in the recap", () => {
    expect(read(NODE_SPEC)).toEqual({
      'cart > total > adds': 'passed',
      'cart > total > clamps': 'failed',
      'cart > later': 'skipped',
      top: 'passed',
    });
    expect(readTestOutput(NODE_SPEC).tests.get('cart > total > clamps')?.message).toContain('Error: no');
  });

  it('reads TAP with groups, directives, equal names and several documents', () => {
    const first =
      'TAP version 13\n# Subtest: cart\n    ok 1 - adds\n    not ok 2 - adds\n    1..2\nnot ok 1 - cart\n1..1\n';
    expect(read(`${first}noise\nTAP version 13\n1..2\nnot ok 1 - soon # TODO\nok 2\n`)).toEqual({
      'cart > adds': 'passed',
      'cart > adds (2)': 'failed',
      soon: 'skipped',
      'test 2': 'passed',
    });
  });

  it('reads pytest with parameters, workers and a file that does not load', () => {
    const output = `a.py::test_x[a b] PASSED    [ 25%]
a.py::test_y SKIPPED (no db)  [ 50%]
[gw1] [ 75%] PASSED a.py::test_w 
ERROR root:logging.py:3 a line of a log
=== short test summary info ===
FAILED a.py::test_z[1 - 2] - assert 1 - 2
ERROR b.py
=== 1 failed, 2 passed, 1 skipped, 1 error in 0.10s ===`;
    expect(read(output)).toEqual({
      'a.py::test_x[a b]': 'passed',
      'a.py::test_y': 'skipped',
      'a.py::test_w': 'passed',
      'a.py::test_z[1 - 2]': 'failed',
      'b.py': 'wholly failed',
    });
  });

  it('reads unittest before Python 3.11, where a failed subtest leaves its line open', () => {
    const output = `test_a (m.T) ... test_b (m.T) ... ok
test_c (m.T) ... skipped 'no db'
======
FAIL: test_a (m.T) (side=3)
ERROR: setUpClass (m.U)
Ran 3 tests in 0.1s

FAILED (failures=1, errors=1, skipped=1)`;
    expect(read(output)).toEqual({
      'm.T.test_a': 'failed',
      'm.T.test_b': 'passed',
      'm.T.test_c': 'skipped',
      'm.U.setUpClass': 'wholly failed',
    });
  });

  it("names Cargo's tests without their hashes and line numbers", () => {
    const output = `     Running unittests src/lib.rs (target/debug/deps/calc-0123456789abcdef)
test slow ... ignored, takes long
test boom - should panic ... FAILED
---- boom stdout ----
test result: FAILED. 0 passed; 1 failed; 1 ignored
   Doc-tests calc
test src/lib.rs - area (line 3) ... ok
test result: ok. 1 passed; 0 failed`;
    expect(read(output)).toEqual({
      'calc > slow': 'skipped',
      'calc > boom': 'failed',
      'calc > src/lib.rs - area': 'passed',
    });
  });

  it('parts the interleaved output of workspace packages', () => {
    const output = 'a test$ tap\nb test$ tap\na test: 1..1\nb test: 1..1\nb test: not ok 1 - x\na test: ok 1 - x\n';
    expect(read(output)).toEqual({ 'a > x': 'passed', 'b > x': 'failed' });
  });

  it('reads JUnit from a report or the output, but not what a test merely prints or a cut report', () => {
    const xml = `<?xml version="1.0"?><testsuites><testsuite name="s"><testcase classname="C" name="a &lt; b"/>
      <testcase name="c"><error message="x"/></testcase><testcase name="d"><skipped/></testcase></testsuite></testsuites>`;
    const expected = { 'C > a < b': 'passed', 's > c': 'failed', 's > d': 'skipped' };
    expect(read('1..1\nok 1', [xml])).toEqual(expected);
    expect(read(`> npm test\n${xml}\ndone`)).toEqual(expected);
    expect(read(`${xml}\n1..1\nok 1 - tap`, [xml.slice(0, 90), '<project/>'])).toEqual({ tap: 'passed' });
  });

  it('recognises nothing in other output', () => {
    expect(readTestOutput('ok\nPASSED all\nFAIL: badly\nerror (code) ... \n').isRecognised).toBe(false);
  });

  const many = (line: (index: number) => string) =>
    Array.from({ length: 50_000 }, (_, index) => line(index)).join('\n');
  it.each([
    ['one long line', 'a.b::'.repeat(1e6)],
    ['long lines', `${'a.b:('.repeat(200)}\n${' '.repeat(999)}x\n${'1'.repeat(999)}\n`.repeat(1000)],
    ['endless YAML', `1..1\nnot ok 1\n  ---\n${many((index) => `  key${index}: 1`)}\n  ...\n`],
    ['deep TAP', `1..1\n${many((index) => `${'    '.repeat(index % 200)}ok 1`).slice(0, 1e6)}`],
    ['deep XML', `${'<testsuite>'.repeat(50_000)}</testsuite>`],
    ['one name', many(() => 'test a ... ok')],
  ])('gets through %s in time', (_, output) => {
    const start = process.cpuUsage();
    readTestOutput(output);
    readDiagnostics(output);
    expect(process.cpuUsage(start).user / 1e6).toBeLessThan(5);
  });
});

describe('check output', () => {
  it.each([
    ['tsc', 'src/a b.ts(3,7): error TS2322: No.', 'src/a b.ts', 'error TS2322: No.'],
    ['tsc --pretty', 'src/a.ts:3:7 - error TS2322: No.', 'src/a.ts', 'error TS2322: No.'],
    ['mypy', 'a.py:3: error: No.  [arg-type]\na.py:3: note: See this', 'a.py', 'error: No. [arg-type]'],
    ['flake8', './a.py:3:1: F401 unused', 'a.py', 'F401 unused'],
    ['go vet', '# calc\nvet: ./a.go:3:2: undefined: x', 'a.go', 'undefined: x'],
    ['ESLint', '\nsrc/a.js\n  3:7  error  No  no-undef\n\n✖ 1 problem', 'src/a.js', 'error No no-undef'],
    [
      'rustc',
      'error[E0425]: no `x`\n --> src/a.rs:3:5\n  |\nnote: here\n --> src/b.rs:1:1',
      'src/a.rs',
      'error[E0425]: no `x`',
    ],
  ])('reads %s', (_, output, file, message) => {
    expect(readDiagnostics(output)).toMatchObject([{ file, line: 3, message }]);
  });
});
