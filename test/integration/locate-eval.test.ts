import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Localization } from '../../core';
import { Engine } from '../../core/engine';
import { readLocatedTasks } from '../../lab/data/located-tasks';
import { evaluateLocalizers, type Localizer } from '../../lab/eval/evaluate-locate';
import { jsonLines } from '../support/fixtures';
import { PROJECT } from '../support/folder';
import { COUPON_ISSUE, COUPONS, REDEEM, shop } from '../support/shop';

function labelledShop() {
  const { outer, repo, env } = shop();
  const task = {
    repo: 'acme/shop',
    base_commit: repo.git('rev-parse', 'HEAD').trim(),
    fold: 0,
    issue: COUPON_ISSUE,
    gold_patch: repo.diff({ 'shop/coupons.py': COUPONS.replace('<=', '<') }).toString(),
    gold_files: [REDEEM.file],
  };
  const tasks = [
    {
      ...task,
      id: 'listed',
      dataset: 'swe-bench-lite',
      lite: true,
      gold_functions: ['shop/coupons.py:CouponBook.lookup'],
    },
    { ...task, id: 'extracted', language: 'python' },
    { ...task, id: 'files only', language: 'go', gold_patch: null, gold_files: ['shop/invoice.py'] },
    { ...task, id: 'absent', repo: 'acme/absent' },
    { ...task, id: 'no gold', gold_files: null },
  ];
  return { outer: outer.write({ 'data/tasks.jsonl': jsonLines(tasks) }), env };
}

test('any localizer is measured at three levels, sees no gold, and misses where it fails', async () => {
  const { outer } = labelledShop();
  const patchjury = new Engine();
  onTestFinished(() => patchjury.close());
  const found = { ...REDEEM, probability: 1, reasons: [], line: 5, end_line: 8 };
  const answer: Localization = {
    files: [found],
    classes: [],
    locations: [found],
    confident: [REDEEM, { file: 'x' }],
    notes: [],
  };
  const fixed: Localizer = (task) =>
    JSON.stringify(task).includes('gold') ? Promise.reject(new Error('saw gold')) : Promise.resolve(answer);
  const broken: Localizer = () => Promise.reject(new Error('no answer'));
  const tasks = await readLocatedTasks(outer.path('data'));
  const { slices, skipped, failures } = await evaluateLocalizers(
    tasks,
    { methods: { fixed, broken }, repositories: outer.path('repos') },
    patchjury.syntax,
  );

  const figures = slices.map(({ name, levels }) => [
    name,
    ...levels.map(({ tasks, methods }) => [tasks, methods.fixed['Acc@1'].value, methods.fixed.F1.value]),
  ]);
  expect(figures).toEqual([
    ['lite', [1, 1, 2 / 3], [1, 1, 1], [1, 0, 0]],
    ['swe-bench', [1, 1, 2 / 3], [1, 1, 1], [1, 0, 0]],
    ['other', [2, 0.5, 1 / 3], [1, 1, 1], [1, 1, 1]],
  ]);
  expect(slices[2].levels[0].difference?.['Acc@1']).toEqual({ value: 0.5, low: 0, high: 1 });
  expect(skipped).toEqual([{ id: 'absent', reason: expect.stringContaining('no repository') }]);
  expect(failures.map(({ method }) => method)).toEqual(['broken', 'broken', 'broken']);
});

test('eval locate prints the localizer beside BM25, and takes each fold its own models', () => {
  const { outer, env } = labelledShop();
  const run = (...args: string[]) =>
    outer.run(['eval', 'locate', '--data', 'data', '--repos', 'repos', ...args], { env });
  const { stdout, stderr } = run('--slice', 'other');
  expect(stdout).toMatch(/^Other real issues: 2 tasks\n.*Acc@1.*F1\n {2}file +2 +learned +50\.0 .*\n +bm25 +50\.0 /);
  expect(stdout).toMatch(/\n {2}python +1 +100\.0 \(100\.0\)/);
  expect(stdout).toContain('1 task left out');
  expect(stderr).toContain('Without --folds');

  expect(run('--folds', 'folds')).toMatchObject({ status: 2, stderr: expect.stringContaining('locator-fold-0') });
  cpSync(join(PROJECT, 'models'), outer.path('folds/locator-fold-0'), { recursive: true });
  const report = JSON.parse(
    run('--folds', 'folds', '--language', 'python', 'go', '--sample', '1', '--format', 'json').stdout,
  );
  expect(report).toMatchObject({ outOfFold: true, failures: [], slices: [{ name: 'other', tasks: 1 }] });
});
