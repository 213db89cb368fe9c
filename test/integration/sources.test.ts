import { existsSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CART, VERSIONS } from '../support/cart';
import { byId, cart, jsonLines } from '../support/fixtures';
import { Folder } from '../support/folder';

const pathsOf = (candidate: { files: { path: string }[] }) => candidate.files.map(({ path }) => path).sort();

function addWorktree(repo: Folder, path: string, branch: string) {
  repo.git('worktree', 'add', '-q', '-b', branch, path);
  return new Folder(repo.path(path));
}

test('one change is the same candidate from every kind of source', () => {
  const { outer, repo } = cart();
  const change = { 'cart.py': VERSIONS.clamp };
  repo.branch('fix', change).write(change).git('stash', '-q');
  addWorktree(repo, '../tree', 'agent').write(change);
  outer.git('clone', '-q', 'repo', 'clone');
  outer.folder('clone').write(change);
  repo.write(change);
  const commit = repo.git('rev-parse', '--short', 'fix').trim();
  const sources = ['../clamp.patch', '-', 'fix', commit, 'main..fix', 'stash@{0}', '../tree', '../clone', '.'];

  const { candidates } = repo.json('rank', sources, { input: repo.git('format-patch', '--stdout', 'main..fix') });
  expect(candidates.map(({ id }) => id).sort()).toEqual(sources.toSorted());
  expect(candidates.map(({ rank, identicalTo }) => [rank, identicalTo.length])).toEqual(sources.map(() => [1, 8]));
});

test('a branch is diffed against its own merge base, with a note when those differ', () => {
  const { repo } = cart();
  repo
    .branch('early', { 'cart.py': VERSIONS.clamp })
    .commit({ 'other.py': 'x = 1\n' })
    .branch('late', { 'cart.py': VERSIONS.swapped });
  const { early, late } = byId(repo.json('rank', ['early', 'late']));
  expect([pathsOf(early), pathsOf(late)]).toEqual([['cart.py'], ['cart.py']]);
  expect(early.notes.join()).toContain(`its own merge base, ${repo.git('rev-parse', 'main~1').slice(0, 10)}`);
  expect(repo.json('rank', ['late', '../stray.patch']).candidates.flatMap(({ notes }) => notes)).toEqual([]);
});

test('the branch that is checked out is still a candidate, and one that is merged is not', () => {
  const { repo } = cart();
  repo
    .branch('a', { 'cart.py': VERSIONS.clamp })
    .branch('b', { 'cart.py': VERSIONS.swapped })
    .git('checkout', '-q', 'a');
  expect(byId(repo.json('rank', ['a', 'b', 'main']))).toMatchObject({
    a: { status: 'ranked' },
    b: { status: 'ranked' },
    main: { status: 'unreadable', error: expect.stringContaining('changes nothing') },
  });
});

