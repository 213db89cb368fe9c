import { expect, test } from 'vitest';
import { CancellationTokenSource, LSPErrorCodes, WorkDoneProgress } from 'vscode-languageserver-protocol/node';
import * as protocol from '../../server/protocol';
import { at, startServer } from '../editor/lsp-client';
import { CART, VERSIONS } from '../support/cart';
import { cart, scratch, tinyPatch } from '../support/fixtures';

test('a case outlives its server, and what is applied is what was ranked', async () => {
  const { outer, repo } = cart();
  const folder = repo.root;
  const first = await startServer();
  await first.sendRequest(protocol.EditCaseRequest, { folder, issueFile: outer.path('issue.md'), add: at('..') });
  const edited = await first.sendRequest(protocol.EditCaseRequest, { folder, remove: ['../broken.patch'] });
  expect(edited.candidateIds).toEqual(['../clamp.patch', '../stray.patch', '../swapped.patch']);
  const progress: unknown[] = [];
  first.onProgress(WorkDoneProgress.type, 'token', (update) => void progress.push(update));
  const ranked = await first.sendRequest(protocol.RankRequest, { folder, workDoneToken: 'token' });
  expect(progress).toContainEqual({ kind: 'report', message: 'Checking ../stray.patch' });
  first.child.kill('SIGKILL');
  outer.write({ 'clamp.patch': outer.read('stray.patch') });

  const second = await startServer();
  expect(await second.sendRequest(protocol.CaseRequest, { folder })).toEqual(ranked);
  const { files } = await second.sendRequest(protocol.ContentRequest, { folder, id: '../clamp.patch' });
  expect(files).toMatchObject([{ path: 'cart.py', before: CART, after: VERSIONS.clamp }]);
  await second.sendRequest(protocol.ApplyRequest, { folder, id: '../clamp.patch' });
  expect(repo.read('cart.py')).toBe(VERSIONS.clamp);
  repo.json('undo', []);
  expect(repo.read('cart.py')).toBe(CART);
});

test('a ranking can be cancelled, and bad input has its own code', async () => {
  const { repo } = cart();
  const folder = repo.root;
  const server = await startServer();
  await server.sendRequest(protocol.EditCaseRequest, { folder, add: at('..') });
  const cancellation = new CancellationTokenSource();
  const ranking = server.sendRequest(protocol.RankRequest, { folder }, cancellation.token);
  cancellation.cancel();
  await expect(ranking).rejects.toMatchObject({ code: LSPErrorCodes.RequestCancelled });
  await expect(server.sendRequest(protocol.EditCaseRequest, { folder, base: 'nope' })).rejects.toMatchObject({
    code: protocol.BAD_INPUT,
  });
  const view = await server.sendRequest(protocol.CaseRequest, { folder });
  expect([view.ranking, view.base, view.candidateIds.length]).toEqual([undefined, undefined, 4]);
});

test('worktrees, branches and stashes are offered', async () => {
  const { repo } = cart();
  repo.branch('fix', { 'cart.py': VERSIONS.clamp }).git('worktree', 'add', '-q', '../agent');
  repo.write({ '../agent/cart.py': VERSIONS.swapped, 'cart.py': VERSIONS.stray }).git('stash', '-q');
  repo.git('update-ref', 'refs/remotes/origin/fix', 'fix');
  repo.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/fix');
  const suggestions = await (await startServer()).sendRequest(protocol.SuggestRequest, { folder: repo.root });
  expect(suggestions.map(({ kind, source }) => `${kind} ${source.id}`)).toEqual([
    'worktree ../agent',
    'branch fix',
    'branch origin/fix',
    'stash stash@{0}',
  ]);
});

test('a folder that is no repository ranks patch text, and keeps its case elsewhere', async () => {
  const project = scratch();
  const server = await startServer({ storage: scratch().root });
  await server.sendRequest(protocol.EditCaseRequest, {
    folder: project.root,
    add: [{ id: 'pasted', text: tinyPatch('return 1') }],
  });
  const view = await server.sendRequest(protocol.RankRequest, { folder: project.root });
  expect(view).toMatchObject({ canApply: false, ranking: { candidates: [{ id: 'pasted', checked: false }] } });
  expect(project.snapshot()).toEqual({});
});
