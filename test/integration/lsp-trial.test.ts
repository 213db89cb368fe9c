import { expect, test } from 'vitest';
import { CancellationTokenSource, LSPErrorCodes } from 'vscode-languageserver-protocol/node';
import * as protocol from '../../server/protocol';
import { at, eventually, startServer } from '../editor/lsp-client';
import { CONFINEMENT, HAS_SANDBOX } from '../support/confinement';
import { byId, scratch } from '../support/fixtures';
import { sleeper } from '../support/trial-project';

const total = (body: string) => `exports.total = (sum, voucher) => {\n  ${body}\n};\n`;
const suite = (name: string, call: string, expected: number) =>
  `const { total } = require('./total');\nrequire('node:test')('${name}', () => require('node:assert').equal(${call}, ${expected}));\n`;
const TRIAL = { ...CONFINEMENT, test: 'node --test --test-reporter=tap' };

async function shop() {
  const outer = scratch();
  const repo = outer.folder('repo').init({
    'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
    'total.js': total('return sum - voucher;'),
    'total.test.js': suite('subtracts', 'total(5, 2)', 3),
  });
  repo.branch('right', {
    'total.js': total("console.log('DEBUG', sum);\n  debugger;\n  return Math.max(sum - voucher, 0);"),
    'voucher.test.js': suite('is <b>never</b> negative', 'total(1, 3)', 0),
  });
  repo.branch('wrong', { 'total.js': total('return sum;') });
  const server = await startServer({ reviewChanges: false }, repo.root);
  await server.sendRequest(protocol.EditCaseRequest, { folder: repo.root, add: at('right', 'wrong') });
  return { server, folder: repo.root };
}

test('results are shown for the candidates that ran, and for no others', async () => {
  const { server, folder } = await shop();
  const view = () => server.sendRequest(protocol.CaseRequest, { folder });
  const advice = await server.sendRequest(protocol.TrialAdviceRequest, { folder });
  expect(advice.tests).toContain('npm test');
  expect(advice.sandbox.name !== undefined).toBe(HAS_SANDBOX);
  const testsIn = ({ ranking }: protocol.CaseView) => ranking!.evidence.find(({ kind }) => kind === 'tests')!;
  expect(testsIn(await server.sendRequest(protocol.RankRequest, { folder })).isMissing).toBe(true);

  const tried = await server.sendRequest(protocol.TrialRequest, { folder, trial: TRIAL });
  expect(tried.ranking!.candidates).toMatchObject([
    { id: 'right', trial: { outcome: 'passed' } },
    { id: 'wrong', trial: { outcome: 'failed', broken: [expect.stringContaining('subtracts')] } },
  ]);
  expect(testsIn(tried).table!.rows).toMatchObject([
    { author: 'right', base: { text: 'failed' }, cells: [{ text: 'passed' }, { text: 'failed' }] },
  ]);

  const uri = protocol.candidateUri({ id: 'right', side: 'after', path: 'total.js' });
  await server.choose(uri, 2, /Dismiss/);
  expect(server.findings(uri)).not.toContain('debug-output 2');
  expect((await view()).ranking!.trial).toEqual({
    ...tried.ranking!.trial,
    notes: ['The test results are kept from an earlier run.', ...tried.ranking!.trial!.notes],
  });

  const { id, hash } = tried.ranking!.candidates[0];
  const revision = { file: 'total.js', text: total('return -1;') };
  await server.run({
    command: 'patchjury.server.revise',
    arguments: [{ folder, id, hash, title: 'Edited', revision }],
  });
  const { ranking } = await view();
  expect(byId(ranking!)).toMatchObject({
    right: { trial: { outcome: 'not-run' } },
    wrong: { trial: { outcome: 'failed' } },
  });
  const again = await server.sendRequest(protocol.TrialRequest, { folder, trial: TRIAL });
  expect(byId(again.ranking!).right.trial).toMatchObject({
    outcome: 'failed',
    failsOwn: [expect.stringContaining('never')],
  });
});

test.runIf(process.platform === 'linux').each(['a cancel', 'a shutdown'])(
  '%s ends the tests and keeps no result',
  async (how) => {
    const { server, folder } = await shop();
    const { command, alive } = sleeper();
    const cancellation = new CancellationTokenSource();
    const trial = { ...CONFINEMENT, test: command, serial: true };
    const running = server
      .sendRequest(protocol.TrialRequest, { folder, trial }, cancellation.token)
      .catch((error) => error);
    await eventually(alive).toBe(1);
    if (how === 'a cancel') cancellation.cancel();
    else await server.sendRequest('shutdown');
    expect(await running).toMatchObject({ code: LSPErrorCodes.RequestCancelled });

    await eventually(alive).toBe(0);
    expect((await (await startServer()).sendRequest(protocol.CaseRequest, { folder })).ranking).toBeUndefined();
  },
);
