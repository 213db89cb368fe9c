import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, scratch } from '../support/fixtures';
import { PROJECT, type Folder } from '../support/folder';

const diff = (second = 'b') =>
  '--- a/pkg/a.py\n+++ b/pkg/a.py\n@@ -1,2 +1,2 @@\n def load():\n-    return 1\n+    return 2\n' +
  `@@ -50,2 +50,2 @@\n def save():\n-    return a\n+    return ${second}\n` +
  '@@ -90,1 +90,2 @@\n x = 1\n+# 😀\n';

/** A token to a line, and an end-of-text token. */
function tokens(completion: string, more = {}) {
  let at = 0;
  const offsets = completion.split(/(?<=\n)/).map((line) => [at, (at += Array.from(line).length)]);
  return ['boostapr.tokens', { completion, offsets: [...offsets, [0, 0]], ...more }] as const;
}

function ask(folder: Folder, requests: (readonly [string, unknown])[], ...flags: string[]) {
  const input = jsonLines(requests.map(([method, params], id) => ({ id, method, params })));
  const answers = folder
    .run(['rewards', ...flags], { input })
    .stdout.trim()
    .split('\n');
  return answers.map((line) => JSON.parse(line)).map(({ result, error }) => result ?? error);
}

test('the bridge scores tokens with the shipped models, and a bad request fails alone', () => {
  const [scored, broken, prose, given, ...others] = ask(scratch(), [
    tokens(diff()),
    tokens(diff('f(b')),
    tokens('No idea.'),
    tokens(diff(), { r_seq: -1.2, span_scores: [0, 0, 0] }),
    tokens(diff(), { span_scores: [1] }),
    tokens('😀', { offsets: [[0, 2]] }),
    tokens('', { offsets: [] }),
    tokens(diff(), { temperature: 0 }),
    ['boostapr.spans', { completion: diff() }],
    [
      'boostapr.select',
      { demonstrations: [{ completion: `Both return the wrong value.\n${diff()}`, resolved: true }] },
    ],
    ['boostapr.labels', { patch: diff(), resolved: false, passing: [diff('c'), 'no patch'] }],
  ]);
  const paid = ({ rewards }: { rewards: number[] }) => rewards.flatMap((reward, line) => (reward ? [line] : []));
  expect(paid(scored)).toEqual([4, 5, 8, 9]);
  expect(scored.rewards.reduce((sum: number, reward: number) => sum + reward)).toBeCloseTo(scored.r_seq, 10);
  expect(broken.r_seq).toBeLessThan(scored.r_seq);
  expect(prose).toEqual({ rewards: [0, -1.5], r_seq: 0, penalty: -1.5, format: 'not-a-diff' });
  expect(paid(given)).toEqual([4, 5, 8, 9, 12]);
  expect(given.rewards[12]).toBeCloseTo(-0.4);
  expect(others).toMatchObject([
    expect.stringContaining('one score for each span: 3, not 1'),
    expect.stringContaining('"offsets.0" must be'),
    expect.stringContaining('"offsets" is empty'),
    expect.stringContaining('"temperature"'),
    { format: 'valid', spans: [{ path: 'pkg/a.py', removed: 1, added: 1, ranges: [[59, 87]] }, {}, {}] },
    [0],
    { basis: 'contrast', labels: [1, -1, 0] },
  ]);
});

test('reward models that are missing or of another shape stop the bridge at its start', () => {
  const folder = scratch().write({ 'own/r-seq.onnx': readFileSync(join(PROJECT, 'models', 'r-line.onnx')) });
  for (const [name, problem] of [
    ['none', 'does not exist'],
    ['own', 'cannot be run'],
  ]) {
    const { status, stderr } = folder.run(['rewards', '--credit', name], { input: '' });
    expect([status, stderr]).toEqual([2, expect.stringContaining(`r-seq.onnx ${problem}`)]);
  }
});

test('eval credit counts only the tracebacks that tell spans apart', () => {
  const failure = (id: string, line: number) => ({
    id,
    patch: diff('f(b'),
    resolved: false,
    traceback: `File "/testbed/pkg/a.py", line ${line}, in other`,
  });
  const candidates = [{ id: 'right', patch: diff(), resolved: true }, failure('near', 51), failure('far', 30)];
  const folder = scratch().write({ 'groups.jsonl': jsonLines([{ id: 'one', candidates }]) });
  const report = JSON.parse(folder.run(['eval', 'credit', '--format', 'json', '--data', 'groups.jsonl']).stdout);
  expect(report.tracebacks).toEqual({ given: 2, usable: 1, severalSpans: 1 });
  expect(report.sequence[0].methods[0]).toMatchObject({ method: 'R_seq', mean: { value: 1 } });
  expect(report.line).toMatchObject([
    { trials: 1, methods: [{}, { method: 'random', mean: { value: 1 / 3 } }, { mean: { value: 0.5 } }] },
    { trials: 1, methods: [{}, { mean: { value: 0.5 } }, {}] },
    { trials: 2 },
  ]);
  expect(folder.run(['eval', 'credit', '--data', 'groups.jsonl', '--folds', '.']).stderr).toContain('has no fold');
});
