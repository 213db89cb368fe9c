import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as protocol from '../../server/protocol';
import { at, startServer } from '../editor/lsp-client';
import { ISSUE, VERSIONS } from '../support/cart';
import { cart, scratch } from '../support/fixtures';

test('the example is ranked in a repository of its own, and decisions on it are exported', async () => {
  const storage = scratch();
  const folder = storage.path('example');
  const server = await startServer({ reviewChanges: false });
  const { issue, sources } = await server.sendRequest(protocol.ExampleRequest, { folder });
  await server.sendRequest(protocol.EditCaseRequest, { folder, issue, add: sources });
  const { ranking } = await server.sendRequest(protocol.RankRequest, { folder });
  expect(ranking!.candidates.map(({ checked }) => checked)).toEqual(Array(5).fill(true));
  const standing = () => server.sendRequest(protocol.StandingRequest, { folder });
  expect((await standing()).notice).toContain('records');

  const file = storage.path('pairs.jsonl');
  const exported = (to = file) => server.sendRequest(protocol.ExportRequest, { folder, file: to, format: 'dpo' });
  expect([(await exported()).rows, existsSync(file)]).toEqual([0, false]);
  const decide = (verdict: object) => server.sendRequest(protocol.DecideRequest.method, { folder, verdict });
  await expect(decide({ kind: 'reject-all', criterion: 'taste' })).rejects.toThrow('one of approach');
  await server.sendRequest(protocol.OpenedRequest, { folder, id: 'agent-3.patch' });
  await decide({ kind: 'reject', ids: ['agent-3.patch'], criterion: 'precision' });
  await decide({ kind: 'choose', id: 'agent-2.patch' });
  const { outcomes, notice } = await standing();
  expect(outcomes).toContainEqual({ id: 'agent-3.patch', outcome: 'rejected', criterion: 'precision' });
  expect(notice).toBeUndefined();
  const [first] = storage.read('example/.git/patchjury/decisions/log.jsonl').split('\n');
  const shown: { id: string; opened: boolean }[] = JSON.parse(first).data.shown.candidates;
  expect(shown.filter(({ opened }) => opened).map(({ id }) => id)).toEqual(['agent-3.patch']);
  expect((await exported()).rows).toBe(storage.read('pairs.jsonl').trim().split('\n').length);
  await expect(exported(storage.path('absent/pairs.jsonl'))).rejects.toThrow('could not be written');

  await server.sendRequest(protocol.RecordingRequest, { folder, on: false });
  expect(await decide({ kind: 'reject-all' })).not.toHaveProperty('recorded');
  expect(await server.sendRequest(protocol.DeleteDecisionsRequest, { folder })).toBe(2);
  expect(await server.sendRequest(protocol.DecisionsRequest, { folder })).toMatchObject({ isOn: false, total: 0 });
});

test('a new case keeps the old one, which reopens as it was and tells when its worktree has changed', async () => {
  const { repo } = cart();
  const folder = repo.root;
  repo.git('worktree', 'add', '-q', '../agent');
  const agent = repo.folder('../agent').write({ 'cart.py': VERSIONS.clamp });
  const server = await startServer({ reviewChanges: false }, folder);
  const edit = (change: protocol.CaseEdit) => server.sendRequest(protocol.EditCaseRequest, { folder, ...change });
  const earlier = () => server.sendRequest(protocol.EarlierCasesRequest, { folder });
  const changed = async () =>
    (await server.sendRequest(protocol.WorktreesRequest, { folder })).map(({ id, hasChanged }) => [id, hasChanged]);

  await edit({ reset: true, issue: ISSUE, add: at('../agent', '../swapped.patch') });
  const ranked = await server.sendRequest(protocol.RankRequest, { folder });
  expect([await earlier(), await changed()]).toEqual([[], [['../agent', false]]]);
  await edit({ reset: true, issue: 'Another fault' });
  agent.write({ 'notes.txt': 'More.\n' });
  const [{ id, title }] = await earlier();
  expect(title).toMatch(/^Cart.total is negative/);
  expect(await server.sendRequest(protocol.ReopenCaseRequest, { folder, id })).toEqual(ranked);
  expect(await changed()).toEqual([['../agent', true]]);
  agent.git('add', '.');
  agent.git('commit', '-qm', 'Clamp the total');
  repo.git('merge', '-q', 'agent');
  expect(await changed()).toEqual([['../agent', false]]);
  await expect(server.sendRequest(protocol.ReopenCaseRequest, { folder, id })).rejects.toThrow('no such earlier case');

  expect(await earlier()).toMatchObject([{ title: 'Another fault' }]);
  const [name] = readdirSync(repo.path('.git/patchjury/earlier-cases'));
  repo.write({ [`.git/patchjury/earlier-cases/${name}`]: '{' });
  const [damaged] = await earlier();
  expect(damaged.title).toContain('is damaged');
  await server.sendRequest(protocol.DeleteCaseRequest, { folder, id: damaged.id });
  expect(await earlier()).toEqual([]);
});
