import { appendFileSync, copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Engine } from '../../core/engine';
import type { Workspace } from '../../core/workspace/workspace';
import { readDecisions } from '../../core/feedback/log';
import { ISSUE } from '../support/cart';
import { byId, cart, scratch } from '../support/fixtures';
import { PROJECT } from '../support/folder';

const patchjury = new Engine({ device: 'cpu' });
afterAll(() => patchjury.close());

test('decisions change later rankings, until they are withdrawn, reset or deleted', async () => {
  const { outer, repo } = cart();
  const versions = { 'claude.patch': 'clamp', 'codex.patch': 'swapped' };
  const sources = Object.entries(versions).map(([id, name]) => ({ id, text: outer.read(`${name}.patch`) }));
  const workspace = await patchjury.openWorkspace(repo.root);
  const rank = async (where: Workspace = workspace) => (await where.assess({ issue: ISSUE, sources })).ranking;
  const adapter = await workspace.adapter();
  expect(await adapter.fit()).toMatchObject({ on: false, notes: ['There are no decisions to fit to yet.'] });

  const before = await rank();
  const favourite = before.candidates[1]?.id ?? '';
  for (let issue = 0; issue < 8; issue++) {
    await workspace.rank({ issue: `${ISSUE}\n${'#'.repeat(issue + 1)}`, sources });
    await workspace.decider().choose(favourite);
  }
  expect(await rank()).toEqual(before);

  const fitted = repo.json('adapt', []);
  expect(fitted).toMatchObject({ on: true, fitted: { decisions: 8, order: { issues: 8, adapted: 1, on: true } } });
  const after = await rank();
  expect(after.candidates[0]).toMatchObject({
    id: favourite,
    rank: 1,
    calibrated: false,
    verifierProbability: byId(before)[favourite]?.verifierProbability,
  });
  expect(after).toMatchObject({ adapted: { decisions: 8 }, notes: [expect.stringContaining('order is adapted')] });

  const row = { issue: ISSUE, candidates: sources.map(({ id, text }) => ({ id, patch: text })) };
  const batch = repo.run(['rank', '--batch', '-'], { input: JSON.stringify(row) });
  expect(batch.status).toBe(0);
  expect(batch.stdout).not.toMatch(/adapted/);

  // An empty doc string makes the same model another file.
  const copy = join(outer.root, 'other.onnx');
  copyFileSync(join(PROJECT, 'models/verifier.onnx'), copy);
  appendFileSync(copy, Buffer.from([0x32, 0]));
  const other = new Engine({ device: 'cpu', verifier: copy });
  const elsewhere = await other.openWorkspace(repo.root);
  expect((await rank(elsewhere)).notes).toEqual([expect.stringContaining('another verifier')]);
  expect((await (await elsewhere.adapter()).fit()).notes[0]).toContain('Left out: 8 decisions');
  await other.close();

  const file = join(repo.root, '.git/patchjury/decisions/adaptations', `${before.verifier.id}.json`);
  writeFileSync(file, '{');
  expect(await rank()).toEqual({ ...before, notes: [expect.stringMatching(/^Not adapted: .* is damaged/)] });
  expect((await adapter.reset()).on).toBe(false);
  expect(await rank()).toEqual(before);

  expect((await adapter.fit()).on).toBe(true);
  const [decision] = (await readDecisions(workspace.store!)).decisions;
  await workspace.feedback.withdraw(decision!.id);
  expect((await adapter.fit()).details[0]).toBe('Order is off: it needs evidence from 8 issues, and has it from 7.');

  await workspace.feedback.deleteAll();
  expect((await adapter.status()).fitted).toBeUndefined();
});

test('outside a repository there is nothing to adapt to', async () => {
  await expect((await patchjury.openWorkspace(scratch().root)).adapter()).rejects.toThrow('is in no repository');
});
