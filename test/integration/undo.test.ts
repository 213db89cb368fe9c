import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Engine } from '../../core/engine';
import { scratch } from '../support/fixtures';
import { PROJECT } from '../support/folder';

const text = (edits: Record<number, string> = {}) =>
  Array.from({ length: 20 }, (_, index) => `${edits[index] ?? `line ${index}`}\n`).join('');

/** A repository in which `first` has been applied and committed. */
async function afterFirstApply() {
  const outer = scratch();
  const repo = outer.folder('repo').init({ 'a.txt': text(), 'b.txt': 'b\n' });
  outer.write({
    first: repo.diff({ 'b.txt': 'first\n' }),
    edit: repo.diff({ 'a.txt': text({ 2: 'top', 17: 'bottom' }) }),
    wide: repo.diff({ 'a.txt': text({ 2: 'top' }), 'new/n.txt': 'n\n' }),
  });
  const workspace = await new Engine().openWorkspace(repo.root);
  const chosen = (id: string) => workspace.toChosen({ id, location: outer.path(id) });
  const apply = async (id: string, branch?: string) => workspace.applyChosen([await chosen(id)], { branch });
  await apply('first');
  repo.git('commit', '-qam', 'First');
  return { repo, workspace, apply, clean: repo.snapshot() };
}

test('an undo while the change is stashed is refused, and works once it is back', async () => {
  const { repo, workspace, apply, clean } = await afterFirstApply();
  await apply('edit');
  repo.git('stash', '-q');
  await expect(workspace.undo()).rejects.toThrow('the change of edit is not in the working tree');
  expect(repo.snapshot()).toEqual(clean);
  repo.git('stash', 'pop', '-q');
  expect((await workspace.undo()).candidate).toBe('edit');
  expect(repo.snapshot()).toEqual(clean);
});

test('a change on another branch outlasts the undo of the apply before it', async () => {
  const { repo, workspace, apply } = await afterFirstApply();
  repo.git('switch', '-qc', 'work');
  await apply('edit');
  repo.git('commit', '-qam', 'Edit');
  repo.git('switch', '-q', '-');
  await expect(workspace.undo()).rejects.toThrow('not in the working tree');
  expect((await workspace.undo()).candidate).toBe('first');
  expect(await workspace.journal().lastApplied()).toBeUndefined();
  await expect(workspace.undo()).rejects.toThrow('nothing to undo. The change of edit');
  repo.git('switch', '-q', 'work');
  expect((await workspace.undo()).candidate).toBe('edit');
  expect(repo.read('a.txt')).toBe(text());
});

test('files that an undo did not find are taken back when they return', async () => {
  const { repo, workspace, apply, clean } = await afterFirstApply();
  await apply('wide');
  repo.git('stash', '-q');
  expect(await workspace.undo()).toMatchObject({
    files: [{ path: 'new/n.txt' }],
    notes: [expect.stringContaining('in a.txt, was not in the working tree')],
  });
  repo.git('stash', 'pop', '-q');
  expect(await workspace.undo()).toMatchObject({ candidate: 'wide', files: [{ path: 'a.txt' }], notes: [] });
  expect(repo.snapshot()).toEqual(clean);
});

test('so are hunks', async () => {
  const { repo, workspace, apply, clean } = await afterFirstApply();
  await apply('edit');
  repo.write({ 'a.txt': text({ 2: 'top' }) });
  await workspace.undo();
  expect(repo.snapshot()).toEqual(clean);
  repo.write({ 'a.txt': text({ 17: 'bottom' }) });
  expect((await workspace.undo()).candidate).toBe('edit');
  expect(repo.snapshot()).toEqual(clean);
  expect((await workspace.undo()).candidate).toBe('first');
});

test('a branch that was away is deleted once it is back', async () => {
  const { repo, workspace, apply } = await afterFirstApply();
  await apply('edit', 'fix');
  repo.git('branch', '-m', 'fix', 'away');
  await expect(workspace.undo()).rejects.toThrow('has moved or gone');
  expect((await workspace.journal().lastApplied())?.candidate).toBe('first');
  repo.git('branch', '-m', 'away', 'fix');
  expect((await workspace.undo()).branch?.name).toBe('fix');
  expect(repo.git('branch', '--list', 'fix')).toBe('');
});

test('only --skip gets past an apply that has been edited over', async () => {
  const { repo, workspace, apply } = await afterFirstApply();
  await apply('edit');
  repo.write({ 'a.txt': text({ 2: 'mine' }) });
  await expect(workspace.undo()).rejects.toThrow('other edits in the same place');
  expect(repo.run(['undo'])).toMatchObject({ status: 2, stderr: expect.stringContaining('undo --skip') });
  expect(repo.json('undo', ['--skip'])).toMatchObject({ candidate: 'edit', files: [] });
  await workspace.undo();
  expect([repo.read('a.txt'), repo.read('b.txt')]).toEqual([text({ 2: 'mine' }), 'b\n']);
});

test.each(['apply', 'undo'])('the undo after a killed %s leaves the apply before alone', async (command) => {
  const { repo, workspace, apply, clean } = await afterFirstApply();
  const NODE_OPTIONS = `--require "${join(PROJECT, 'test/support/kill-at-step.cjs')}"`;
  const notes: string[] = [];
  for (let step = 1, killed = true; killed; step++) {
    if (command === 'undo') await apply('wide');
    const env = { KILL_AT_STEP: String(step), NODE_OPTIONS };
    killed = repo.run(command === 'undo' ? ['undo'] : ['apply', '../wide'], { env }).signal === 'SIGKILL';
    // Otherwise the apply had not begun, or the undo was over.
    if ((await workspace.journal().lastApplied())?.candidate.endsWith('wide'))
      notes.push(
        ...(await workspace.undo().then(
          (result) => result.notes,
          (error) => [String(error)],
        )),
      );
    expect(repo.snapshot()).toEqual(clean);
    expect((await workspace.journal().lastApplied())?.candidate).toBe('first');
  }
  expect(notes.join()).toContain(command === 'undo' ? 'undo of wide was completed' : 'wide was rolled back');
});
