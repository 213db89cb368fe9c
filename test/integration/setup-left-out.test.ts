import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { freezeWorkingTree } from '../../core/authors/freeze';
import { sourcesOf } from '../../core/terminal/sources';
import { apply, load, open, repositoryWith, source, worktreeOf } from '../support/git-setup';

const BASE = { 'a.py': 'x = 1\n', '.gitignore': '/node_modules/\n', 'test/node_modules/old.js': '1\n' };
const CHANGE = { 'a.py': 'x = 2\n', '.env.example': 'KEY=\n', 'test/node_modules/new.js': '2\n' };
const SETUP = {
  node_modules: { link: '/elsewhere/node_modules' },
  'web/node_modules/dep/index.js': 'CANARY\n',
  'py311/pyvenv.cfg': 'home = /usr\n',
  'py311/lib/site.py': 'CANARY\n',
  '.env.local': 'KEY=CANARY\n',
  'deploy/id_ed25519': 'CANARY\n',
  '.npmrc': '//example.org/:_authToken=CANARY\n',
};
const NAMES = ['node_modules', 'web/node_modules', 'py311', '.env.local', 'deploy/id_ed25519', '.npmrc', 'dump.bin'];
const DUMP = { 'dump.bin': Buffer.alloc(8 * 2 ** 20) };

test.each(['worktree', 'staged', 'clone', 'own', 'stash'])('setup is left out by name: %s', async (kind) => {
  const { outer, repo } = repositoryWith(BASE);
  if (kind === 'clone') outer.git('clone', '-q', 'repo', 'agent');
  const tree = /own|stash/.test(kind) ? repo : kind === 'clone' ? outer.folder('agent') : worktreeOf(repo);
  tree.write({ ...CHANGE, ...SETUP, ...DUMP });
  if (kind === 'staged') tree.git('add', '-A');
  if (kind === 'stash') tree.git('stash', '-q', '-u');
  const location = kind === 'stash' ? 'stash' : tree.root;

  const { paths, notes } = await load(repo, location);
  expect(paths.sort()).toEqual(Object.keys(CHANGE).sort());
  for (const name of NAMES) expect(notes).toContain(` ${name}`);
  expect((await apply(repo, location, 'pick')).notes.join(' ')).toContain('.env.local');
  expect(repo.git('diff', '--name-only', 'main', 'pick').trim().split('\n')).toEqual(Object.keys(CHANGE).sort());
});

test('a committed link to the packages of another checkout is left out too', async () => {
  const { repo } = repositoryWith(BASE);
  worktreeOf(repo).commit({ 'a.py': 'x = 2\n', '.venv': { link: '../repo/.venv' }, latest: { link: 'a.py' } });
  for (const location of ['agent', '../agent']) {
    expect(await load(repo, location)).toMatchObject({
      paths: ['a.py', 'latest'],
      notes: 'Left out installed packages: .venv.',
    });
  }
});

test('neither frozen work nor the terminal holds setup', async () => {
  const { repo } = repositoryWith(BASE);
  repo.write({ ...CHANGE, ...SETUP });
  const unsaved = new Map([['.pgpass', 'CANARY']]);
  const { commit } = await freezeWorkingTree((await open(repo)).repository!, { unsaved });
  expect(repo.git('diff', '--name-only', 'main', commit).trim().split('\n')).toEqual(Object.keys(CHANGE).sort());
  const shown = [];
  for await (const { path } of sourcesOf(repo.root, undefined, {})) shown.push(path);
  expect(shown.sort()).toEqual(Object.keys({ ...BASE, ...CHANGE }).sort());
});

test('a worktree past the limit for a patch fails alone', async () => {
  const { repo } = repositoryWith(BASE);
  worktreeOf(repo, 'good').write({ 'a.py': 'x = 2\n' });
  worktreeOf(repo, 'bad').write({ 'a.py': randomBytes(6 * 2 ** 20).toString('hex') });
  const { loaded } = await (await open(repo)).load({ sources: [source('../bad'), source('../good')] });
  expect(loaded.map(({ patch }) => String(patch))).toEqual([
    expect.stringContaining('larger than the limit'),
    expect.stringContaining('+x = 2'),
  ]);
});
