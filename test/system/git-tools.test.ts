import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/fixtures';
import { Folder } from '../support/folder';
import { apply, load, repositoryWith, undo, worktreeOf } from '../support/git-setup';

test('Git LFS: a large new file is committed as a pointer, and applied as itself', async () => {
  const { repo } = repositoryWith({ '.gitattributes': '*.bin filter=lfs -text\n' });
  repo.git('lfs', 'install', '--local');
  const large = randomBytes(12 * 2 ** 20);
  const agent = worktreeOf(repo.commit({ 'old.bin': '\0old' })).write({ 'old.bin': '\0new', 'new.bin': large });
  await apply(repo, '../agent', 'pick');
  await apply(repo, '../agent');
  expect([repo.read('old.bin'), readFileSync(repo.path('new.bin')).equals(large)]).toEqual(['\0new', true]);
  await undo(repo);
  expect(repo.git('status', '--short')).toBe('');
  expect(repo.git('ls-tree', 'pick')).toBe(agent.commit({}).git('ls-tree', 'HEAD'));
});

test("git-crypt: another clone's edit is committed encrypted, and applied in plain text", async () => {
  const { outer, repo } = repositoryWith({ '.gitattributes': '*.yml filter=git-crypt diff=git-crypt\n' });
  repo.git('crypt', 'init');
  repo.git('crypt', 'export-key', '../key');
  repo.commit({ 'db.yml': 'password: first\n' });
  outer.git('clone', '-q', 'repo', 'clone');
  const clone = outer.folder('clone');
  clone.git('crypt', 'unlock', '../key');
  clone.write({ 'db.yml': 'password: second\n' });
  expect((await load(repo, '../clone')).text).toContain('GIT binary patch');
  await apply(repo, '../clone', 'pick');
  await apply(repo, '../clone');
  expect(repo.read('db.yml')).toBe('password: second\n');
  expect(repo.git('ls-tree', 'pick')).toBe(clone.commit({}).git('ls-tree', 'HEAD'));
});

test.each(['--colocate', '--no-colocate'])('jujutsu (%s): a workspace is read against its own parent', async (flag) => {
  const outer = scratch();
  const env = { ...process.env, JJ_USER: 'Test', JJ_EMAIL: 'test@example.com', XDG_CONFIG_HOME: outer.path('config') };
  const jj = ({ root }: Folder, ...args: string[]) => execFileSync('jj', args, { cwd: root, env, stdio: 'pipe' });
  jj(outer, 'git', 'init', flag, 'repo');
  const repo = outer.folder('repo').write({ 'a.py': 'x = 1\n' });
  jj(repo, 'commit', '-m', 'First');
  jj(repo, 'workspace', 'add', '../agent');
  const agent = new Folder(outer.path('agent')).write({ 'a.py': 'x = 2\n' });
  jj(agent, 'commit', '-m', 'Second');
  jj(repo.write({ 'later.py': 'z = 1\n' }), 'commit', '-m', 'Later');

  expect((await load(agent.write({ 'b.py': 'y = 1\n' }), '.')).paths).toEqual(['b.py']);
  expect(repo.json('rank', ['--worktrees']).candidates).toMatchObject([{ id: '../agent', status: 'ranked' }]);
  await apply(repo, '../agent');
  expect(jj(repo, 'diff', '--summary').toString()).toBe('M a.py\nA b.py\n');
  expect(agent.json('review', []).candidates[0].status).toBe('ranked');
});
