import { execFile } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { Engine } from '../../core/engine';
import { CART, VERSIONS } from '../support/cart';
import { cart } from '../support/fixtures';
import { CLI, PROJECT, type Folder } from '../support/folder';

const withHeader = (text: string) => `# Mine.\n${text}`;

function refuses(repo: Folder, args: string[], message: string) {
  const before = repo.snapshot();
  expect(repo.run(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(repo.snapshot()).toEqual(before);
}

test('apply changes only the working tree, and undo takes applies back in turn', () => {
  const { repo } = cart();
  const original = repo.snapshot();
  expect(repo.json('apply', ['../clamp.patch']).files).toEqual([{ path: 'cart.py', change: 'modify' }]);
  expect(repo.git('status', '--porcelain')).toBe(' M cart.py\n');
  refuses(repo, ['apply', '../clamp.patch'], 'already has all the changes');
  repo.json('apply', ['../stray.patch']);

  expect(repo.json('undo', []).candidate).toBe('../stray.patch');
  expect(repo.read('cart.py')).toBe(VERSIONS.clamp);
  repo.json('undo', []);
  expect(repo.snapshot()).toEqual(original);
  refuses(repo, ['undo'], 'nothing to undo');
});

test("the user's edits elsewhere in the file survive apply and undo", () => {
  const { repo } = cart();
  repo.write({ 'cart.py': withHeader(CART) }).json('apply', ['../clamp.patch']);
  expect(repo.read('cart.py')).toBe(withHeader(VERSIONS.clamp));
  repo.write({ 'cart.py': withHeader(repo.read('cart.py')) }).json('undo', []);
  expect(repo.read('cart.py')).toBe(withHeader(withHeader(CART)));
});

test("nothing at all is written over a conflicting edit of the user's", () => {
  const { outer, repo } = cart();
  repo.commit({ 'old.py': 'x = 1\n' });
  outer.write({ 'wide.patch': repo.diff({ 'a.py': 'a = 1\n', 'cart.py': VERSIONS.clamp, 'old.py': null }) });
  const apply = ['apply', '../wide.patch'];
  refuses(repo.write({ 'cart.py': VERSIONS.swapped }), apply, 'cart.py has other edits in the same place');
  refuses(repo.write({ 'cart.py': null }), apply, 'cart.py has been deleted');
  refuses(repo.write({ 'cart.py': CART, 'old.py': 'x = 2\n' }), apply, 'old.py has edits that deleting it would lose');
  refuses(repo.write({ 'old.py': 'x = 1\n', 'a.py': 'mine\n' }), apply, 'a.py already exists');

  repo.write({ 'a.py': null }).json('apply', ['../wide.patch']);
  refuses(repo.write({ 'a.py': 'a = 2\n' }), ['undo'], 'a.py has edits that deleting it would lose');
  repo.write({ 'a.py': 'a = 1\n' }).json('undo', []);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('a hunk does not slide to a twin of the place that the user edited', () => {
  const { outer, repo } = cart();
  const block = (value: string) => `1\n2\n3\n${value}\n4\n5\n6\n`;
  repo.commit({ 'twins.txt': block('x') + block('x') });
  outer.write({ 'first.patch': repo.diff({ 'twins.txt': block('patched') + block('x') }) });
  refuses(repo.write({ 'twins.txt': block('mine') + block('x') }), ['apply', '../first.patch'], 'other edits');
});

test('a branch is applied onto a HEAD that has moved on', () => {
  const { repo } = cart();
  repo
    .branch('fix', { 'cart.py': VERSIONS.clamp })
    .commit({ 'cart.py': withHeader(CART) })
    .json('apply', ['fix']);
  expect(repo.read('cart.py')).toBe(withHeader(VERSIONS.clamp));
});

test('in a CRLF checkout the result is that of git apply', () => {
  const { outer, repo } = cart();
  outer.write({ 'two.patch': repo.diff({ 'cart.py': VERSIONS.clamp, 'new.txt': 'a\nb\n' }) });
  repo.git('config', 'core.autocrlf', 'true');
  repo.write({ 'cart.py': null }).git('checkout', '.');
  repo.json('apply', ['../two.patch']);
  const ours = repo.snapshot();
  expect(repo.json('rank', ['.', '../two.patch']).summary).toContain('identical');
  repo.json('undo', []);
  repo.git('apply', '../two.patch');
  expect(ours).toEqual(repo.snapshot());
  expect(repo.read('new.txt')).toBe('a\r\nb\r\n');
});

test('permissions and folders come back with undo', () => {
  const { outer, repo } = cart();
  repo.commit({ 'gone/secret.txt': 's\n' });
  outer.write({
    'move.patch': repo.diff({ 'gone/secret.txt': null, 'kept/new/n.txt': 'n\n', 'cart.py': VERSIONS.clamp }),
  });
  for (const name of ['gone/secret.txt', 'cart.py']) chmodSync(repo.path(name), 0o600);
  repo.folder('kept');
  const original = repo.snapshot();
  repo.json('apply', ['../move.patch']);
  expect(repo.snapshot()['cart.py']).toMatch(/^600 /);
  repo.json('undo', []);
  expect(repo.snapshot()).toEqual(original);
});

test.each(['committed', 'untracked'])('a path through a %s symbolic link is refused', (state) => {
  const { outer, repo } = cart();
  outer.write({ 'outside/keep': '', 'link.patch': '--- /dev/null\n+++ b/link/new\n@@ -0,0 +1 @@\n+x\n' });
  repo[state === 'committed' ? 'commit' : 'write']({ link: { link: '../outside' } });
  refuses(repo, ['apply', '../link.patch'], 'symbolic link');
  expect(Object.keys(outer.folder('outside').snapshot())).toEqual(['keep']);
  expect(repo.json('rank', ['../link.patch']).candidates[0].error).toContain('symbolic link');
});

test('a write that fails halfway is rolled back', () => {
  const { outer, repo } = cart();
  outer.write({
    'long.patch': `${outer.read('clamp.patch')}--- /dev/null\n+++ b/new/${'x'.repeat(300)}\n@@ -0,0 +1 @@\n+x\n`,
  });
  const original = repo.snapshot();
  expect(repo.run(['apply', '../long.patch'])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('Nothing was changed'),
  });
  expect(repo.snapshot()).toEqual(original);
});

test.each(['apply', 'undo'])('a kill at any step of %s leaves all or nothing once recovered', async (command) => {
  const { outer, repo } = cart();
  repo.commit({ 'old/x.txt': 'x\n' });
  outer.write({
    'wide.patch': repo.diff({ 'cart.py': VERSIONS.clamp, 'old/x.txt': null, 'new/a.txt': 'a\n', 'new/b.txt': 'b\n' }),
  });
  const workspace = await new Engine().openWorkspace(repo.root);
  const apply = () => workspace.apply({ id: 'wide', location: '../wide.patch' });
  const original = repo.snapshot();
  await apply();
  const applied = repo.snapshot();
  await workspace.undo();

  let tornStates = 0;
  for (let step = 1, killed = true; killed; step++) {
    if (command === 'undo') await apply();
    const env = {
      KILL_AT_STEP: String(step),
      NODE_OPTIONS: `--require "${join(PROJECT, 'test/support/kill-at-step.cjs')}"`,
    };
    killed = repo.run(command === 'undo' ? ['undo'] : ['apply', '../wide.patch'], { env }).signal === 'SIGKILL';
    tornStates += (await workspace.journal().recover()).length;
    const isApplied = (await workspace.journal().lastApplied()) !== undefined;
    expect(repo.snapshot()).toEqual(isApplied ? applied : original);
    if (isApplied) await workspace.undo();
  }
  expect(tornStates).toBeGreaterThan(3);
});

test('of rival applies at the same moment, exactly one succeeds', async () => {
  const { repo } = cart();
  const names = ['clamp', 'swapped', 'broken'] as const;
  const results = await Promise.allSettled(
    names.map((name) => promisify(execFile)(process.execPath, [CLI, 'apply', `../${name}.patch`], { cwd: repo.root })),
  );
  const winners = names.filter((_, index) => results[index].status === 'fulfilled');
  expect(winners.map((name) => VERSIONS[name])).toEqual([repo.read('cart.py')]);
});

test('each worktree undoes only its own applies', () => {
  const { outer, repo } = cart();
  repo.git('worktree', 'add', '-q', '../other');
  repo.json('apply', ['../clamp.patch']);
  refuses(outer.folder('other'), ['undo'], 'nothing to undo');
  refuses(outer, ['apply', 'clamp.patch'], 'not in the working tree of a git repository');
});
