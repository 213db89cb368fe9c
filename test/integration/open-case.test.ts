import { expect, onTestFinished, test } from 'vitest';
import { Jury } from '../../core';
import { scratch } from '../support/fixtures';

const caller = (name: string) => `from cart import total\n\n\ndef ${name}():\n    return total(1)\n`;
const CART = 'def total(price):\n    return price\n';

function opened() {
  const outer = scratch();
  const repo = outer.folder('shop').init({ 'cart.py': CART, 'till.py': caller('till') });
  const jury = Jury.open(repo.root);
  onTestFinished(() => jury.close());
  const worktree = (name: string, files: Record<string, string>) => {
    repo.git('worktree', 'add', '-q', '--detach', `../${name}`);
    return { id: name, location: outer.folder(name).write(files).root };
  };
  return { repo, jury, worktree };
}

test('marks stay when the issue is reworded, and go when it is another', async () => {
  const { jury } = opened();
  await jury.editCase({ issue: 'The total is wrong.' });
  await jury.editCase({ focus: { location: { file: 'cart.py' }, mark: 'excluded' } });
  await jury.editCase({ issue: 'The total is too low.', isReworded: true });
  expect((await jury.viewCase()).focus.excluded).toEqual([{ file: 'cart.py' }]);
  await jury.editCase({ issue: 'The till does not open.' });
  expect((await jury.viewCase()).focus).toEqual({ pinned: [], excluded: [] });
});

test('a removed worktree keeps its patch through edits of the case, and an unchanged one is not offered', async () => {
  const { repo, jury, worktree } = opened();
  const fix = worktree('fix', { 'cart.py': CART.replace('return price', 'return abs(price)') });
  worktree('idle', {});
  expect((await jury.list('attempts')).map(({ source }) => source.id)).toEqual(['../fix']);
  await jury.editCase({ add: [fix] });
  const ranked = () => jury.rankCase({}).then(async () => (await jury.viewCase()).ranking!.candidates);
  const [{ hash }] = await ranked();
  repo.git('worktree', 'remove', '--force', '../fix');
  for (const issue of ['The total is negative.', 'It is below zero.']) await jury.editCase({ issue });
  expect(await ranked()).toMatchObject([
    { hash, status: 'ranked', notes: [expect.stringContaining('Its source is gone')] },
  ]);
});

test('a dismissed change of signature comes back when it breaks another call', () => {
  const { repo } = opened();
  const broken = () => repo.json('review', []).candidates[0].findings.find(({ rule }) => rule === 'changed-signature');
  repo.write({ 'cart.py': CART.replace('(price)', '(price, tax)') });
  const first = broken();
  repo.write({ 'web.py': caller('web') });
  const second = broken();
  expect([first.related.length, second.related.length]).toEqual([1, 2]);
  expect(second.fingerprint).not.toBe(first.fingerprint);
});
