import { expect, test } from 'vitest';
import { reasoningOn } from '../../core/evidence/judges/own-reasoning';
import { withSelector } from '../../core/evidence/tests/targeted';
import { proberReward } from '../../lab/rewards/prober';

const PATHS = new Set([
  'tests/test_a.py',
  'tests/test_b.py',
  'src/a.py',
  'tests/runtests.py',
  'test/a.test.js',
  'pkg/a_test.go',
]);

test.each([
  ['pytest -q tests/', 'tests/test_a.py::test_x', 'pytest -q tests/test_a.py::test_x'],
  ['python -m pytest tests/test_b.py --cov src', 'tests/test_a.py', 'python -m pytest --cov src tests/test_a.py'],
  ['python -m unittest', 'tests/test_a.py::A::test_x', 'python -m unittest tests.test_a.A.test_x'],
  ['python tests/runtests.py', 'tests/test_a.py::A', 'python tests/runtests.py test_a.A'],
  ['go test ./...', 'pkg/a_test.go::TestX', 'go test ./pkg -run TestX'],
  ['npx vitest run test', 'test/a.test.js::adds', 'npx vitest run test/a.test.js -t adds'],
  ['npm run test', 'test/a.test.js', 'npm run test -- test/a.test.js'],
  ['npm test', 'test/a.test.js', 'npm test -- test/a.test.js'],
  ['node --test test/', 'test/a.test.js::adds', 'node --test --test-name-pattern adds test/a.test.js'],
])('%s runs only %s', (command, selector, narrowed) => {
  expect(withSelector(command, selector, PATHS)).toBe(narrowed);
});

test('each candidate gets the reasoning that concerns it', () => {
  const reasoning =
    'The total needs a floor.\n### Patch 1\nIt clamps.\n\n**Patches 2 and 3:** they differ from patch 1.\nBoth miss.\nConclusion: only 1.';
  expect([1, 2, 3, 4].map((patch) => reasoningOn(patch, reasoning, 4))).toEqual([
    '### Patch 1\nIt clamps.',
    ...Array(2).fill('**Patches 2 and 3:** they differ from patch 1.\nBoth miss.'),
    undefined,
  ]);
  expect(reasoningOn(2, 'I like patch 1. But patch 2 is slow.', 2)).toBe('But patch 2 is slow.');
});

test('the prober earns only by inputs on which the right candidates agree', () => {
  const labels = new Map(Object.entries({ a: true, b: true, c: false, d: false }));
  const input = (...values: string[]) => ({
    ...{ id: 'q', key: 'k', code: '', base: {}, ease: 1 },
    outcomes: new Map([...labels.keys()].map((id, at) => [id, { value: values[at] }])),
  });
  expect(proberReward([input('1', '2', '3', '4')], labels)).toBe(0);
  expect(proberReward([input('1', '1', '1', '2')], labels)).toBe(0.5);
  expect(proberReward([input('1', '1', '1', '2'), input('1', '1', '2', '1')], labels)).toBe(1);
});
