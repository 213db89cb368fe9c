import { expect, test } from 'vitest';
import { calling, openBridge } from '../support/bridge';
import { edit, fixWith } from '../support/generator';
import { runCli, withScriptedServer, type Json } from '../support/scripted-server';
import { COUPON_ISSUE, COUPONS, REDEEM, SHOP } from '../support/shop';
import { trialProject } from '../support/trial-project';

const LINE = /def redeem_coupon.*\n(.*)/.exec(COUPONS)![1]!;
const MENDED = `        assert self\n${LINE}`;

async function couponTask() {
  const { outer, repo, leftovers } = trialProject(SHOP);
  const gold_patch = repo.diff({ [REDEEM.file]: COUPONS.replace(LINE, MENDED) }).toString();
  outer.git('clone', '-q', '--bare', 'repo', 'repos/acme/shop');
  const base_commit = repo.git('rev-parse', 'HEAD').trim();
  const task = { id: 'coupon', issue: COUPON_ISSUE, repo: 'acme/shop', base_commit, gold_patch };
  const ask = await openBridge({ repos: outer.path('repos') });
  const play = async (agent: string, replies: string[], more: object = {}) => {
    const opening = await ask('env.reset', { agent, task, ...more });
    const { episode } = opening;
    const [steps, outcome] = await Promise.all([
      Promise.all(replies.map((text) => ask('env.step', { episode, text }))),
      ask('env.reward', { episode }),
    ]);
    return { opening, steps, outcome };
  };
  return { repo, task, ask, play, leftovers };
}

const finish = (...locations: object[]) => calling('localization_finish', { locations });
const terminal = (command: string) => calling('terminal', { command });

test('many locator episodes run at once, each with its own folder and reward', async () => {
  const { play, leftovers } = await couponTask();
  const [right, near, invented, silent, babbling] = await Promise.all([
    play('locator', [terminal('cd shop && rg -l redeem_coupon'), finish(REDEEM)], { bonus_turns: 2 }),
    play('locator', [terminal('ls'), terminal('pwd'), finish({ file: REDEEM.file })], { bonus_turns: 2 }),
    play('locator', [finish({ file: 'nowhere.py' })], { turns: 1 }),
    play('locator', [terminal('ls'), terminal('ls shop')], { turns: 2 }),
    play('locator', ['<tool_call>{"name": "terminal", "argu', '\ud800']),
  ]);
  expect(right.steps[0]).toMatchObject({
    done: false,
    reply: { role: 'assistant', tool_calls: [{ function: { name: 'terminal' } }] },
    messages: [{ role: 'tool', content: expect.stringContaining('coupons.py') }],
  });
  expect(right.outcome).toMatchObject({ reward: 4, perfect: true, masked: false, turns: 2, gold: [REDEEM] });
  expect(right.outcome.messages.at(-1).role).toBe('assistant');
  expect(near.steps[1].messages[0].content).not.toContain('shop');
  expect(near.outcome).toMatchObject({ reward: 1, perfect: false, masked: false });
  expect(invented.outcome).toMatchObject({ reward: 0, masked: false });
  expect(silent.steps[0].messages.at(-1).content).toContain('last turn');
  expect(silent.outcome).toMatchObject({ reward: 0, masked: true, ending: 'turn-limit' });
  expect(babbling.outcome).toMatchObject({ masked: true, ending: 'cancelled' });
  expect(leftovers()).toEqual([]);
});

test('an episode that is done or closed says so', async () => {
  const { ask, task } = await couponTask();
  const { episode } = await ask('env.reset', { agent: 'locator', task });
  expect(await ask('env.step', { episode, text: finish(REDEEM) })).toMatchObject({ done: true, ending: 'finished' });
  await expect(ask('env.step', { episode, text: '' })).rejects.toThrow('is done');
  expect(await ask('env.close', { episode })).toBeNull();
  await expect(ask('env.reward', { episode })).rejects.toThrow('no open episode');
  await expect(ask('env.reset', { agent: 'locator', task: { ...task, base_commit: 'f00d' } })).rejects.toThrow(
    'no commit f00d',
  );
});

test('the generator gets the prompt and tools that patchjury generate sends, and its traces become rows', async () => {
  const { repo, ask, play } = await couponTask();
  const change = edit(REDEEM.file, LINE, MENDED);
  const { opening, outcome } = await play('generator', [
    calling(...(change as [string, object])),
    calling('submit', { diagnosis: 'Why.' }),
  ]);
  expect(outcome).toMatchObject({ patch: expect.stringContaining('+        assert self'), diagnosis: 'Why.' });

  await withScriptedServer([fixWith(change)], async ({ flags, requests }) => {
    const args = ['generate', '--issue', '-', '-n', '1', '--no-add-test', '--out', '../out', ...flags];
    expect(await runCli(repo, args, { input: COUPON_ISSUE })).toMatchObject({ status: 0 });
    expect(opening.messages).toEqual(requests[0]?.messages);
    expect(opening.tools).toEqual(requests[0]?.body.tools);
  });
  const rows = await ask('traces', { path: repo.root, agent: 'generator' });
  expect(rows.map(({ messages }: Json) => messages.map(({ role }: Json) => role))).toEqual([
    ['system', 'user', 'assistant'],
  ]);
  expect(await ask('traces', { path: repo.root, agent: 'grade' })).toEqual([]);
});

test('a one-shot reply gives its patch, and a malformed one none', async () => {
  const { play } = await couponTask();
  const reply = `It is unchecked.\n\n${REDEEM.file}\n<<<<<<< SEARCH\n${LINE}\n=======\n${MENDED}\n>>>>>>> REPLACE\n`;
  const [good, bad] = await Promise.all(
    [reply, '<<<<<<< SEARCH'].map((text) => play('one-shot', [text], { turns: 1 })),
  );
  expect(good?.outcome).toMatchObject({
    patch: expect.stringContaining('+        assert self'),
    diagnosis: 'It is unchecked.',
  });
  expect(bad?.outcome).toMatchObject({ patch: null, masked: false });
});
