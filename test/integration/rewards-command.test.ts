import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { jsonLines, parseLines, scratch } from '../support/fixtures';
import { CLI } from '../support/folder';

const GOOD = { method: 'r4p', params: { completion: '\\boxed{1}', labels: [true, true] } };

test('each bad request gets its own error, and the rest are answered in order', () => {
  const scores = { approach: 5, precision: 5, minimality: 5, 'side-effects': 5, consistency: 5 };
  const bad: [method: string, params: unknown, error: string][] = [
    ['gagar', { rewards: [], factors: [] }, '"rewards" is empty'],
    ['gagar', { rewards: [1, 0], factors: [1] }, '"rewards" has 2 and "factors" has 1'],
    ['gagar', { rewards: [1, null], factors: [1, null] }, '"rewards.1" must be of type number'],
    ['gagar', { rewards: [1, 0], factors: [-1, null] }, 'a factor must be from 0 to 1'],
    ['gagar.factors', { grades: [{ scores: { ...scores, approach: 9 } }] }, 'must be at most 5'],
    ['gdpo', { groups: [[[1]], []], weights: [1] }, '"groups.1" is empty'],
    ['gdpo', { groups: [[[1, 2], [1]]], weights: [1, 1] }, '"groups.0.1" has 1 and "weights" has 2'],
    ['gdpo', { groups: [[[1e300], [0]]], weights: [1] }, 'cannot be scored'],
    ['r4p', { completion: '', labels: [] }, '"labels" is empty'],
    ['codescout', { gold: [] }, '"predicted" must be of type array'],
    ['env.reset', { agent: 'oracle', task: { id: 1, issue: '' } }, 'must be "locator" or "generator" or "one-shot"'],
    ['env.reset', { agent: 'locator', task: { id: 1, issue: '' } }, 'needs its repository. Give --repo.'],
    ['env.step', { episode: 'gone', text: '' }, 'no open episode "gone"'],
    ['verify', { task: { id: 1, issue: '' }, patches: ['x'], verifier: 'reason' }, 'Start the bridge with --model'],
    ['constructor', {}, 'There is no method "constructor"'],
  ];
  const input = [
    jsonLines(bad.map(([method, params], id) => ({ id, method, params }))),
    '{"id": "nan", "method": "gagar", "params": {"rewards": [1, NaN], "factors": [1, null]}}\n',
    '{"id": "cut", "method": "gag\n\n[]\n',
    jsonLines([{ id: 'last', ...GOOD }]),
  ];
  const { status, stdout } = scratch().run(['rewards'], { input: input.join('') });
  expect(parseLines(stdout)).toEqual([
    ...bad.map(([, , error], id) => ({ id, error: expect.stringContaining(error) })),
    { id: 'nan', error: expect.stringContaining('holds NaN') },
    { id: 'cut', error: expect.stringContaining('not valid JSON') },
    { id: null, error: expect.stringContaining('must be of type object') },
    { id: 'last', result: 0.5 },
  ]);
  expect(status).toBe(0);
});

test('a long run is shared among threads, which give the same answers in the same order', () => {
  const patch = (value: number) => `--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 0\n+x = ${value}\n`;
  const asked = [
    { method: 'verify', params: { task: { id: 1, issue: 'x' }, patches: [patch(1), patch(1), patch(2), null] } },
    { method: 'boostapr.tokens', params: { completion: patch(1), offsets: [[0, patch(1).length]] } },
    { method: 'verify', params: { patches: [] } },
    GOOD,
  ];
  const rows = Array.from({ length: 800 }, (_, id) => ({ id, ...asked[id % asked.length] }));
  const answers = parseLines(scratch().run(['rewards'], { input: jsonLines(rows) }).stdout);
  expect(answers.slice(0, asked.length).map((answer) => 'result' in answer)).toEqual([true, true, false, true]);
  expect(answers).toEqual(rows.map(({ id }) => ({ ...answers[id % asked.length], id })));
});

test('a request is answered while the input is still open', async () => {
  const child = spawn(process.execPath, [CLI, 'rewards']);
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  for (const id of [1, 2]) {
    child.stdin.write(jsonLines([{ id, ...GOOD }]));
    expect(JSON.parse((await answers.next()).value)).toEqual({ id, result: 0.5 });
  }
  child.stdin.end();
  expect(await once(child, 'close')).toEqual([0, null]);
});

test.each([
  ['{"version": 2}', '"version" must be 1'],
  ['{"version": 1, "default": {"tests": "x"}}', '"default" has the unknown field "tests"'],
  ['{\n"version": 1 "default"', 'line 2 is not valid JSON'],
])('a bad file of commands stops it at the start: %s', (text, message) => {
  const { status, stderr } = scratch()
    .write({ 'c.json': text })
    .run(['rewards', '--commands', 'c.json'], { input: '' });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
