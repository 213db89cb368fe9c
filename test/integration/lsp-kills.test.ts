import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as protocol from '../../server/protocol';
import { at, eventually, startServer } from '../editor/lsp-client';
import { CLAMPED, fixing, roleOf } from '../editor/solve-script';
import { CART, ISSUE, VERSIONS } from '../support/cart';
import { scratch } from '../support/fixtures';
import { PROJECT } from '../support/folder';
import { withScriptedServer } from '../support/scripted-server';
import { CONFINEMENT } from '../support/confinement';
import { sleeper } from '../support/trial-project';

delete process.env.PATCHJURY_STALL_SECONDS;

const killedAtStep = (step: number) => ({
  KILL_AT_STEP: String(step),
  NODE_OPTIONS: `--require ${JSON.stringify(join(PROJECT, 'test/support/kill-at-step.cjs'))}`,
});

/** A ranked case in a repository with uncommitted work, and folders of its own for all that a server writes. */
async function rankedCase() {
  const outer = scratch().write({ 'tmp/.keep': '' });
  const repo = outer.folder('repo').init({ 'cart.py': CART, 'notes.txt': 'old\n' });
  outer.write({
    'wide.patch': repo.diff({ 'cart.py': VERSIONS.clamp, 'lib/a.py': '', 'lib/b.py': '', 'lib/new.py': 'x = 1\n' }),
  });
  repo.write({ 'notes.txt': 'uncommitted\n', 'untracked.txt': 'mine\n' });
  const folder = repo.root;
  const start = (env = {}) =>
    startServer({ reviewChanges: false, device: 'cpu' }, folder, undefined, {
      TMPDIR: outer.path('tmp'),
      PATCHJURY_CACHE: outer.path('cache'),
      ...env,
    });
  const first = await start();
  await first.sendRequest(protocol.EditCaseRequest, { folder, issue: ISSUE, add: at('../wide.patch') });
  await first.sendRequest(protocol.RankRequest, { folder });
  const files = () => [repo.git('status', '--porcelain', '-uall'), repo.git('diff'), repo.read('untracked.txt')];
  const leftovers = () =>
    readdirSync(outer.root, { recursive: true, encoding: 'utf8' }).filter((path) =>
      /\.tmp$|^tmp.patchjury-/.test(path),
    );

  async function restart() {
    const server = await start();
    const view = await server.sendRequest(protocol.CaseRequest, { folder });
    expect(view.issue).toBe(ISSUE);
    expect(view.candidateIds).toContain('../wide.patch');
    return { server, view };
  }
  return { outer, repo, folder, first, start, restart, files, before: files(), leftovers };
}

describe.runIf(process.platform === 'linux')('the next server carries on and cleans up after a kill', () => {
  test('during indexing', async () => {
    const { folder, start, restart, files, before, leftovers } = await rankedCase();
    const doomed = await start(killedAtStep(1));
    await expect(doomed.sendRequest(protocol.PrepareRequest, { folder })).rejects.toThrow();
    expect(leftovers()).toEqual([expect.stringContaining('.pack')]);

    const { server } = await restart();
    expect((await server.sendRequest(protocol.LocateRequest, { folder })).places[0].file).toBe('cart.py');
    await eventually(leftovers).toEqual([]);
    expect(files()).toEqual(before);
  });

  test('at each step of an apply', { timeout: 180_000 }, async () => {
    const { repo, folder, start, restart, files, before, leftovers } = await rankedCase();
    let halfWritten = 0;
    for (let step = 1; ; step++) {
      const doomed = await start(killedAtStep(step));
      await expect(doomed.sendRequest(protocol.ApplyRequest, { folder, id: '../wide.patch' })).rejects.toThrow();
      if ((repo.read('cart.py') !== CART) !== existsSync(repo.path('lib/new.py'))) halfWritten++;
      const { server, view } = await restart();
      expect(leftovers()).toEqual([]);
      if (view.lastApplied) {
        expect(repo.read('lib/new.py')).toBe('x = 1\n');
        await server.sendRequest(protocol.UndoRequest, { folder });
      }
      expect(files()).toEqual(before);
      server.child.kill();
      if (view.lastApplied) break;
    }
    expect(halfWritten).toBeGreaterThan(0);
  });

  test.runIf(process.platform === 'linux')('during a trial, whose tests are ended', async () => {
    const { folder, first, restart, files, before, leftovers } = await rankedCase();
    const { command, alive } = sleeper();
    const trial = { ...CONFINEMENT, test: command, serial: true };
    const running = first.sendRequest(protocol.TrialRequest, { folder, trial }).catch(() => 'lost');
    await eventually(alive).toBe(1);
    first.child.kill('SIGKILL');
    await once(first.child, 'exit');
    expect(await running).toBe('lost');
    expect(leftovers()).not.toEqual([]);

    expect((await restart()).view.ranking?.candidates).toHaveLength(1);
    await eventually(leftovers).toEqual([]);
    await eventually(alive).toBe(0);
    expect(files()).toEqual(before);
  });

  test('during generation, whose finished attempts are kept', async () => {
    const { folder, first, restart, files, before, leftovers } = await rankedCase();
    let attempts = 0;
    const script = (request: Parameters<typeof roleOf>[0]) =>
      roleOf(request) === 'generator' && attempts++ === 0
        ? fixing('cart.py', CLAMPED, 'Nothing stops the total at zero.')
        : new Promise<never>(() => undefined);
    await withScriptedServer(script, async ({ spec }) => {
      first.onNotification(protocol.CaseChanged, () => void first.child.kill('SIGKILL'));
      await expect(first.sendRequest(protocol.SolveRequest, { folder, models: [spec], count: 2 })).rejects.toThrow();
    });

    const { server, view } = await restart();
    expect(view.candidateIds).toHaveLength(2);
    expect((await server.sendRequest(protocol.RankRequest, { folder })).ranking?.candidates).toMatchObject([
      { status: 'ranked' },
      { status: 'ranked' },
    ]);
    await eventually(leftovers).toEqual([]);
    expect(files()).toEqual(before);
  });
});
