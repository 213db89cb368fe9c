import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import type { Selection } from '../../core';
import { Engine } from '../../core/engine';
import { OpenCase } from '../../core/workspace/open-case';
import { combine } from '../../core/apply/combine';
import { piecesOf } from '../../core/apply/pieces';
import { freezeWorkingTree } from '../../core/authors/freeze';
import { scratch } from '../support/fixtures';
import type { Files } from '../support/folder';

const patchjury = new Engine({ device: 'cpu' });
afterAll(() => patchjury.close());

/** Thirty lines, with some replaced by their number. */
const text = (edits: Record<number, string> = {}) =>
  Array.from({ length: 30 }, (_, index) => edits[index + 1] ?? `line ${index + 1}\n`).join('');

async function caseOf(candidates: Record<string, Files>) {
  const outer = scratch();
  const repo = outer.folder('repo').init({ 'a.txt': text(), 'b.txt': 'b\n' });
  for (const [id, files] of Object.entries(candidates)) outer.write({ [id]: repo.diff(files) });
  const workspace = await patchjury.openWorkspace(repo.root);
  const open = new OpenCase(workspace);
  await open.edit({ issue: 'Fix it', add: Object.keys(candidates).map((id) => ({ id, location: outer.path(id) })) });
  await open.rank();
  const hunks = async (id: string) => (await open.piecesOf(id)).files.flatMap((file) => file.hunks);
  return { outer, repo, workspace, open, hunks };
}

const whole = (...ids: string[]): Selection => ({ picks: ids.map((candidate) => ({ candidate })) });

test('hunks and files of several candidates are one write, and one undo', async () => {
  const { repo, workspace, open, hunks } = await caseOf({
    one: { 'a.txt': text({ 2: 'same\n', 10: 'one\n', 25: 'debug\n' }), 'junk.txt': 'junk\n' },
    two: { 'a.txt': text({ 2: 'same\n', 11: 'two\nmore\n' }), 'b.txt': null, 'new/c.txt': 'c\n' },
  });
  const [same, one] = await hunks('one');
  const [twin, two] = (await hunks('two')).filter(({ kind }) => kind === 'lines');
  expect(one).toMatchObject({ title: 'line 10', oldStart: 10, removed: ['line 10'], added: ['one'] });
  expect(twin!.id).toBe(same!.id);
  const picks = [
    { candidate: 'one', hunks: [same!.id, one!.id] },
    { candidate: 'two', hunks: [twin!.id, two!.id], files: ['new/c.txt'] },
  ];
  const before = repo.write({ 'a.txt': text({ 30: 'mine\n' }) }).snapshot();
  const preview = await open.preview({ picks });
  expect(preview).toMatchObject({ canApply: true, overlaps: [{ kind: 'identical' }, { kind: 'touching' }] });
  expect(repo.snapshot()).toEqual(before);

  const result = await open.applySelection({ picks });
  expect(repo.read('a.txt')).toBe(text({ 2: 'same\n', 10: 'one\n', 11: 'two\nmore\n', 30: 'mine\n' }));
  expect(repo.git('status', '--porcelain')).toBe(' M a.txt\n?? new/\n');
  expect(result.files).toEqual(preview.files);
  expect(result.notes.join()).toContain('next to each other');
  expect(result.taken).toMatchObject([
    { candidate: 'one', whole: false, files: [{ path: 'a.txt', whole: false, hunks: [same!.id, one!.id] }] },
    { candidate: 'two', whole: false, files: [{ whole: true }, { path: 'new/c.txt', whole: true }] },
  ]);
  expect(result.taken[0]!.patch).toMatch(/\+one\n(?![^]*debug)/);
  expect((await workspace.undo()).taken).toHaveLength(2);
  expect(repo.snapshot()).toEqual(before);
  await expect(open.applySelection({ picks: [{ candidate: 'one', hunks: ['0'] }] })).rejects.toThrow('no hunk 0');
  await expect(open.applySelection({ picks: [{ candidate: 'one', hunks: [] }] })).rejects.toThrow('No file or hunk');
});

