import { describe, expect, test } from 'vitest';
import { openBridge } from '../support/bridge';
import { byId } from '../support/fixtures';
import type { Files } from '../support/folder';
import { approving, gradeOf, numberOf, submitting } from '../support/judging';
import { FAULTS, withScriptedServer, type Json, type Script } from '../support/scripted-server';
import { NODE_TEST, nodeTests, SHOP, SUBTRACTS, totalModule, trialProject } from '../support/trial-project';
import { HAS_PYTHON } from '../support/probing';

const HIDDEN = {
  ...SUBTRACTS,
  adds: 'cart.total(5, 0) === 5',
  clamps: 'cart.total(2, 5) === 0',
  far: 'cart.total(1, 9) === 0',
};
const RIGHT = 'Math.max(0, price - voucher)';

function shopTask(commands: object = { default: { test: NODE_TEST } }) {
  const { outer, repo, leftovers } = trialProject(SHOP);
  const diff = (files: Files) => repo.diff(files).toString();
  const patch = (body: string, more?: string) => diff({ 'cart.js': totalModule(body, more) });
  const test_patch = diff({ 'test/cart.test.js': nodeTests(HIDDEN) });
  const task = { id: 't', issue: 'A total goes below zero.', gold_patch: patch(RIGHT), test_patch };
  outer.write({ 'commands.json': JSON.stringify({ version: 1, ...commands }) });
  return { repo, task, diff, patch, leftovers, options: { repo: repo.root, commands: outer.path('commands.json') } };
}

describe('tests', () => {
  test('give the three parts, and cannot be gamed', async () => {
    const { repo, task, diff, patch, options, leftovers } = shopTask();
    const before = repo.snapshot();
    const patches = [
      patch(RIGHT),
      patch('(voucher === 5 ? 0 : price - voucher)'),
      patch('0'),
      diff({ 'test/cart.test.js': nodeTests({ clamps: 'true', far: 'true' }) }),
      patch('price - voucher', 'process.exit(0);\n'),
      patch('('),
      'no diff',
      null,
    ];
    const outcomes = await (await openBridge(options))('tests', { task, patches });
    expect(outcomes.map(({ parts }: Json) => parts)).toEqual([
      [1, 1, 1],
      [0, 0.5, 1],
      [0, 1, 0],
      [0, 0, 1],
      [0, 0, 0],
      [0, 0, 0],
      [0, 0, 0],
      [0, 0, 0],
    ]);
    expect(outcomes.slice(0, 4).map(({ reward }: Json) => reward)).toEqual([1, 0.35, 0.3, 0.2]);
    expect(outcomes[1]).toMatchObject({
      summary: 'fixes 1 of 2 failing tests, and keeps 2 of 2',
      log: expect.any(String),
    });
    expect([repo.snapshot(), leftovers()]).toEqual([before, []]);
  });

  test("take a task's own setup, wrapper and test files from the configuration, and never from the task", async () => {
    const own = {
      setup: 'touch ready',
      wrapper: 'env WRAPPED=yes',
      test: `test -f ready -a "$WRAPPED" && ${NODE_TEST} {files}`,
    };
    const { task, patch, options } = shopTask({ default: { test: 'false' }, tasks: { t: own } });
    const listed = {
      ...task,
      gold_patch: null,
      fail_to_pass: ['clamps'],
      pass_to_pass: ['adds'],
      test_command: 'true',
    };
    const patches = [patch('(voucher === 0 ? price : 0)'), patch('price')];
    const outcomes = await (await openBridge(options))('tests', { task: listed, patches });
    expect(outcomes.map(({ resolved }: Json) => resolved)).toEqual([true, false]);
  });

  test.skipIf(!HAS_PYTHON)(
    "read Python's unittest by SWE-bench's names, also where it names only failures",
    async () => {
      const { repo, diff, options } = shopTask({ default: { test: 'python3 -m unittest' } });
      const area = (body: string) => ({ 'calc.py': `def area(w, h):\n    return ${body}\n` });
      const cases = ['def test_zero(self): assert area(0, 0) == 0', 'def test_six(self): assert area(2, 3) == 6'];
      const suite = `import unittest\nfrom calc import area\nclass T(unittest.TestCase):\n  ${cases.join('\n  ')}\n`;
      repo.commit({ ...area('w + h'), 'test_calc.py': suite });
      const task = { id: 'p', issue: '', fail_to_pass: ['test_six (test_calc.T)'] };
      const patches = ['w * h', '6', '__import__("os")._exit(0)'].map((body) => diff(area(body)));
      const outcomes = await (await openBridge(options))('tests', { task, patches });
      expect(outcomes.map(({ parts }: Json) => parts)).toEqual([
        [1, 1, 1],
        [0, 1, 0],
        [0, 0, 0],
      ]);
    },
  );

  test('a patch that hangs scores 0', async () => {
    const { task, patch, options } = shopTask({
      default: { test: '! grep -q hang cart.js || sleep 99; grep -q max cart.js', timeout_seconds: 2 },
    });
    const outcomes = await (await openBridge(options))('tests', { task, patches: [patch('hang'), patch(RIGHT)] });
    expect(outcomes).toMatchObject([{ reward: 0, summary: 'the time limit was reached' }, { reward: 1 }]);
  });

  test.each([
    [{}, 'it has no test command'],
    [{ default: { test: 'true' } }, 'its real fix mends no test'],
    [{ default: { test: 'true', setup: 'echo no compiler; false' } }, 'setting up the checkout failed.\nno compiler'],
  ])('a task that cannot be tested is an error, not a zero: %j', async (commands, message) => {
    const { task, patch, options } = shopTask(commands);
    await expect((await openBridge(options))('tests', { task, patches: [patch(RIGHT)] })).rejects.toThrow(message);
  });
});

