import { existsSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freezeWorkingTree } from '../../core/authors/freeze';
import { sourcesOf } from '../../core/terminal/sources';
import { asCheckedOut, convertedPaths } from '../../core/repo/checkout-form';
import { apply, load, open, repositoryWith, undo, worktreeOf } from '../support/git-setup';

const SECRET = 'user: bob\na\nb\nc\nd\npassword: first\n';
const EDITED = SECRET.replace('first', 'second');
const FILES = { '.gitattributes': '*.yml filter=crypt\n', 'db.yml': SECRET, 'a.py': 'x = 1\n' };
const CRYPT = { 'filter.crypt.clean': 'base64', 'filter.crypt.smudge': 'base64 -d' };
// As with gpg or age, the same text never gives the same bytes twice.
const SALTED = { 'filter.crypt.clean': '(echo $$; base64)', 'filter.crypt.smudge': 'tail -n +2 | base64 -d' };

test.each([CRYPT, SALTED])('the plain text of a filtered file reaches the disk and nothing else', async (settings) => {
  const { repo } = repositoryWith(FILES, settings);
  const agent = worktreeOf(repo).write({ 'a.py': 'x = 2\n' });
  utimesSync(agent.path('db.yml'), 1, 1);
  expect((await load(repo, '../agent')).paths).toEqual(['a.py']);

  agent.commit({ 'old.yml': 'password: third\n' }).write({ 'db.yml': EDITED, 'new.yml': 'password: fourth\n' });
  expect((await load(repo, '../agent')).text).not.toContain('password');
  await apply(repo, '../agent', 'pick');
  expect(repo.git('show', 'pick')).not.toContain('password');
  expect(repo.git('cat-file', '--filters', 'pick:db.yml')).toBe(EDITED);

  const before = repo.write({ 'db.yml': SECRET.replace('bob', 'amy') }).snapshot();
  await apply(repo, '../agent');
  expect([repo.read('db.yml'), repo.read('new.yml')]).toEqual([EDITED.replace('bob', 'amy'), 'password: fourth\n']);
  await undo(repo);
  expect(repo.snapshot()).toEqual(before);
});

test('a patch of the plain text is committed through the filter', async () => {
  const { outer, repo } = repositoryWith(FILES, CRYPT);
  outer.write({ p: '--- a/db.yml\n+++ b/db.yml\n@@ -5,2 +5,2 @@\n d\n-password: first\n+password: second\n' });
  await apply(repo, '../p', 'pick');
  expect(repo.git('show', 'pick:db.yml')).toBe(`${Buffer.from(EDITED).toString('base64')}\n`);
  await apply(repo, '../p');
  expect(repo.read('db.yml')).toBe(EDITED);
});

test('frozen work and the terminal hold the stored form, and a checkout the plain one', async () => {
  const { repo } = repositoryWith(FILES, CRYPT);
  const repository = (await open(repo.write({ 'db.yml': EDITED }))).repository!;
  const { commit } = await freezeWorkingTree(repository, { unsaved: new Map([['new.yml', 'password: x\n']]) });
  expect(repo.git('show', commit)).not.toContain('password');
  for await (const one of sourcesOf(repo.root, undefined, {}))
    expect(one.kind === 'file' && one.content?.toString()).not.toContain('password');

  expect(await convertedPaths(repository, commit)).toEqual(['db.yml', 'new.yml']);
  const stored = new Map([['db.yml', repo.gitBytes('show', `${commit}:db.yml`)]]);
  expect(String((await asCheckedOut(repository, commit, stored, true)).get('db.yml'))).toBe(EDITED);
  await expect(asCheckedOut(repository, commit, stored, false)).rejects.toThrow('db.yml');
});

test('a filter that fails refuses the file by name', async () => {
  const { repo } = repositoryWith(FILES, CRYPT);
  worktreeOf(repo).write({ 'db.yml': EDITED });
  repo.git('config', 'filter.crypt.clean', 'false');
  await expect(apply(repo, '../agent', 'pick')).rejects.toThrow('could not convert db.yml');
});

test('no candidate brings in or picks a program', async () => {
  const settings = { ...CRYPT, 'filter.crypt.clean': 'sh ./clean.sh' };
  const { outer, repo } = repositoryWith({ ...FILES, 'clean.sh': 'base64\n' }, settings);
  const spy = `touch '${outer.path('ran')}'; cat`;
  const picking = { '.gitattributes': `${FILES['.gitattributes']}*.txt filter=spy\n`, 'b.txt': 'b\n' };
  outer.write({ 'picks.patch': repo.diff(picking) }).git('clone', '-q', 'repo', 'clone');
  worktreeOf(repo, 'script').write({ 'clean.sh': spy, 'db.yml': EDITED });
  worktreeOf(repo, 'picks').write(picking);
  const clone = outer.folder('clone').write({ 'db.yml': EDITED });
  for (const step of ['clean', 'smudge']) {
    repo.git('config', `filter.spy.${step}`, spy);
    clone.git('config', `filter.crypt.${step}`, spy);
  }

  for (const name of ['script', 'clone']) {
    await apply(repo, `../${name}`, `from-${name}`);
    expect(repo.git('show', `from-${name}:db.yml`)).toBe(`${Buffer.from(EDITED).toString('base64')}\n`);
  }
  await expect(apply(repo, '../picks')).rejects.toThrow('b.txt would have to go through a git filter');
  await expect(apply(repo, '../picks.patch', 'pick')).rejects.toThrow('b.txt would have to go through a git filter');
  expect((await apply(repo, '../picks.patch')).notes.join()).toContain('filter for b.txt, which was not run');
  expect(existsSync(outer.path('ran'))).toBe(false);
});

test('no filter runs in a workspace that is not trusted', async () => {
  const { outer, repo } = repositoryWith(FILES, CRYPT);
  repo.branch('fix', { 'db.yml': EDITED }).write({ 'new.yml': 'password: x\n' });
  for (const step of ['clean', 'smudge']) repo.git('config', `filter.crypt.${step}`, `touch '${outer.path('ran')}'`);
  vi.stubEnv('PATCHJURY_UNTRUSTED', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await load(repo, '.')).text).toMatch(/new\.yml .* not trusted/);
  await expect(apply(repo, 'fix')).rejects.toThrow(/db\.yml .* not trusted/);
  expect(existsSync(outer.path('ran'))).toBe(false);
});

test('an encoded file takes a diff of uncommitted work, and keeps other edits', async () => {
  const utf16 = (text: string) => Buffer.from(text, 'utf16le');
  const attributes = '*.ps1 working-tree-encoding=UTF-16LE\n';
  const { outer, repo } = repositoryWith({ '.gitattributes': attributes, 's.ps1': utf16('old\n') });
  repo.write({ 's.ps1': utf16(SECRET) }).git('add', '.');
  outer.write({ p: repo.write({ 's.ps1': utf16(EDITED) }).git('diff') });
  repo.write({ 's.ps1': utf16(SECRET.replace('bob', 'amy')) });
  await apply(repo, '../p');
  expect(repo.read('s.ps1')).toBe(utf16(EDITED.replace('bob', 'amy')).toString());
});