test('pieces that conflict are named', async () => {
  const file = (content: string) => ({ mode: '100644' as const, content: Buffer.from(content) });
  const edit = (edits: Record<number, string>) => [{ path: 'a', before: file(text()), after: file(text(edits)) }];
  const add = (path: string, content = 'x') => [{ path, after: file(content) }];
  const remove = [{ path: 'a', before: file(text()) }];
  const rename = (path: string) => [...remove, { path, after: file(text()), movedFrom: 'a' }];
  for (const [first, second, why] of [
    [edit({ 5: 'x\n' }), edit({ 5: 'y\n', 6: '' }), /of one \(line 5\) and \w{8} of two \(lines 5-6\) change the same/],
    [edit({ 5: 'line 5\nx\n' }), edit({ 5: 'line 5\ny\n' }), /add lines at the same place/],
    [remove, edit({ 5: 'x\n' }), /delete it and change it/],
    [add('n'), add('n', 'y'), /different contents/],
    [add('n'), add('n/m'), /both need the name n/],
    [rename('n'), rename('m'), /different names/],
    [rename('n'), add('n'), /both need the name n/],
  ] as const) {
    const { changes, overlaps } = await combine([
      { candidate: 'one', changes: first },
      { candidate: 'two', changes: second },
    ]);
    expect({ changes, overlaps }).toMatchObject({
      changes: [],
      overlaps: [{ kind: 'conflict', message: expect.stringMatching(why) }],
    });
  }
  const both = await combine([
    { candidate: 'one', changes: rename('n') },
    { candidate: 'two', changes: edit({ 5: 'x\n' }) },
  ]);
  expect(both.changes).toMatchObject([{ path: 'a' }, { path: 'n', after: file(text({ 5: 'x\n' })) }]);
});

test('any split of the hunks between two takers gives the candidate back, byte for byte', async () => {
  const lines = fc.array(fc.constantFrom('a\n', 'b\r\n', '\n', '}\n', 'é\n', 'c', '\uFEFF'), { maxLength: 12 });
  const encoding = fc.constantFrom<BufferEncoding>('utf8', 'latin1', 'utf16le');
  await fc.assert(
    fc.asyncProperty(lines, lines, encoding, fc.nat(), async (from, to, saved, bits) => {
      const before = { mode: '100644' as const, content: Buffer.from(from.join(''), saved) };
      const changes = [
        { path: 'a', before, after: { mode: '100755' as const, content: Buffer.from(to.join(''), saved) } },
      ];
      const ids = piecesOf('', changes).flatMap((pieces) => pieces.map(({ id }) => id));
      const parts = [0, 1].map((side) => ({
        candidate: String(side),
        changes,
        hunks: ids.filter((_, index) => ((bits >> index) & 1) === side),
      }));
      expect((await combine(parts)).changes).toMatchObject(changes);
    }),
  );
});

