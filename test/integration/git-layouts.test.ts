import { expect, test } from 'vitest';
import { scratch } from '../support/fixtures';
import { apply, load, open, repositoryWith, source, undo, worktreeOf } from '../support/git-setup';

const FILES = { 'in/a.py': 'a = 1\n', 'out/b.py': 'b = 1\n', 'out/c.py': 'c = 1\n' };
const CHANGE = { 'out/b.py': 'b = 2\n', 'out/c.py': null };

test.each(['--sparse-index', '--no-sparse-index'])('a change outside a sparse checkout is made (%s)', async (flag) => {
  const { repo } = repositoryWith(FILES);
  repo.branch('fix', CHANGE).git('sparse-checkout', 'set', '--cone', flag, 'in');
  const before = repo.snapshot();
  const workspace = await open(repo);
  expect(await workspace.previewChosen([await workspace.toChosen(source('fix'))])).toMatchObject({
    files: [{ change: 'modify' }, { change: 'delete' }],
  });
  await apply(repo, 'fix');
  expect(repo.git('status', '--short')).toBe(' M out/b.py\n D out/c.py\n');
  expect((await load(repo, '.')).paths).toEqual(Object.keys(CHANGE));
  await undo(repo);
  expect([repo.snapshot(), repo.git('status', '--short')]).toEqual([before, '']);
  expect((await load(repo.write({ 'in/a.py': 'a = 2\n' }), '.')).paths).toEqual(['in/a.py']);
});

test.each(['blob:none', 'tree:0'])('a partial clone (%s) fetches what a candidate needs', async (filter) => {
  const { outer, repo } = repositoryWith(FILES, { 'uploadpack.allowFilter': 'true' });
  outer.write({ p: repo.diff({ 'out/c.py': 'c = 2\n' }) });
  repo.branch('fix', { 'out/b.py': 'b = 2\n' }).branch('other', { 'in/a.py': 'a = 3\n' });
  outer.git('clone', '-q', '--sparse', `--filter=${filter}`, `file://${repo.root}`, 'clone');
  const clone = outer.folder('clone');
  await apply(clone, '../p');
  await apply(clone, 'origin/fix');
  expect([clone.read('out/b.py'), clone.read('out/c.py')]).toEqual(['b = 2\n', 'c = 2\n']);
  await apply(clone, 'origin/fix', 'pick');
  expect(clone.git('rev-parse', 'pick^{tree}')).toBe(repo.git('rev-parse', 'fix^{tree}'));
  repo.remove();
  expect((await load(clone, 'origin/other')).text).toContain('partial clone');
});

function withSubmodule() {
  const outer = scratch();
  const library = outer.folder('library').init({ 's.py': 's = 1\n', '.gitattributes': '*.bat eol=crlf\n' });
  const { repo } = repositoryWith({ 'a.py': 'x = 1\n' }, {}, outer);
  const submodule = ['-c', 'protocol.file.allow=always', 'submodule', '-q'];
  repo.git(...submodule, 'add', '../library', 'lib');
  const agent = worktreeOf(repo.commit({}));
  agent.git(...submodule, 'update', '--init');
  return { library, repo, agent: agent.write({ 'a.py': 'x = 2\n' }) };
}

test('edits and local commits inside a submodule go to the working tree, and a branch refuses them by name', async () => {
  const { repo, agent } = withSubmodule();
  agent.folder('lib').commit({ 's.py': 's = 2\n' }).write({ 'run.bat': 'go\r\n', '.env': 'KEY=1\n' });
  const before = repo.snapshot();
  expect((await apply(repo, '../agent')).notes.join()).toContain('lib/.env');
  expect(['a.py', 'lib/s.py', 'lib/run.bat'].map((path) => repo.read(path))).toEqual(['x = 2\n', 's = 2\n', 'go\r\n']);
  await undo(repo);
  expect(repo.snapshot()).toEqual(before);
  await expect(apply(repo, '../agent', 'pick')).rejects.toThrow('lib/s.py is in the submodule lib');
  repo.git('submodule', 'deinit', '-q', 'lib');
  await expect(apply(repo, '../agent')).rejects.toThrow('submodule lib');
});

test('a branch moves a submodule to the published commit that the candidate moved it to', async () => {
  const { library, repo, agent } = withSubmodule();
  library.commit({ 's.py': 's = 2\n' });
  agent.folder('lib').git('pull', '-q', 'origin', 'main');
  await apply(repo, '../agent', 'pick');
  expect(repo.git('rev-parse', 'pick:lib')).toBe(library.git('rev-parse', 'HEAD'));
});

test('a jujutsu workspace inside a checkout is a working tree of its own', async () => {
  const { repo } = repositoryWith({ '.gitignore': '.ws\n', 'a.py': 'x = 1\n' });
  const files = { '.jj/repo': '../../../.jj/repo', '.gitignore': '.ws\n', 'a.py': 'x = 2\n' };
  const agent = repo.write({ 'mine.py': 'y = 1\n' }).folder('.ws/agent').write(files);
  expect((await open(agent)).folder).toBe(agent.root);
  expect((await load(agent, '.')).paths).toEqual(['a.py']);
  await apply(repo, '.ws/agent');
  expect(repo.read('a.py')).toBe('x = 2\n');
});
