import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { areaUnderCurve, compare } from '../../lab/credit/comparison';
import { readCompletion } from '../../lab/credit/completion';
import { selectDemonstrations } from '../../lab/credit/demonstrations';
import { labelSpans, passingEditsOf } from '../../lab/credit/labels';
import type { Range } from '../../lab/credit/ranges';
import { tokenRewards } from '../../lab/credit/token-rewards';
import { CREDIT_COLUMNS, creditFeaturesOf } from '../../lab/credit/features';
import { codeIn } from '../../lab/credit/spans';

const numRuns = Number(process.env.PROPERTY_RUNS ?? 200);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const spansIn = (text: string) => readCompletion(text).spans;
/** Each span's text, cut by code points as Python would. */
const texts = (text: string) =>
  spansIn(text).map(({ ranges }) =>
    ranges.map((range) =>
      Array.from(text)
        .slice(...range)
        .join(''),
    ),
  );

const BODY = ' keep\n-old 😀\n+new\n keep\n+more\n';
const DIFF = `--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,4 @@\n${BODY}`;
const SPANS = [['-old 😀\n+new\n'], ['+more\n']];
const block = (search: string, replace: string) =>
  `a.py\n<<<<<<< SEARCH\n${search}=======\n${replace}>>>>>>> REPLACE\n`;

describe('spans', () => {
  test.each<[string, string, string[][]]>([
    ['a bare diff', DIFF, SPANS],
    ['a chat reply', `Fixed 🎉:\n- one\n\n\`\`\`diff\n${DIFF}\`\`\`\n\n+ more`, SPANS],
    ['a byte order mark', `\uFEFF${DIFF}`, SPANS],
    ['CRLF', DIFF.replaceAll('\n', '\r\n'), [['-old 😀\r\n+new\r\n'], ['+more\r\n']]],
    ['no final line feed', DIFF.trimEnd(), [SPANS[0], ['+more']]],
    ['an indented fence', `\`\`\`\n${DIFF}\`\`\``.replace(/^/gm, '  '), [['  -old 😀\n  +new\n'], ['  +more\n']]],
    ['an envelope', `*** Begin Patch\n*** Update File: a.py\n@@ def f\n${BODY}*** End Patch`, SPANS],
    ['an envelope that adds a file', '*** Begin Patch\n*** Add File: a.py\n+a\n\nb\n*** End Patch', [['+a\n\nb\n']]],
    ['a block', block('keep\nold\nkeep\n', 'keep\nnew\nkeep\nmore\n'), [['old\n', 'new\n'], ['more\n']]],
    ['a block that creates a file', block('', 'a\nb\n'), [['a\nb\n']]],
    ['a note between edited lines', '--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n\\ No newline\n+b\n', [['-a\n', '+b\n']]],
    ['a prediction', JSON.stringify({ note: '😀', model_patch: DIFF }), [['-old 😀\\n+new\\n'], ['+more\\n']]],
  ])('are placed in %s', (_, completion, expected) => {
    expect(texts(completion)).toEqual(expected);
  });

  const file = fc
    .array(fc.constantFrom('a', 'b = 1', '😀', '', '    é𝒳', '- x', '+y', '@@', '\\ z'), { maxLength: 14 })
    .map((lines) => lines.map((line) => `${line}\n`).join(''));

  test('cover exactly the edited lines of any diff', () => {
    fc.assert(
      fc.property(file, file, fc.constantFrom('', '𝒳 is why.\n\n```diff\n'), (before, after, lead) => {
        const diff = createTwoFilesPatch('a/a.py', 'b/a.py', before, after, '', '', { context: 1 });
        const runs = diff.slice(diff.indexOf('\n@@')).match(/(^[-+].*\n)+/gm) ?? [];
        expect(texts(lead + diff + (lead && '```\n'))).toEqual(before === after ? [] : runs.map((run) => [run]));
      }),
      { numRuns },
    );
  });

  test('stay apart and inside any damaged completion, whose features are finite', () => {
    const forms = [DIFF, block('a\n', 'b\n'), `*** Begin Patch\n*** Update File: a.py\n${BODY}*** End Patch\n`];
    const splice = fc.tuple(
      fc.nat(80),
      fc.nat(6),
      fc.constantFrom('', '\n', '\r', '```\n', '\uD83D', '@@\n', ...forms),
    );
    fc.assert(
      fc.property(fc.constantFrom(...forms), fc.array(splice, { maxLength: 3 }), (form, splices) => {
        const text = splices.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), form);
        const spans = spansIn(text);
        const ends = spans
          .flatMap(({ ranges }) => ranges)
          .sort((a, b) => a[0] - b[0])
          .flat();
        expect([...ends, Array.from(text).length]).toEqual([...ends, Array.from(text).length].sort((a, b) => a - b));
        expect(spans.every(({ ranges }) => ranges.length > 0)).toBe(true);
        const features = creditFeaturesOf(codeIn(spans));
        expect([...features['r-seq'], ...features['r-line']].every(Number.isFinite)).toBe(true);
      }),
      { numRuns },
    );
  });
});

test.each([
  [DIFF, 'valid', 0],
  [DIFF.replace('-1,3', '-1,9'), 'recoverable', -0.4],
  ['a.py\n<<<<<<< SEARCH\ncut short', 'malformed', -1],
  [DIFF.replaceAll('a.py', '../a.py'), 'malformed', -1],
  [block('same\n', 'same\n'), 'malformed', -1],
  ['I would change the loop.', 'not-a-diff', -1.5],
  ['', 'not-a-diff', -1.5],
])('the format of %j is %s', (completion, format, penalty) => {
  expect(readCompletion(completion)).toMatchObject({ format, penalty });
});