test('a new branch leaves the files, the index and HEAD alone, runs no hook, and can be undone', async () => {
  const { repo, workspace, open } = await caseOf({
    one: { 'a.txt': text({ 2: 'one\n' }), 'b.txt': null, 'b.txt/run': { executable: 'x\n' }, link: { link: 'a.txt' } },
  });
  const hook = { executable: `#!/bin/sh\ntouch "${repo.path('ran')}"\n` };
  repo.write({ 'a.txt': text({ 2: 'staged\n' }) }).git('add', '.');
  repo.git('branch', 'old/x');
  const state = () => [
    repo.snapshot(),
    repo.git('ls-files', '-s'),
    repo.git('rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
  ];
  const before = state();
  repo.write({ '.git/hooks/reference-transaction': hook, '.git/hooks/post-index-change': hook });
  const toBranch = (branch: string) => open.applySelection({ ...whole('one'), branch, message: 'Fix it' });

  await expect(toBranch('main')).rejects.toThrow('already exists');
  await expect(toBranch('old')).rejects.toThrow('beside the branch old/x');
  for (const name of ['a..b', '-f', 'HEAD', '']) await expect(toBranch(name)).rejects.toThrow('not a valid name');
  const { branch } = await toBranch('fix/it');
  expect(state()).toEqual(before);
  expect(repo.git('log', '--format=%H %an %s', 'main..fix/it')).toBe(`${branch!.commit} Test Fix it\n`);
  expect(repo.git('ls-tree', '-r', '--format=%(objectmode) %(path)', 'fix/it')).toBe(
    '100644 a.txt\n100755 b.txt/run\n120000 link\n',
  );
  expect(repo.git('show', 'fix/it:a.txt')).toBe(text({ 2: 'one\n' }));
  expect((await workspace.undo()).branch).toEqual(branch);
  expect([repo.git('branch', '--list', 'fix/*'), ...state()]).toEqual(['', ...before]);

  await toBranch('kept');
  repo.write({ '.git/hooks': null }).git('checkout', '-qf', 'kept');
  await expect(workspace.undo()).rejects.toThrow('is checked out');
  repo.commit({});
  await expect(workspace.undo()).rejects.toThrow('left alone');
  await expect(workspace.undo()).rejects.toThrow('nothing to undo');
});

test('a branch holds none of the uncommitted work that a candidate was written on', async () => {
  const { repo, workspace } = await caseOf({});
  const mine = { 2: 'mine\n' };
  const { commit } = await freezeWorkingTree(workspace.repository!, { unsaved: new Map([['a.txt', text(mine)]]) });
  const chosen = (edits: Record<number, string>) => {
    const patch = repo.write({ 'a.txt': text({ ...mine, ...edits }) }).git('diff', commit);
    return [{ loaded: { source: { id: 'it', text: patch }, key: 'it', patch, baseCommit: commit, notes: [] } }];
  };
  const { notes } = await workspace.applyChosen(chosen({ 20: 'fix\n' }), { branch: 'apart' });
  expect(repo.git('show', 'apart:a.txt')).toBe(text({ 20: 'fix\n' }));
  expect(notes.join()).toContain('the branch does not hold');
  await expect(workspace.applyChosen(chosen({ 2: 'mine, fixed\n' }), { branch: 'on-top' })).rejects.toThrow(
    /builds on changes that were not committed.*a\.txt has other edits in the same place \(line 2\)/,
  );
});

test('when the base has moved, patches merge three ways or say where they conflict', async () => {
  const fix = { 10: 'fix\n', 14: 'fix too\n' };
  const { outer, repo, workspace, open } = await caseOf({
    near: { 'a.txt': text(fix) },
    clash: { 'a.txt': text({ 8: 'rival\n' }) },
  });
  const moved = { 7: '', 8: 'later\n', 12: 'later too\n' };
  repo.commit({ 'a.txt': text(moved) });
  const source = (id: string) => ({ id, location: outer.path(id) });
  const { ranking } = await workspace.assess({ sources: [source('near'), source('clash')] });
  expect(ranking.candidates).toMatchObject([
    { id: 'near', status: 'ranked', notes: [expect.stringContaining('three ways')] },
    { id: 'clash', status: 'does-not-apply', error: expect.stringContaining('in the same place (line 7)') },
  ]);

  // A second candidate starts from the new version, and the first still from the one that it was ranked on.
  outer.write({ fresh: repo.diff({ 'a.txt': text({ ...moved, 25: 'fresh\n' }) }) });
  const patch = outer.read('near');
  const near = { source: source('near'), key: '', patch, rankedOn: repo.git('rev-parse', '@~').trim(), notes: [] };
  await workspace.applyChosen([{ loaded: near }, await workspace.toChosen(source('fresh'))]);
  expect(repo.read('a.txt')).toBe(text({ ...moved, ...fix, 25: 'fresh\n' }));
  await workspace.undo();

  repo.commit({ 'a.txt': null, 'moved.txt': text(moved) });
  expect((await open.preview(whole('clash'))).conflicts).toEqual([
    expect.stringContaining('moved.txt has other edits'),
  ]);
  await open.apply('near');
  expect(repo.read('moved.txt')).toBe(text({ ...moved, ...fix }));
});

test('the command line lists hunks, and takes them to a branch', () => {
  const outer = scratch();
  const repo = outer.folder('repo').init({ 'a.txt': text(), 'b.txt': 'b\n' });
  outer.write({ one: repo.diff({ 'a.txt': text({ 2: 'one\n', 20: 'no\n' }), 'b.txt': 'one\n' }) });
  outer.write({ two: repo.diff({ 'b.txt': 'two\n' }) });
  const [, id] = /(\w{8}) line 2\n +-line 2\n +\+one\n/.exec(repo.run(['hunks', '../one']).stdout)!;
  const both = ['apply', '../one', '../two'];
  expect(repo.run([...both, '--dry-run'])).toMatchObject({ status: 2, stdout: expect.stringContaining('same lines') });
  expect(repo.run([...both, '--hunk', id!, '--file', '../two:b.txt', '--branch', 'mix']).stdout).toContain(
    'Applied part of ../one and ../two to the new branch mix',
  );
  expect(repo.git('show', 'mix:a.txt', 'mix:b.txt')).toBe(`${text({ 2: 'one\n' })}two\n`);
});