test('--worktrees takes commits, staged, unstaged and untracked files, and writes nothing to them', () => {
  const { repo } = cart();
  repo.commit({ '.gitignore': '*.log\n' });
  const busy = addWorktree(repo, '../agent-1', 'try/one').commit({ 'committed.py': 'a = 1\n' });
  busy.write({ 'staged.py': 'b = 1\n' }).git('add', '.');
  busy.write({ 'cart.py': VERSIONS.clamp, 'new dir/*.py': 'c = 1\n', 'run.log': 'ignored' });
  addWorktree(repo, 'nested/agent-2', 'try/two').commit({ 'cart.py': VERSIONS.stray });
  addWorktree(repo, '../idle', 'idle');
  const state = () => [busy.git('status', '--porcelain'), repo.git('count-objects')];
  const before = state();

  const all = byId(repo.json('rank', ['--worktrees']));
  expect(pathsOf(all['../agent-1'])).toEqual(['cart.py', 'committed.py', 'new dir/*.py', 'staged.py']);
  expect(all['../idle'].error).toContain('changes nothing');
  expect(state()).toEqual(before);
  expect(Object.keys(byId(repo.json('rank', ['--worktrees', 'agent-*']))).sort()).toEqual([
    '../agent-1',
    'nested/agent-2',
  ]);
  expect(Object.keys(byId(repo.json('rank', ['try/two', '--worktrees', 'try/t*'])))).toEqual(['try/two']);
  expect(repo.run(['rank', '--worktrees', 'none*'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('No other worktree matches'),
  });
});

test('the working tree leaves out the issue, the other candidates and nested worktrees', () => {
  const { outer, repo } = cart();
  addWorktree(repo, 'inner', 'inner');
  repo.write({ 'cart.py': VERSIONS.clamp, 'issue.md': 'Bug', 'patches/a.patch': outer.read('stray.patch') });
  expect(pathsOf(byId(repo.json('rank', ['--issue', 'issue.md', '.', 'patches']))['.'])).toEqual(['cart.py']);
});

test('an edit that keeps the size and time of a file is still seen', () => {
  const { repo } = cart();
  const stamp = (name: string) => utimesSync(repo.path(name), 1_700_000_000, 1_700_000_000);
  repo.git('config', 'core.checkStat', 'minimal');
  repo.git('config', 'core.trustctime', 'false');
  stamp('cart.py');
  repo.git('update-index', '--refresh');
  repo.write({ 'cart.py': CART.replace('subtotal - self', 'subtotal + self') });
  ['cart.py', '.git/index'].forEach(stamp);
  expect(repo.json('rank', ['.']).candidates[0].status).toBe('ranked');
});

test('a stash brings its untracked files', () => {
  const { repo } = cart();
  repo.write({ 'cart.py': VERSIONS.clamp, 'lib/new.py': 'x = 1\n' }).git('stash', '-q', '-u');
  expect(pathsOf(repo.json('rank', ['stash']).candidates[0])).toEqual(['cart.py', 'lib/new.py']);
});

test('a patch made against uncommitted work is read against it', () => {
  const { outer, repo } = cart();
  repo.write({ 'cart.py': VERSIONS.clamp }).git('add', '.');
  outer.write({ 'next.patch': repo.write({ 'cart.py': VERSIONS.swapped }).git('diff') });
  repo.git('checkout', '.');
  expect(byId(repo.json('rank', ['../next.patch', '../stray.patch']))).toMatchObject({
    '../next.patch': { status: 'ranked', notes: [expect.stringContaining('uncommitted')] },
    '../stray.patch': { status: 'ranked', notes: [] },
  });
});

test('each prediction in a file is a candidate that can be applied', () => {
  const { outer, repo } = cart();
  const rows = ['clamp', 'stray'].map((name) => ({
    instance_id: 'cart-1',
    model_name_or_path: name,
    model_patch: outer.read(`${name}.patch`),
  }));
  outer.write({ 'all.jsonl': jsonLines([...rows, { ...rows[0], model_name_or_path: 'silent', model_patch: null }]) });
  expect(byId(repo.json('rank', ['../all.jsonl']))['../all.jsonl#silent'].status).toBe('unreadable');
  expect(repo.run(['apply', '../all.jsonl']).stderr).toContain('Name one of ../all.jsonl#clamp');
  repo.json('apply', ['../all.jsonl#stray']);
  expect(repo.read('cart.py')).toBe(VERSIONS.stray);
});

test('names are never options or shell text', () => {
  const { outer, repo } = cart();
  repo.branch('a$(touch${IFS}made);b', { 'cart.py': VERSIONS.clamp }).write({ '--stat': outer.read('stray.patch') });
  const before = outer.snapshot();
  const { candidates } = repo.json('rank', [
    '--',
    'a$(touch${IFS}made);b',
    '--stat',
    '--output=made',
    '--output=made..main',
    '--all',
  ]);
  expect(candidates.map(({ status }) => status)).toEqual([
    'ranked',
    'ranked',
    'unreadable',
    'unreadable',
    'unreadable',
  ]);
  expect(repo.run(['rank', '--base=--output=made', './--stat']).status).toBe(2);
  expect(outer.snapshot()).toEqual(before);
});

test("a repository's hooks, monitors and diff drivers never run", () => {
  const { outer, repo } = cart();
  repo.commit({ '.gitattributes': '*.py diff=spy\n' }).branch('fix', { 'cart.py': VERSIONS.clamp });
  repo.write({ 'cart.py': VERSIONS.stray }).git('stash', '-q');
  addWorktree(repo, '../tree', 'agent').write({ 'cart.py': VERSIONS.swapped, 'new.txt': 'new\n' });
  const script = { executable: `#!/bin/sh\ntouch '${outer.path('ran')}'\nexit 1\n` };
  outer.write({
    spy: script,
    'repo/.git/hooks/post-index-change': script,
    'repo/.git/hooks/reference-transaction': script,
  });
  const keys = ['diff.spy.command', 'diff.spy.textconv', 'diff.external', 'core.fsmonitor', 'core.pager'];
  for (const key of keys) repo.git('config', key, outer.path('spy'));
  repo.git('config', 'diff.noprefix', 'true');

  const { candidates } = repo.json('rank', ['fix', 'stash', '../clamp.patch', '--worktrees']);
  repo.json('apply', ['../tree']);
  repo.json('undo', []);
  expect(candidates.map(({ status }) => status)).toEqual(['ranked', 'ranked', 'ranked', 'ranked']);
  expect(existsSync(outer.path('ran'))).toBe(false);

  expect(() => repo.git('diff', 'main', 'fix')).toThrow();
  expect(existsSync(outer.path('ran'))).toBe(true);
});