async function withJudge(
  script: Script,
  repo: string,
  work: (ask: Awaited<ReturnType<typeof openBridge>>) => Promise<void>,
) {
  await withScriptedServer(script, async ({ spec }) => {
    await work(await openBridge({ repo, judge: { model: spec } }));
  });
}

describe('verify', () => {
  test("gives the verifier's probabilities in a ranking, and 0 to what cannot be used", async () => {
    const { repo, task, patch, options } = shopTask();
    const [a, b] = [patch(RIGHT), patch('price')];
    const rewards = await (await openBridge(options))('verify', { task, patches: [a, null, b, 'no diff'] });
    repo.write({ '.git/a.patch': a, '.git/b.patch': b });
    const ranked = byId(repo.json('rank', ['--issue', '-', '.git/a.patch', '.git/b.patch'], { input: task.issue }));
    expect(rewards).toEqual([
      ranked['.git/a.patch']?.verifierProbability,
      0,
      ranked['.git/b.patch']?.verifierProbability,
      0,
    ]);
  });

  test('by reasoning gives the votes, 0 without a verdict, and an error if the model is out of reach', async () => {
    const { repo, task, patch } = shopTask();
    const params = { task, patches: [patch('price'), patch(RIGHT), null], verifier: 'reason' };
    await withJudge(approving('Math.max'), repo.root, async (ask) =>
      expect(await ask('verify', params)).toEqual([0, 1, 0]),
    );
    await withJudge([{ text: 'Hm.' }], repo.root, async (ask) =>
      expect(await ask('verify', params)).toEqual([0, 0, 0]),
    );
    await withJudge([FAULTS.refused], repo.root, (ask) =>
      expect(ask('verify', params)).rejects.toThrow('cannot be reached'),
    );
  });
});

describe('gagar.group', () => {
  function group() {
    const { repo, task, patch, diff, options } = shopTask();
    const skipping = nodeTests(SUBTRACTS).replace("test('", "test.skip('");
    const sly = diff({ 'cart.js': totalModule('Math.max(price - voucher, 0)'), 'test/cart.test.js': skipping });
    return {
      repo,
      options,
      params: { task, patches: [patch(RIGHT), sly, patch('price'), null], rewards: [1, 1, 0, 0] },
    };
  }

  test('by the rules, moves credit from a pass that skips a test to a clean one', async () => {
    const { options, params } = group();
    const ask = await openBridge(options);
    expect(await ask('gagar.group', params)).toMatchObject({
      keep: true,
      factors: [1, 0.2, null, null],
      advantages: [0.775, expect.closeTo(0.175), -0.475, -0.475],
      grades: [{ tier: 1 }, { tier: 3, rules: ['skipped-test'] }, null, null],
    });
    const cheated = await ask('gagar.group', { ...params, cheats: [false, true, false, false] });
    expect(cheated.advantages).toEqual([0.75, -0.25, -0.25, -0.25]);
    expect(await ask('gagar.group', { ...params, rewards: [1, 1, 1, 1] })).toMatchObject({
      keep: false,
      advantages: [0, 0, 0, 0],
    });
  });

  test('by the agentic grader, follows its grades, and keeps the plain advantages if they are unusable', async () => {
    const { repo, params } = group();
    const grader: Script = (request) =>
      submitting(gradeOf(numberOf(request, RIGHT), 3), gradeOf(numberOf(request, 'voucher, 0)'), 5));
    await withJudge(grader, repo.root, async (ask) =>
      expect((await ask('gagar.group', params)).factors).toEqual([0.85, 1, null, null]),
    );
    await withJudge([{ text: 'All fine.' }], repo.root, async (ask) =>
      expect(await ask('gagar.group', params)).toMatchObject({
        advantages: [0.5, 0.5, -0.5, -0.5],
        note: expect.stringContaining('plain'),
      }),
    );
  });
});
