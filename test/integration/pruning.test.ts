import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, utimesSync } from 'node:fs';
import { afterAll, expect, it } from 'vitest';
import { Engine } from '../../core/engine';
import { OpenCase } from '../../core/workspace/open-case';
import { keepCandidate } from '../../core/authors/kept';
import { withProvenance } from '../../core/patch/provenance';
import { sha256 } from '../../core/support/hash';
import { CART, cartRepository, ISSUE } from '../support/cart';
import { scratch } from '../support/fixtures';

const patchjury = new Engine({ device: 'cpu' });
afterAll(() => patchjury.close());

async function project() {
  const outer = scratch();
  const repo = cartRepository(outer);
  const workspace = await patchjury.openWorkspace(repo.root, { workingFolder: outer.root });
  const stored = repo.folder('.git/patchjury');
  const source = (id: string) => ({ id, location: id });
  const rank = (...ids: string[]) => workspace.rank({ issue: ISSUE, sources: ids.map(source) });
  const everything = () => JSON.stringify(repo.snapshot('.git/patchjury'));
  const traceId = (number: number) => `20260101000000-0000000${number}`;
  const generate = (name: string, number: number) => {
    stored.write({ [`traces/${traceId(number)}.json`]: JSON.stringify([ISSUE, outer.read(name)]) });
    const patch = withProvenance(outer.read(name), { diagnosis: '', traceId: traceId(number) });
    return keepCandidate(workspace.repository!, { issue: ISSUE, patch });
  };
  return { outer, repo, workspace, stored, source, rank, everything, traceId, generate };
}

it('prunes patches once no case, decision or undo needs them', async () => {
  const { repo, workspace, source, rank, everything } = await project();
  const editor = new OpenCase(workspace);
  await editor.edit({
    issue: 'Earlier',
    add: [{ id: 'pasted', text: repo.diff({ 'a.py': 'earlier = 1\n' }).toString() }],
  });
  await editor.edit({ reset: true });
  await workspace.rank({ issue: ISSUE, sources: [{ id: 'swapped.patch', location: 'stray.patch' }] });
  await rank('swapped.patch');
  expect(everything()).not.toContain('abs(int');

  await workspace.decider().choose('swapped.patch');
  await workspace.apply(source('clamp.patch'));
  await rank('broken.patch');
  expect((await workspace.feedback.export({ format: 'kto' })).rows).toHaveLength(1);
  await workspace.undo();
  expect(repo.read('cart.py')).toBe(CART);
  expect(everything()).not.toContain('voucher, 0)');

  expect(everything()).toContain('earlier = 1');
  await editor.earlier.delete((await editor.earlier.list())[0]!.id);
  expect(everything()).not.toContain('earlier = 1');
});

it('keeps traces and generated candidates for 30 days, and then while a case or a skill names them', async () => {
  const { repo, workspace, stored, rank, traceId, generate } = await project();
  for (const number of [1, 2, 3, 4]) await generate('clamp.patch', number);
  repo.write({ '.patchjury/skills/clamp.md': `- ${traceId(3)}\n` });
  const age = (...folders: string[]) => {
    for (const folder of folders)
      for (const name of readdirSync(stored.path(folder))) utimesSync(stored.path(`${folder}/${name}`), 1, 1);
  };
  age('traces', 'generated');
  await rank('gen-1');
  expect(readdirSync(stored.path('generated'))).toHaveLength(4);

  age('pruning');
  await workspace.prune();
  expect(readdirSync(stored.path('generated'))).toEqual(['gen-1.json', 'gen-4.json']);
  expect(readdirSync(stored.path('traces'))).toEqual([1, 3, 4].map((number) => `${traceId(number)}.json`));
});

it('spares what a running process has just stored, and what a damaged record names', async () => {
  const { workspace, stored } = await project();
  const writer = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
  const [held, named] = [sha256('held'), sha256('named')];
  const killed = spawnSync(process.execPath, ['-e', '']).pid;
  stored.write({
    [`blobs/${held}`]: 'held',
    [`locks/pins/${writer.pid}.${Date.now()}.${held}`]: '',
    [`locks/sweeps/${killed}.${Date.now()}.cut-short`]: '',
    [`blobs/${named}`]: 'named',
    'journal/cut.json': `{"format": 9, "data": {"blob": "${named}", "fi`,
  });
  await workspace.prune();
  const before = readdirSync(stored.path('blobs'));
  writer.stdin.end();
  await once(writer, 'exit');
  expect(before).toEqual([held, named].sort());
  await workspace.prune();
  expect(readdirSync(stored.path('blobs'))).toEqual([named]);
});

it('loses no blob that is stored again while it is being pruned', async () => {
  const { workspace, source, rank } = await project();
  let isDone = false;
  const pruning = (async () => {
    for (; !isDone; await new Promise((resume) => setTimeout(resume, 5))) await workspace.prune();
  })();
  try {
    for (const id of ['clamp.patch', 'stray.patch', 'clamp.patch', 'stray.patch']) {
      await rank(id);
      expect((await workspace.decider().choose(id)).recorded).toBeDefined();
      await workspace.apply(source(id));
      expect((await workspace.undo()).files).toHaveLength(1);
    }
  } finally {
    isDone = true;
    await pruning;
  }
});

it('leaves no copy of the decisions that it deletes', async () => {
  const { repo, workspace, stored, source, rank, everything, generate } = await project();
  await rank('clamp.patch', await generate('stray.patch', 1));
  await workspace.decider().choose('gen-1');
  const killed = spawnSync(process.execPath, ['-e', '']).pid;
  stored.write({ [`cases/last.json.${killed}.${crypto.randomUUID()}.tmp`]: ISSUE });
  expect(repo.run(['feedback', 'delete', '--yes'])).toMatchObject({ status: 0, stderr: '' });
  expect(everything()).not.toMatch(/voucher|abs\(int/i);

  const editor = new OpenCase(workspace);
  for (const issue of ['Another matter', ISSUE, ISSUE])
    await editor.edit({ reset: true, issue, add: issue === ISSUE ? [source('clamp.patch')] : [] });
  await editor.rank();
  await editor.apply('clamp.patch');
  expect(repo.run(['feedback', 'delete', '--yes'])).toMatchObject({ status: 0, stderr: '' });
  expect(everything()).not.toMatch(/voucher/i);
  expect((await editor.view()).issue).toBe('');
  expect((await editor.earlier.list()).map(({ title }) => title)).toEqual(['Another matter']);
  await workspace.undo();
  expect(repo.read('cart.py')).toBe(CART);
});

it('keeps for undo the uncommitted work that an apply wrote over, and nothing of the patch', async () => {
  const { repo, workspace, source, rank, everything } = await project();
  const mine = `# Mine.\n${CART}`;
  repo.write({ 'cart.py': mine });
  await rank('clamp.patch');
  await workspace.apply(source('clamp.patch'));
  expect(repo.run(['feedback', 'delete', '--yes']).stderr).toContain('Undo keeps those files');
  expect(everything()).not.toContain('max(');

  const applied = repo.read('cart.py');
  repo.write({ 'cart.py': `${applied}# Later.\n` });
  await expect(workspace.undo()).rejects.toThrow('cart.py is not as it was applied');
  repo.write({ 'cart.py': applied });
  await workspace.undo();
  expect(repo.read('cart.py')).toBe(mine);
});
