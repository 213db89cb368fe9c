// A real sign-in needs a browser and an account, so VS Code is scripted here. The HTTP is real.
import { expect, onTestFinished, test, vi } from 'vitest';
import { remoteAt } from '../../core/repo/remotes';
import type { CaseModel } from '../../extension/case/case-model';
import { setIssueFromGitHub } from '../../extension/case/github-commands';
import { startGitHub, type Answer } from '../editor/github-stand-in';

const { settings, getSession } = vi.hoisted(() => ({
  settings: {} as { user?: string; workspace?: string },
  getSession: vi.fn(),
}));
vi.mock('vscode', () => ({
  authentication: { getSession },
  window: { showErrorMessage: async (_: string, button: string) => button },
  workspace: {
    getConfiguration: () => ({
      get: () => settings.workspace ?? settings.user,
      inspect: () => ({ globalValue: settings.user }),
    }),
  },
  CancellationTokenSource: class {
    token = { onCancellationRequested: () => undefined };
  },
}));
vi.mock('../../extension/case/case-model', () => ({ VIEW_ID: '' }));
vi.mock('../../extension/ui/progress', () => ({
  withProgress: (_: unknown, __: unknown, work: () => unknown) => work(),
}));

async function setUp(answer: Answer) {
  const github = await startGitHub({ 'acme/shop/issues/7': answer });
  onTestFinished(github.close);
  Object.assign(settings, { user: github.site, workspace: undefined });
  getSession.mockReset();
  const model = {
    ask: async () => [remoteAt('origin', `${github.site}/acme/shop`)],
    edit: (edit: object) => edit,
  };
  return { ...github, read: () => setIssueFromGitHub(model as unknown as CaseModel, '7') };
}

test.each([
  [undefined, 404, { createIfNone: true }],
  ['stale', 401, { forceNewSession: true }],
])('with the token %s, a %i leads to a sign-in and a second try', async (token, status, options) => {
  const answer = { status, body: { title: 'Private', body: 'Text' } };
  const { read, requests } = await setUp(answer);
  getSession.mockResolvedValueOnce(token && { accessToken: token }).mockImplementationOnce(async () => {
    answer.status = 200;
    return { accessToken: 'fresh' };
  });
  expect(await read()).toEqual({ issue: '# Private\n\nText' });
  expect(getSession.mock.calls.map(([, , given]) => given)).toEqual([{ silent: true }, options]);
  expect(requests.map(({ authorization }) => authorization)).toEqual([token && `Bearer ${token}`, 'Bearer fresh']);
});

test("a workspace's own enterprise setting gets no request and no token", async () => {
  const { read, requests, site } = await setUp({ body: { title: 'Title' } });
  Object.assign(settings, { user: undefined, workspace: site });
  await expect(read()).rejects.toThrow('no GitHub remote');
  expect([requests, getSession.mock.calls]).toEqual([[], []]);
});