describe('token rewards', () => {
  const spans = [
    { ranges: [[2, 6]] as Range[], score: Math.log(3) / 2 },
    { ranges: [[8, 10]] as Range[], score: 0 },
  ];
  const pairs = (...ends: number[]) => ends.slice(1).map((end, index): Range => [ends[index], end]);
  const rewards = (offsets: Range[], total: number) =>
    tokenRewards(offsets, { total, penalty: -0.4, spans }).map((reward) => Number(reward.toFixed(6)));

  test('praise the best span most, blame the worst most, and give context nothing', () => {
    const offsets = [...pairs(0, 2, 4, 6, 8, 10), [0, 0] as Range];
    expect(rewards(offsets, 1)).toEqual([0, 0.375, 0.375, 0, 0.25, -0.4]);
    expect(rewards(offsets, -1)).toEqual([0, -0.125, -0.125, 0, -0.75, -0.4]);
  });

  test('count a straddling token in both spans, and one of no width in neither', () => {
    expect(rewards(pairs(2, 4, 4, 9, 10, 12), 1)).toEqual([0.375, 0, 0.5, 0.125, -0.4]);
  });

  test('always sum to R_seq plus the penalty', () => {
    const real = fc.double({ min: -1000, max: 1000, noNaN: true });
    const range = fc.tuple(fc.nat(40), fc.nat(6)).map(([start, width]): Range => [start, start + width]);
    const credit = fc.record({
      total: real,
      penalty: fc.constantFrom(0, -0.4, -1, -1.5),
      temperature: fc.double({ min: 1e-9, max: 100, noNaN: true }),
      spans: fc
        .array(fc.option(real, { nil: undefined }), { maxLength: 6 })
        .map((scores) => scores.map((score, at) => ({ score, ranges: [[at * 7, at * 7 + 5] as Range] }))),
    });
    fc.assert(
      fc.property(fc.array(range, { minLength: 1 }), credit, (offsets, given) => {
        expect(sum(tokenRewards(offsets, given))).toBeCloseTo(given.total + given.penalty, 8);
      }),
      { numRuns: 5 * numRuns },
    );
  });
});

test('a demonstration needs a diagnosis, and then a readable patch that passed', () => {
  const why = 'The total leaves out the discount.\n';
  const completions = [
    why + DIFF,
    why + block('a\n', 'b\n'),
    `Here is the patch:\n\`\`\`diff\n${DIFF}`,
    DIFF + why,
    why,
  ];
  const demonstrations = completions.map((completion) => ({ completion, resolved: true }));
  expect(selectDemonstrations([{ completion: why + DIFF, resolved: false }, ...demonstrations])).toEqual([1, 2]);
});

describe('labels', () => {
  const patch = (second: string) =>
    '--- a/pkg/a.py\n+++ b/pkg/a.py\n' +
    `@@ -1,1 +1,11 @@\n def load():\n${'+    check(x)\n'.repeat(10)}` +
    `@@ -50,2 +60,2 @@\n def save():\n-    return a\n+    return ${second}\n` +
    '@@ -90,1 +100,2 @@\n x = 1\n+# a comment\n';
  const frame = (line: number, name = 'other', path = '/testbed/pkg/a.py') =>
    `File "${path}", line ${line}, in ${name}`;
  const label = (traceback: string, passing: string[] = [], resolved = false) =>
    labelSpans(spansIn(patch('b')), { resolved, traceback }, passingEditsOf(passing.map(spansIn)));

  test('of a passing patch are all good', () => {
    expect(label(frame(61), [], true)).toEqual({ basis: 'passed', labels: [1, 1, 1] });
  });

  test('blame spans at a frame, by the line in the patched file or by the function', () => {
    expect(label(frame(61))).toEqual({ basis: 'traceback', labels: [0, -1, 0] });
    expect(label(frame(30, 'load')).labels).toEqual([-1, 0, 0]);
    for (const elsewhere of [frame(51), frame(61, 'save', '/testbed/mypkg/a.py'), '']) {
      expect(label(elsewhere)).toEqual({ basis: 'uniform', labels: [-1, -1, -1] });
    }
  });

  test('otherwise blame the code that no passing patch writes', () => {
    expect(label(frame(51), [patch('c')])).toEqual({ basis: 'contrast', labels: [1, -1, 0] });
  });
});

test('features carry across languages, and ignore comments, tests and scratch files', () => {
  const edit = (path: string, lines: string) => `--- a/${path}\n+++ b/${path}\n@@\n${lines}\n`;
  const row = (text: string) => creditFeaturesOf(codeIn(spansIn(text)))['r-seq'];
  const python = edit('p/a.py', '+if x == None:\n+    raise Bad()');
  for (const text of [python, edit('p/a.go', '+if x == nil {\n+\tpanic(Bad())\n+}')]) {
    for (const name of ['gained.branch', 'gained.nothing', 'gained.raise']) {
      expect(row(text)[CREDIT_COLUMNS['r-seq'].indexOf(name)]).toBeCloseTo(Math.log(2));
    }
  }
  expect(row(`${python}+# why\n${edit('tests/test_a.py', '+assert f()')}`)).toEqual(row(python));
});

test('AUC counts ties as half, and comparisons resample issues in pairs', () => {
  expect(areaUnderCurve([3, 2, 2, 1], [true, true, false, false])).toBe(0.875);
  const trials = [0, 0, 1].map((base) => ({ issue: `i${base}`, figures: { ours: base + 1, theirs: base } }));
  const { issues, methods } = compare('all', trials);
  expect([issues, methods[0].mean, methods[1].lead]).toEqual([
    2,
    { value: 4 / 3, low: 1, high: 2 },
    { value: 1, low: 1, high: 1 },
  ]);
});
